// SPDX-License-Identifier: GPL-2.0
/*
 * Packets that wait for their destination: for a path or a join, for a connection, or for
 * room in the datagram back end. They leave in order.
 */
#include "skb.h"
#include "stats.h"
#include "table.h"
#include "ud.h"

#define IPOIB_PENDING_PACKETS	256
#define IPOIB_PENDING_BYTES	SZ_4M
#define IPOIB_ALL_PENDING_BYTES	SZ_16M
/* Whatever is pending for other destinations, each has room for this much. */
#define IPOIB_PENDING_RESERVE	SZ_4K

static void ipoib_pending_await_room(struct ipoib_iface *iface)
{
	iface->ud->ops->await_room(iface->ud, &iface->dests->resume_task);
}

/* Schedules another attempt to send the pending packets, once the datagram back end has room. */
void ipoib_dest_wake(struct ipoib_dest *dest)
{
	struct ipoib_dests *dests = dest->iface->dests;

	spin_lock_bh(&dests->lock);
	if (!dest->removed && list_empty(&dest->ready))
		list_add_tail(&dest->ready, &dests->ready);
	spin_unlock_bh(&dests->lock);
	ipoib_pending_await_room(dest->iface);
}

/* Each run resumes one destination, so that other tasks get their turn. */
void ipoib_pending_resume(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);
	struct ipoib_dests *dests = iface->dests;
	struct ipoib_dest *dest;

	spin_lock_bh(&dests->lock);
	dest = list_first_entry_or_null(&dests->ready, struct ipoib_dest, ready);
	if (dest)
		list_del_init(&dest->ready);
	spin_unlock_bh(&dests->lock);
	if (!dest)
		return;

	dests->resume(dest);
	ipoib_pending_await_room(iface);
}

static void ipoib_pending_charge(struct ipoib_dest *dest, int bytes)
{
	lockdep_assert_held(&dest->iface->dests->pending_lock);

	dest->pending_bytes += bytes;
	dest->iface->dests->pending_bytes += bytes;
}

static bool ipoib_pending_has_room(const struct ipoib_dest *dest, const struct sk_buff *skb)
{
	if (dest->pending_bytes + skb->truesize <= IPOIB_PENDING_RESERVE)
		return true;
	return skb_queue_len(&dest->pending) < IPOIB_PENDING_PACKETS &&
	       dest->pending_bytes < IPOIB_PENDING_BYTES &&
	       dest->iface->dests->pending_bytes < IPOIB_ALL_PENDING_BYTES;
}

/*
 * Consumes @skb, which goes to the front if it is @urgent. The first packet to wait schedules
 * the destination's task. A path or a connection may have come up meanwhile, so
 * ipoib_dest_drain() must follow.
 */
void ipoib_dest_enqueue(struct ipoib_dest *dest, struct sk_buff *skb, bool urgent)
{
	struct ipoib_dests *dests = dest->iface->dests;

	spin_lock_bh(&dests->pending_lock);
	if (!ipoib_pending_has_room(dest, skb)) {
		ipoib_dest_drop(dest, skb, unresolved);
		goto unlock;
	}
	ipoib_skb_orphan_unconnected(skb);
	ipoib_pending_charge(dest, skb->truesize);
	if (urgent)
		__skb_queue_head(&dest->pending, skb);
	else
		__skb_queue_tail(&dest->pending, skb);
	if (!dest->has_pending) {
		WRITE_ONCE(dest->has_pending, true);
		ipoib_task_schedule(&dest->task);
	}
unlock:
	spin_unlock_bh(&dests->pending_lock);
}

/* Puts back @packets, which are older than all that are pending. */
static void ipoib_pending_put_back(struct ipoib_dest *dest, struct sk_buff_head *packets)
{
	struct sk_buff *skb;

	skb_queue_walk(packets, skb)
		ipoib_pending_charge(dest, skb->truesize);
	skb_queue_splice_init(packets, &dest->pending);
	WRITE_ONCE(dest->has_pending, !skb_queue_empty(&dest->pending));
}

/* has_pending stays set until a call finds nothing, so no packet overtakes the one being sent. */
static struct sk_buff *ipoib_pending_dequeue(struct ipoib_dest *dest)
{
	struct sk_buff *skb = __skb_dequeue(&dest->pending);

	if (skb)
		ipoib_pending_charge(dest, -skb->truesize);
	else
		WRITE_ONCE(dest->has_pending, false);
	return skb;
}

/* Passes the pending packets to @send, in order, until one has to wait again. */
void ipoib_dest_drain(struct ipoib_dest *dest, ipoib_send_fn send, void *context)
{
	struct ipoib_dests *dests = dest->iface->dests;
	struct sk_buff *skb, *next, *rest = NULL;
	struct sk_buff_head waiting;

	spin_lock_bh(&dests->pending_lock);
	while (!rest && (skb = ipoib_pending_dequeue(dest)))
		rest = send(dest, skb, context);
	if (rest) {
		__skb_queue_head_init(&waiting);
		skb_list_walk_safe(rest, skb, next)
			__skb_queue_tail(&waiting, skb);
		ipoib_pending_put_back(dest, &waiting);
	}
	spin_unlock_bh(&dests->pending_lock);
}

/* Finds another way for @packets that a connection could not send, as far as there is room. */
void ipoib_dest_requeue(struct ipoib_dest *dest, struct sk_buff_head *packets)
{
	struct ipoib_dests *dests = dest->iface->dests;
	struct sk_buff *skb;

	spin_lock_bh(&dests->pending_lock);
	ipoib_pending_put_back(dest, packets);
	while (dests->pending_bytes > IPOIB_ALL_PENDING_BYTES &&
	       dest->pending_bytes > IPOIB_PENDING_RESERVE) {
		skb = __skb_dequeue_tail(&dest->pending);
		ipoib_pending_charge(dest, -skb->truesize);
		ipoib_dest_drop(dest, skb, unresolved);
	}
	spin_unlock_bh(&dests->pending_lock);
	ipoib_dest_wake(dest);
}

/* Drops the pending packets. */
void ipoib_dest_purge(struct ipoib_dest *dest)
{
	struct sk_buff *skb;

	spin_lock_bh(&dest->iface->dests->pending_lock);
	while ((skb = ipoib_pending_dequeue(dest)))
		ipoib_dest_drop(dest, skb, unresolved);
	spin_unlock_bh(&dest->iface->dests->pending_lock);
}
