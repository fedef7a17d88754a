// SPDX-License-Identifier: GPL-2.0
/*
 * Flow control of one channel's TX queue.
 *
 * A connection whose window is full stops the TX queue until its backlog has left. Packets then
 * wait in the qdisc, where they keep their priorities and stay charged to their sockets.
 *
 * A dead peer must not hold up the channel's other connections. So if no send at all completes
 * for 10 ms, the queue is woken, and every connection with a send outstanding counts as
 * stalled. That takes one wait however many peers have died. A stalled connection stops the
 * queue no more, until one of its sends completes. A stop also ends that way after a second, as
 * the backlog of a slow peer could outlast the TX watchdog.
 */
#include "throttle.h"

/* The extra jiffy stands for the one that had already begun. */
#define IPOIB_STALL_TIMEOUT	(msecs_to_jiffies(10) + 1)
#define IPOIB_LONGEST_STOP	HZ

static void ipoib_throttle_timer(struct timer_list *timer)
{
	struct ipoib_throttle *throttle = container_of(timer, struct ipoib_throttle, timer);
	unsigned long deadline;

	spin_lock(&throttle->lock);
	if (list_empty(&throttle->holders))
		goto unlock;
	deadline = READ_ONCE(throttle->progress_at) + IPOIB_STALL_TIMEOUT;
	if (time_before(jiffies, deadline) &&
	    time_before(jiffies, throttle->stopped_at + IPOIB_LONGEST_STOP)) {
		mod_timer(timer, deadline);
		goto unlock;
	}

	WRITE_ONCE(throttle->stall_epoch, throttle->stall_epoch + 1);
	WRITE_ONCE(throttle->stalled, true);
	while (!list_empty(&throttle->holders))
		list_del_init(throttle->holders.next);
	throttle->set_queue(throttle->iface, throttle->channel, false);
unlock:
	spin_unlock(&throttle->lock);
}

/*
 * Keeps the TX queue stopped for a connection, which may be a holder already. After a stall, it
 * first takes a completion to show that anybody on the channel is alive. BHs are off.
 */
void ipoib_throttle_hold(struct ipoib_throttle *throttle, struct list_head *holder)
{
	if (READ_ONCE(throttle->stalled))
		return;
	spin_lock(&throttle->lock);
	if (list_empty(&throttle->holders)) {
		throttle->set_queue(throttle->iface, throttle->channel, true);
		throttle->stopped_at = jiffies;
		WRITE_ONCE(throttle->progress_at, jiffies);
		mod_timer(&throttle->timer, jiffies + IPOIB_STALL_TIMEOUT);
	}
	if (list_empty(holder))
		list_add(holder, &throttle->holders);
	spin_unlock(&throttle->lock);
}

/* The connection's own lock keeps it from becoming a holder meanwhile. */
void ipoib_throttle_release(struct ipoib_throttle *throttle, struct list_head *holder)
{
	if (list_empty(holder))
		return;
	spin_lock(&throttle->lock);
	list_del_init(holder);
	if (list_empty(&throttle->holders))
		throttle->set_queue(throttle->iface, throttle->channel, false);
	spin_unlock(&throttle->lock);
}

void ipoib_throttle_init(struct ipoib_throttle *throttle, struct ipoib_iface *iface,
			 unsigned int channel, ipoib_throttle_fn set_queue)
{
	throttle->iface = iface;
	throttle->channel = channel;
	throttle->set_queue = set_queue;
	spin_lock_init(&throttle->lock);
	INIT_LIST_HEAD(&throttle->holders);
	timer_setup(&throttle->timer, ipoib_throttle_timer, 0);
}

void ipoib_throttle_destroy(struct ipoib_throttle *throttle)
{
	timer_shutdown_sync(&throttle->timer);
}
