/* SPDX-License-Identifier: GPL-2.0 */
/* Flow control of one channel's TX queue. */
#ifndef IPOIB_THROTTLE_H
#define IPOIB_THROTTLE_H

#include "rc.h"

/**
 * struct ipoib_throttle - stops a channel's TX queue while its connections have a backlog
 * @iface: the interface that the channel belongs to
 * @channel: the number of the channel
 * @set_queue: stops or wakes the TX queue
 * @lock: guards the list of holders
 * @holders: the connections that keep the TX queue stopped
 * @timer: looks for progress while the TX queue is stopped
 * @stopped_at: jiffies when the TX queue was stopped
 * @progress_at: jiffies of the latest send completion, or of the stop if that came later
 * @stall_epoch: grows whenever @timer finds no progress. A send that is outstanding from an
 *	earlier epoch is stalled.
 * @stalled: no send has completed since @stall_epoch last grew
 */
struct ipoib_throttle {
	struct ipoib_iface *iface;
	unsigned int channel;
	ipoib_throttle_fn set_queue;
	spinlock_t lock;	/* guards @holders and each holder's node */
	struct list_head holders;
	struct timer_list timer;
	unsigned long stopped_at;
	unsigned long progress_at;
	unsigned int stall_epoch;
	bool stalled;
};

/* Runs in NAPI, for each send completion. */
static inline void ipoib_throttle_progress(struct ipoib_throttle *throttle)
{
	unsigned long now = jiffies;

	/* Senders read this cache line. */
	if (READ_ONCE(throttle->progress_at) == now && !READ_ONCE(throttle->stalled))
		return;
	WRITE_ONCE(throttle->progress_at, now);
	WRITE_ONCE(throttle->stalled, false);
}

void ipoib_throttle_init(struct ipoib_throttle *throttle, struct ipoib_iface *iface,
			 unsigned int channel, ipoib_throttle_fn set_queue);
void ipoib_throttle_destroy(struct ipoib_throttle *throttle);
void ipoib_throttle_hold(struct ipoib_throttle *throttle, struct list_head *holder);
void ipoib_throttle_release(struct ipoib_throttle *throttle, struct list_head *holder);

#endif
