/* SPDX-License-Identifier: GPL-2.0 */
/* Pacing of requests to the fabric. Everything here runs under the worker mutex. */
#ifndef IPOIB_LIMITER_H
#define IPOIB_LIMITER_H

#include "worker.h"

/**
 * struct ipoib_limiter - bounds the requests that are outstanding, and admits more in order
 * @free_slots: how many more requests may begin
 * @waiters: the waiters that found no free slot, oldest first
 * @woken: the waiter whose task was scheduled last, until that task has run
 * @orphans: requests that we cancelled but the IB core may still be retrying. Each keeps
 *	its slot until @orphans_expire.
 * @orphans_expire: jiffies when the slots of @orphans become free
 * @wake_task: schedules the first waiter when a slot becomes free
 */
struct ipoib_limiter {
	int free_slots;
	struct list_head waiters;
	struct ipoib_waiter *woken;
	unsigned int orphans;
	unsigned long orphans_expire;
	struct ipoib_task wake_task;
};

/* A task's entry among the waiters of one limiter. */
struct ipoib_waiter {
	struct list_head node;
	struct ipoib_task *task;
};

/* A delay that doubles from 50 ms with each failure. With no failures there is no delay. */
struct ipoib_backoff {
	unsigned int failures;
	unsigned long until;
};

void ipoib_limiter_init(struct ipoib_limiter *limiter, struct ipoib_worker *worker,
			unsigned int slots);
void ipoib_limiter_destroy(struct ipoib_limiter *limiter);
bool ipoib_limiter_admits(struct ipoib_limiter *limiter, struct ipoib_waiter *waiter);
void ipoib_limiter_count(struct ipoib_limiter *limiter, int change);
void ipoib_limiter_abandon(struct ipoib_limiter *limiter, unsigned long lifetime);
void ipoib_waiter_init(struct ipoib_waiter *waiter, struct ipoib_task *task);
void ipoib_waiter_cancel(struct ipoib_waiter *waiter);

void ipoib_backoff_fail(struct ipoib_backoff *backoff, unsigned long least, unsigned long most);
bool ipoib_backoff_wait(const struct ipoib_backoff *backoff, struct ipoib_task *task);

static inline void ipoib_backoff_reset(struct ipoib_backoff *backoff)
{
	backoff->failures = 0;
}

#endif
