/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_WORKER_H
#define IPOIB_WORKER_H

#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

/**
 * struct ipoib_ctl - an interface's control thread
 * @mutex: "the control mutex"; held while a task runs
 * @noio: allocation scope to restore on unlock; under @mutex
 * @lock: guards @dirty and each task's node and stopped flag
 * @dirty: tasks that are due
 * @work: runs them
 * @corpses: objects handed to the reaper and not yet freed
 */
struct ipoib_ctl {
	struct mutex mutex;	/* see above */
	unsigned int noio;
	spinlock_t lock;	/* see above */
	struct list_head dirty;
	struct work_struct work;
	atomic_t corpses;
};

/* The part of an object that asks to be looked at again. Repeats merge. */
struct ipoib_task {
	struct ipoib_ctl *ctl;
	void (*run)(struct ipoib_task *task);
	struct list_head node;
	struct timer_list timer;
	bool stopped;
};

/**
 * struct ipoib_gate - lets a few at a time do something, in the order that they came
 * @room: how many more may begin
 * @line: tickets that wait
 * @called: the ticket whose task was last kicked, until that has had its turn
 * @abandoned: those that were given up, but may go on without us
 * @amnesty: jiffies when @abandoned count as ended
 * @usher: calls the next
 *
 * All under the control mutex.
 */
struct ipoib_gate {
	int room;
	struct list_head line;
	struct ipoib_ticket *called;
	unsigned int abandoned;
	unsigned long amnesty;
	struct ipoib_task usher;
};

/* A task's place in the line at one gate. */
struct ipoib_ticket {
	struct list_head node;
	struct ipoib_task *task;
};

/* The part of an object that the reaper holds it by. */
struct ipoib_corpse {
	struct ipoib_ctl *ctl;
	void (*free)(struct ipoib_corpse *corpse);
	struct rcu_work work;
};

/* Delays that double from 50 ms, with jitter. Zeroed means "go ahead". */
struct ipoib_backoff {
	unsigned int failures;
	unsigned long until;
};

int ipoib_ctl_module_init(void);
void ipoib_ctl_module_exit(void);

void ipoib_ctl_init(struct ipoib_ctl *ctl);
void ipoib_ctl_destroy(struct ipoib_ctl *ctl);
void ipoib_ctl_lock(struct ipoib_ctl *ctl);
void ipoib_ctl_unlock(struct ipoib_ctl *ctl);

void ipoib_task_init(struct ipoib_task *task, struct ipoib_ctl *ctl,
		     void (*run)(struct ipoib_task *task));
void ipoib_task_stop(struct ipoib_task *task);
void ipoib_task_kick(struct ipoib_task *task);
void ipoib_task_kick_soon(struct ipoib_task *task);
bool ipoib_task_wait_until(struct ipoib_task *task, unsigned long when);

void ipoib_gate_init(struct ipoib_gate *gate, struct ipoib_ctl *ctl, unsigned int room);
void ipoib_gate_destroy(struct ipoib_gate *gate);
bool ipoib_gate_admits(struct ipoib_gate *gate, struct ipoib_ticket *ticket);
void ipoib_gate_count(struct ipoib_gate *gate, int change);
void ipoib_gate_abandon(struct ipoib_gate *gate, unsigned long lifetime);
void ipoib_ticket_init(struct ipoib_ticket *ticket, struct ipoib_task *task);
void ipoib_ticket_withdraw(struct ipoib_ticket *ticket);

void ipoib_backoff_fail(struct ipoib_backoff *backoff, unsigned long least, unsigned long most);
bool ipoib_backoff_wait(const struct ipoib_backoff *backoff, struct ipoib_task *task);

void ipoib_reap(struct ipoib_ctl *ctl, struct ipoib_corpse *corpse,
		void (*free)(struct ipoib_corpse *corpse));
void ipoib_reap_wait(struct ipoib_ctl *ctl);

#endif
