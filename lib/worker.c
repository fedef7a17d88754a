// SPDX-License-Identifier: GPL-2.0
/*
 * The worker and deferred free.
 *
 * Callbacks, timers and the data path record an event in an object and schedule its
 * task. Tasks run one at a time under the worker mutex, never wait for the fabric and
 * never take rtnl.
 *
 * Deferred free destroys an unpublished object one RCU grace period later. It makes the
 * calls that wait for the fabric, and takes neither rtnl nor the worker mutex.
 */
#include <linux/sched/mm.h>
#include <linux/wait_bit.h>

#include "worker.h"

#define IPOIB_SOON_MS 20

/* Storage may depend on this link, so its control work must not wait for memory. */
static struct workqueue_struct *ipoib_worker_wq;
static struct workqueue_struct *ipoib_free_wq;

int ipoib_worker_module_init(void)
{
	ipoib_worker_wq = alloc_workqueue("ipoib_ctl", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!ipoib_worker_wq)
		return -ENOMEM;
	ipoib_free_wq = alloc_workqueue("ipoib_reaper", WQ_UNBOUND, 0);
	if (!ipoib_free_wq) {
		destroy_workqueue(ipoib_worker_wq);
		return -ENOMEM;
	}
	return 0;
}

void ipoib_worker_module_exit(void)
{
	destroy_workqueue(ipoib_free_wq);
	destroy_workqueue(ipoib_worker_wq);
}

/* Verbs allocate with GFP_KERNEL; reclaim must not write to storage behind us. */
void ipoib_worker_lock(struct ipoib_worker *worker)
{
	mutex_lock(&worker->mutex);
	worker->noio = memalloc_noio_save();
}

void ipoib_worker_unlock(struct ipoib_worker *worker)
{
	memalloc_noio_restore(worker->noio);
	mutex_unlock(&worker->mutex);
}

/* Runs one task and requeues itself, which gives other interfaces their turn. */
static void ipoib_worker_work(struct work_struct *work)
{
	struct ipoib_worker *worker = container_of(work, struct ipoib_worker, work);
	struct ipoib_task *task;

	ipoib_worker_lock(worker);
	spin_lock_irq(&worker->lock);
	task = list_first_entry_or_null(&worker->runnable, struct ipoib_task, node);
	if (task)
		list_del_init(&task->node);
	if (!list_empty(&worker->runnable))
		queue_work(ipoib_worker_wq, work);
	spin_unlock_irq(&worker->lock);

	if (task) {
		/* A distant timer may fire late, and until then hides every nearer deadline. */
		timer_delete(&task->timer);
		task->run(task);
	}
	ipoib_worker_unlock(worker);
}

void ipoib_worker_init(struct ipoib_worker *worker)
{
	mutex_init(&worker->mutex);
	spin_lock_init(&worker->lock);
	INIT_LIST_HEAD(&worker->runnable);
	INIT_WORK(&worker->work, ipoib_worker_work);
}

/* Every task must have been stopped. */
void ipoib_worker_destroy(struct ipoib_worker *worker)
{
	cancel_work_sync(&worker->work);
	mutex_destroy(&worker->mutex);
}

static void ipoib_task_timer(struct timer_list *timer)
{
	ipoib_task_schedule(container_of(timer, struct ipoib_task, timer));
}

void ipoib_task_init(struct ipoib_task *task, struct ipoib_worker *worker,
		     void (*run)(struct ipoib_task *task))
{
	task->worker = worker;
	task->run = run;
	task->stopped = false;
	INIT_LIST_HEAD(&task->node);
	timer_setup(&task->timer, ipoib_task_timer, 0);
}

/* The task never runs again. Scheduling it stays harmless until it is freed. */
void ipoib_task_stop(struct ipoib_task *task)
{
	struct ipoib_worker *worker = task->worker;

	lockdep_assert_held(&worker->mutex);

	spin_lock_irq(&worker->lock);
	task->stopped = true;
	list_del_init(&task->node);
	spin_unlock_irq(&worker->lock);
	timer_shutdown_sync(&task->timer);
}

/* May be called from any context. The task will see everything written before the call. */
void ipoib_task_schedule(struct ipoib_task *task)
{
	struct ipoib_worker *worker = task->worker;
	unsigned long flags;

	spin_lock_irqsave(&worker->lock, flags);
	if (!task->stopped && list_empty(&task->node)) {
		list_add_tail(&task->node, &worker->runnable);
		queue_work(ipoib_worker_wq, &worker->work);
	}
	spin_unlock_irqrestore(&worker->lock, flags);
}

/* Not every kernel can shut a timer down, so a stopped task's is not armed again. */
static void ipoib_task_arm(struct ipoib_task *task, unsigned long when)
{
	unsigned long flags;

	spin_lock_irqsave(&task->worker->lock, flags);
	if (!task->stopped)
		timer_reduce(&task->timer, when);
	spin_unlock_irqrestore(&task->worker->lock, flags);
}

/*
 * Returns true if @when is still ahead, and then has the task run by that time.
 * The earliest deadline wins. Each run clears the deadline, so a task sets it anew.
 * Nothing waits for an hour, so a time that far ahead is one from before jiffies wrapped.
 */
bool ipoib_task_wait_until(struct ipoib_task *task, unsigned long when)
{
	if (time_after_eq(jiffies, when) || time_after(when, jiffies + 3600 * HZ))
		return false;
	ipoib_task_arm(task, when);
	return true;
}

/* Lets a task poll for a condition that no event reports. */
void ipoib_task_schedule_soon(struct ipoib_task *task)
{
	ipoib_task_arm(task, jiffies + ipoib_jitter(msecs_to_jiffies(IPOIB_SOON_MS)));
}

static void ipoib_free_work_run(struct work_struct *work)
{
	struct ipoib_free_work *free_work = container_of(to_rcu_work(work),
							 struct ipoib_free_work, work);
	struct ipoib_worker *worker = free_work->worker;
	unsigned int noio;

	noio = memalloc_noio_save();
	free_work->free(free_work);
	memalloc_noio_restore(noio);

	if (atomic_dec_and_test(&worker->nr_deferred))
		wake_up_var(&worker->nr_deferred);
}

/* Calls @free in process context after an RCU grace period. */
void ipoib_defer_free(struct ipoib_worker *worker, struct ipoib_free_work *free_work,
		      void (*free)(struct ipoib_free_work *free_work))
{
	free_work->worker = worker;
	free_work->free = free;
	atomic_inc(&worker->nr_deferred);
	INIT_RCU_WORK(&free_work->work, ipoib_free_work_run);
	queue_rcu_work(ipoib_free_wq, &free_work->work);
}

void ipoib_wait_deferred_frees(struct ipoib_worker *worker)
{
	lockdep_assert_not_held(&worker->mutex);
	wait_var_event(&worker->nr_deferred, !atomic_read_acquire(&worker->nr_deferred));
}
