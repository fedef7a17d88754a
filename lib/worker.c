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
static struct workqueue_struct *ipoib_ctl_wq;
static struct workqueue_struct *ipoib_reaper_wq;

int ipoib_ctl_module_init(void)
{
	ipoib_ctl_wq = alloc_workqueue("ipoib_ctl", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!ipoib_ctl_wq)
		return -ENOMEM;
	ipoib_reaper_wq = alloc_workqueue("ipoib_reaper", WQ_UNBOUND, 0);
	if (!ipoib_reaper_wq) {
		destroy_workqueue(ipoib_ctl_wq);
		return -ENOMEM;
	}
	return 0;
}

void ipoib_ctl_module_exit(void)
{
	destroy_workqueue(ipoib_reaper_wq);
	destroy_workqueue(ipoib_ctl_wq);
}

/* Verbs allocate with GFP_KERNEL; reclaim must not write to storage behind us. */
void ipoib_ctl_lock(struct ipoib_ctl *ctl)
{
	mutex_lock(&ctl->mutex);
	ctl->noio = memalloc_noio_save();
}

void ipoib_ctl_unlock(struct ipoib_ctl *ctl)
{
	memalloc_noio_restore(ctl->noio);
	mutex_unlock(&ctl->mutex);
}

/* Runs one task and requeues itself, which gives other interfaces their turn. */
static void ipoib_ctl_work(struct work_struct *work)
{
	struct ipoib_ctl *ctl = container_of(work, struct ipoib_ctl, work);
	struct ipoib_task *task;

	ipoib_ctl_lock(ctl);
	spin_lock_irq(&ctl->lock);
	task = list_first_entry_or_null(&ctl->dirty, struct ipoib_task, node);
	if (task)
		list_del_init(&task->node);
	if (!list_empty(&ctl->dirty))
		queue_work(ipoib_ctl_wq, work);
	spin_unlock_irq(&ctl->lock);

	if (task) {
		/* A distant timer may fire late, and until then hides every nearer request. */
		timer_delete(&task->timer);
		task->run(task);
	}
	ipoib_ctl_unlock(ctl);
}

void ipoib_ctl_init(struct ipoib_ctl *ctl)
{
	mutex_init(&ctl->mutex);
	spin_lock_init(&ctl->lock);
	INIT_LIST_HEAD(&ctl->dirty);
	INIT_WORK(&ctl->work, ipoib_ctl_work);
}

/* Every task must have been stopped. */
void ipoib_ctl_destroy(struct ipoib_ctl *ctl)
{
	cancel_work_sync(&ctl->work);
	mutex_destroy(&ctl->mutex);
}

static void ipoib_task_timer(struct timer_list *timer)
{
	ipoib_task_kick(container_of(timer, struct ipoib_task, timer));
}

void ipoib_task_init(struct ipoib_task *task, struct ipoib_ctl *ctl,
		     void (*run)(struct ipoib_task *task))
{
	task->ctl = ctl;
	task->run = run;
	task->stopped = false;
	INIT_LIST_HEAD(&task->node);
	timer_setup(&task->timer, ipoib_task_timer, 0);
}

/* The task never runs again. Kicking it stays harmless until it is freed. */
void ipoib_task_stop(struct ipoib_task *task)
{
	struct ipoib_ctl *ctl = task->ctl;

	lockdep_assert_held(&ctl->mutex);

	spin_lock_irq(&ctl->lock);
	task->stopped = true;
	list_del_init(&task->node);
	spin_unlock_irq(&ctl->lock);
	timer_shutdown_sync(&task->timer);
}

/* From any context. The task will see everything written before the kick. */
void ipoib_task_kick(struct ipoib_task *task)
{
	struct ipoib_ctl *ctl = task->ctl;
	unsigned long flags;

	spin_lock_irqsave(&ctl->lock, flags);
	if (!task->stopped && list_empty(&task->node)) {
		list_add_tail(&task->node, &ctl->dirty);
		queue_work(ipoib_ctl_wq, &ctl->work);
	}
	spin_unlock_irqrestore(&ctl->lock, flags);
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
void ipoib_task_kick_soon(struct ipoib_task *task)
{
	timer_reduce(&task->timer, jiffies + ipoib_jitter(msecs_to_jiffies(IPOIB_SOON_MS)));
}

/* Runs again after the task that it called, which may no longer want its turn. */
static void ipoib_gate_usher(struct ipoib_task *task)
{
	struct ipoib_gate *gate = container_of(task, struct ipoib_gate, usher);

	if (gate->abandoned && !ipoib_task_wait_until(task, gate->amnesty)) {
		gate->room += gate->abandoned;
		gate->abandoned = 0;
	}
	gate->called = NULL;
	if (gate->room <= 0 || list_empty(&gate->line))
		return;
	gate->called = list_first_entry(&gate->line, struct ipoib_ticket, node);
	list_del_init(&gate->called->node);
	ipoib_task_kick(gate->called->task);
	ipoib_task_kick(task);
}

void ipoib_gate_init(struct ipoib_gate *gate, struct ipoib_ctl *ctl, unsigned int room)
{
	gate->room = room;
	INIT_LIST_HEAD(&gate->line);
	ipoib_task_init(&gate->usher, ctl, ipoib_gate_usher);
}

void ipoib_gate_destroy(struct ipoib_gate *gate)
{
	ipoib_task_stop(&gate->usher);
}

/* If not, the ticket's task is kicked when its turn comes, and should then ask again. */
bool ipoib_gate_admits(struct ipoib_gate *gate, struct ipoib_ticket *ticket)
{
	if (gate->room > 0 && (gate->called ? gate->called == ticket : list_empty(&gate->line)))
		return true;
	if (list_empty(&ticket->node))
		list_add_tail(&ticket->node, &gate->line);
	return false;
}

/* @change is 1 for one that has begun, and -1 for one that has ended. */
void ipoib_gate_count(struct ipoib_gate *gate, int change)
{
	gate->room -= change;
	if (change < 0 && !list_empty(&gate->line))
		ipoib_task_kick(&gate->usher);
}

/* For one that cannot be cancelled. Its room comes back within @lifetime jiffies. */
void ipoib_gate_abandon(struct ipoib_gate *gate, unsigned long lifetime)
{
	if (!gate->abandoned++)
		gate->amnesty = jiffies + lifetime;
	ipoib_task_kick(&gate->usher);
}

void ipoib_ticket_init(struct ipoib_ticket *ticket, struct ipoib_task *task)
{
	INIT_LIST_HEAD(&ticket->node);
	ticket->task = task;
}

void ipoib_ticket_withdraw(struct ipoib_ticket *ticket)
{
	list_del_init(&ticket->node);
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

static void ipoib_reaper_work(struct work_struct *work)
{
	struct ipoib_corpse *corpse = container_of(to_rcu_work(work), struct ipoib_corpse, work);
	struct ipoib_ctl *ctl = corpse->ctl;
	unsigned int noio;

	noio = memalloc_noio_save();
	corpse->free(corpse);
	memalloc_noio_restore(noio);

	if (atomic_dec_and_test(&ctl->corpses))
		wake_up_var(&ctl->corpses);
}

void ipoib_reap(struct ipoib_ctl *ctl, struct ipoib_corpse *corpse,
		void (*free)(struct ipoib_corpse *corpse))
{
	corpse->ctl = ctl;
	corpse->free = free;
	atomic_inc(&ctl->corpses);
	INIT_RCU_WORK(&corpse->work, ipoib_reaper_work);
	queue_rcu_work(ipoib_reaper_wq, &corpse->work);
}

void ipoib_reap_wait(struct ipoib_ctl *ctl)
{
	lockdep_assert_not_held(&ctl->mutex);
	wait_var_event(&ctl->corpses, !atomic_read_acquire(&ctl->corpses));
}
