/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_WORKER_H
#define IPOIB_WORKER_H

#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

/**
 * struct ipoib_worker - an interface's control thread
 * @mutex: "the control mutex"; held while a task runs
 * @noio: allocation scope to restore on unlock; under @mutex
 * @lock: guards @runnable and each task's node and stopped flag
 * @runnable: tasks that are due
 * @work: runs them
 * @nr_deferred: objects handed to the reaper and not yet freed
 */
struct ipoib_worker {
	struct mutex mutex;	/* see above */
	unsigned int noio;
	spinlock_t lock;	/* see above */
	struct list_head runnable;
	struct work_struct work;
	atomic_t nr_deferred;
};

/* The part of an object that asks to be looked at again. Repeats merge. */
struct ipoib_task {
	struct ipoib_worker *worker;
	void (*run)(struct ipoib_task *task);
	struct list_head node;
	struct timer_list timer;
	bool stopped;
};

/**
 * struct ipoib_limiter - lets a few at a time do something, in the order that they came
 * @free_slots: how many more may begin
 * @waiters: tickets that wait
 * @woken: the ticket whose task was last kicked, until that has had its turn
 * @orphans: those that were given up, but may go on without us
 * @orphans_expire: jiffies when @orphans count as ended
 * @wake_task: calls the next
 *
 * All under the control mutex.
 */
struct ipoib_limiter {
	int free_slots;
	struct list_head waiters;
	struct ipoib_waiter *woken;
	unsigned int orphans;
	unsigned long orphans_expire;
	struct ipoib_task wake_task;
};

/* A task's place in the line at one gate. */
struct ipoib_waiter {
	struct list_head node;
	struct ipoib_task *task;
};

/* The part of an object that the reaper holds it by. */
struct ipoib_free_work {
	struct ipoib_worker *worker;
	void (*free)(struct ipoib_free_work *free_work);
	struct rcu_work work;
};

/* Delays that double from 50 ms, with jitter. Zeroed means "go ahead". */
struct ipoib_backoff {
	unsigned int failures;
	unsigned long until;
};

int ipoib_worker_module_init(void);
void ipoib_worker_module_exit(void);

void ipoib_worker_init(struct ipoib_worker *worker);
void ipoib_worker_destroy(struct ipoib_worker *worker);
void ipoib_worker_lock(struct ipoib_worker *worker);
void ipoib_worker_unlock(struct ipoib_worker *worker);

void ipoib_task_init(struct ipoib_task *task, struct ipoib_worker *worker,
		     void (*run)(struct ipoib_task *task));
void ipoib_task_stop(struct ipoib_task *task);
void ipoib_task_schedule(struct ipoib_task *task);
void ipoib_task_schedule_soon(struct ipoib_task *task);
bool ipoib_task_wait_until(struct ipoib_task *task, unsigned long when);

void ipoib_limiter_init(struct ipoib_limiter *limiter, struct ipoib_worker *worker, unsigned int free_slots);
void ipoib_limiter_destroy(struct ipoib_limiter *limiter);
bool ipoib_limiter_admits(struct ipoib_limiter *limiter, struct ipoib_waiter *waiter);
void ipoib_limiter_count(struct ipoib_limiter *limiter, int change);
void ipoib_limiter_abandon(struct ipoib_limiter *limiter, unsigned long lifetime);
void ipoib_waiter_init(struct ipoib_waiter *waiter, struct ipoib_task *task);
void ipoib_waiter_cancel(struct ipoib_waiter *waiter);

void ipoib_backoff_fail(struct ipoib_backoff *backoff, unsigned long least, unsigned long most);
bool ipoib_backoff_wait(const struct ipoib_backoff *backoff, struct ipoib_task *task);

void ipoib_defer_free(struct ipoib_worker *worker, struct ipoib_free_work *free_work,
		      void (*free)(struct ipoib_free_work *free_work));
void ipoib_wait_deferred_frees(struct ipoib_worker *worker);

#endif
