// SPDX-License-Identifier: GPL-2.0
/*
 * The control thread and the reaper.
 *
 * Callbacks, timers and the data path store their news in an object and kick
 * its task. Tasks run one at a time under the control mutex, never wait for the
 * fabric and never take rtnl.
 *
 * The reaper frees what has been unpublished, one RCU grace period later. It
 * makes the calls that wait, and takes neither rtnl nor the control mutex.
 */
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/wait_bit.h>

#include "worker.h"

#define IPOIB_BACKOFF_FIRST_MS	50
#define IPOIB_SOON_MS		20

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
		/* A distant timer may fire late, and until then hides every nearer request. */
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

/* The task never runs again. Kicking it stays harmless until it is freed. */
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

/* From any context. The task will see everything written before the kick. */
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

/*
 * Returns true if @when is still ahead, and then has the task run by that time.
 * The earliest request wins. Each run forgets them all, so a task repeats its own.
 */
bool ipoib_task_wait_until(struct ipoib_task *task, unsigned long when)
{
	if (time_after_eq(jiffies, when))
		return false;
	timer_reduce(&task->timer, when);
	return true;
}

static unsigned long ipoib_jitter(unsigned long delay)
{
	return delay + get_random_u32_below(delay / 2 + 1);
}

/* For a task that waits for something which will not kick it. */
void ipoib_task_schedule_soon(struct ipoib_task *task)
{
	timer_reduce(&task->timer, jiffies + ipoib_jitter(msecs_to_jiffies(IPOIB_SOON_MS)));
}

/* Runs again after the task that it called, which may no longer want its turn. */
static void ipoib_limiter_wake_next(struct ipoib_task *task)
{
	struct ipoib_limiter *limiter = container_of(task, struct ipoib_limiter, wake_task);

	if (limiter->orphans && !ipoib_task_wait_until(task, limiter->orphans_expire)) {
		limiter->free_slots += limiter->orphans;
		limiter->orphans = 0;
	}
	limiter->woken = NULL;
	if (limiter->free_slots <= 0 || list_empty(&limiter->waiters))
		return;
	limiter->woken = list_first_entry(&limiter->waiters, struct ipoib_waiter, node);
	list_del_init(&limiter->woken->node);
	ipoib_task_schedule(limiter->woken->task);
	ipoib_task_schedule(task);
}

void ipoib_limiter_init(struct ipoib_limiter *limiter, struct ipoib_worker *worker, unsigned int free_slots)
{
	limiter->free_slots = free_slots;
	INIT_LIST_HEAD(&limiter->waiters);
	ipoib_task_init(&limiter->wake_task, worker, ipoib_limiter_wake_next);
}

void ipoib_limiter_destroy(struct ipoib_limiter *limiter)
{
	ipoib_task_stop(&limiter->wake_task);
}

/* If not, the ticket's task is kicked when its turn comes, and should then ask again. */
bool ipoib_limiter_admits(struct ipoib_limiter *limiter, struct ipoib_waiter *waiter)
{
	if (limiter->free_slots > 0 && (limiter->woken ? limiter->woken == waiter : list_empty(&limiter->waiters)))
		return true;
	if (list_empty(&waiter->node))
		list_add_tail(&waiter->node, &limiter->waiters);
	return false;
}

/* @change is 1 for one that has begun, and -1 for one that has ended. */
void ipoib_limiter_count(struct ipoib_limiter *limiter, int change)
{
	limiter->free_slots -= change;
	if (change < 0 && !list_empty(&limiter->waiters))
		ipoib_task_schedule(&limiter->wake_task);
}

/* For one that cannot be cancelled. Its room comes back within @lifetime jiffies. */
void ipoib_limiter_abandon(struct ipoib_limiter *limiter, unsigned long lifetime)
{
	if (!limiter->orphans++)
		limiter->orphans_expire = jiffies + lifetime;
	ipoib_task_schedule(&limiter->wake_task);
}

void ipoib_waiter_init(struct ipoib_waiter *waiter, struct ipoib_task *task)
{
	INIT_LIST_HEAD(&waiter->node);
	waiter->task = task;
}

void ipoib_waiter_cancel(struct ipoib_waiter *waiter)
{
	list_del_init(&waiter->node);
}

void ipoib_backoff_fail(struct ipoib_backoff *backoff, unsigned long least, unsigned long most)
{
	unsigned long delay = msecs_to_jiffies(IPOIB_BACKOFF_FIRST_MS);

	delay <<= min(backoff->failures++, 12U);
	backoff->until = jiffies + ipoib_jitter(clamp(delay, least, most * 2 / 3));
}

/* Returns true if it is too early to try again; the task then runs when it is not. */
bool ipoib_backoff_wait(const struct ipoib_backoff *backoff, struct ipoib_task *task)
{
	return backoff->failures && ipoib_task_wait_until(task, backoff->until);
}

static void ipoib_free_work_run(struct work_struct *work)
{
	struct ipoib_free_work *free_work = container_of(to_rcu_work(work), struct ipoib_free_work, work);
	struct ipoib_worker *worker = free_work->worker;
	unsigned int noio;

	noio = memalloc_noio_save();
	free_work->free(free_work);
	memalloc_noio_restore(noio);

	if (atomic_dec_and_test(&worker->nr_deferred))
		wake_up_var(&worker->nr_deferred);
}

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
