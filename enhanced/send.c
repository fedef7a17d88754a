// SPDX-License-Identifier: GPL-2.0
/*
 * Handing datagrams to the provider, which checks nothing. Each send needs an open TX queue
 * that this CPU has locked, and that the provider has not stopped for want of room.
 *
 * The provider rings its doorbell only with a datagram, and a burst may end in a packet that
 * is no datagram. So each datagram is held until the next one comes or the burst ends.
 * Only a running queue holds one, so the stack is sure to go on with its burst.
 */
#include <linux/tcp.h>

#include "provider.h"
#include "skb.h"
#include "stats.h"

static __always_inline void ipoib_enhanced_post(struct ipoib_enhanced *enhanced,
						const struct ipoib_held *held, bool more)
{
	ipoib_skb_tx_timestamp(held->skb);
	netdev_xmit_set_more(more);
	enhanced->rn->send(enhanced->iface->netdev, held->skb, held->ah, held->qpn);
}

static noinline void ipoib_enhanced_count_lso(struct ipoib_iface *iface, const struct sk_buff *skb)
{
	unsigned int headers = skb_tcp_all_headers(skb);
	unsigned int more = ipoib_skb_lso_segments(skb) - 1;

	ipoib_count_bh(iface, tx_lso, 1);
	ipoib_count_queue(iface, IPOIB_UD_QUEUE, tx, more, more * (headers - IPOIB_HLEN));
}

/* From here on the packet is the provider's, and can no longer be routed afresh. */
static __always_inline void ipoib_enhanced_commit(struct ipoib_iface *iface, struct sk_buff *skb,
						  enum ipoib_tx_plan plan)
{
	if (plan == IPOIB_TX_HW_LSO)
		ipoib_enhanced_count_lso(iface, skb);
	else if (plan == IPOIB_TX_HW_CSUM)
		ipoib_count_bh(iface, tx_csum_hw, 1);
	ipoib_count_queue(iface, IPOIB_UD_QUEUE, tx, 1, skb->len - IPOIB_HLEN);
	/* Any checksum that is left is the outer one. The provider would take it for the inner. */
	skb->encapsulation = 0;
	__skb_pull(skb, INFINIBAND_ALEN);
}

void ipoib_enhanced_doorbell(struct ipoib_ud *ud)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);
	struct ipoib_held *held = this_cpu_ptr(enhanced->held);

	if (!held->skb)
		return;
	ipoib_enhanced_post(enhanced, held, false);
	held->skb = NULL;
}

/* Posts the held datagram, and tells whether @txq then has room for another. */
static __always_inline bool ipoib_enhanced_make_way(struct ipoib_enhanced *enhanced,
						    struct ipoib_held *held,
						    const struct netdev_queue *txq)
{
	/* If this fills the ring, the provider stops the queue and rings the doorbell anyway. */
	if (held->skb) {
		ipoib_enhanced_post(enhanced, held, held->txq == txq);
		held->skb = NULL;
	}
	if (likely(txq && !netif_tx_queue_stopped(txq)))
		return true;
	WRITE_ONCE(enhanced->refused_at, jiffies);
	return false;
}

/* This CPU has locked the TX queue @index. Only if it stays locked may the datagram be held. */
static bool ipoib_enhanced_send_on(struct ipoib_enhanced *enhanced, struct ipoib_held *next,
				   unsigned int index, enum ipoib_tx_plan plan, bool hold)
{
	struct ipoib_held *held = this_cpu_ptr(enhanced->held);

	if (!ipoib_enhanced_make_way(enhanced, held, next->txq))
		return false;
	skb_set_queue_mapping(next->skb, index);
	ipoib_enhanced_commit(enhanced->iface, next->skb, plan);
	/* On PREEMPT_RT, another task on this CPU could come between two packets. */
	if (hold && !IS_ENABLED(CONFIG_PREEMPT_RT))
		*held = *next;
	else
		ipoib_enhanced_post(enhanced, next, false);
	return true;
}

/*
 * Sends a packet that waited, or that the stack gave to another queue. Any queue that this CPU
 * has locked comes first, since the owner of another may be waiting for our locks.
 */
static noinline bool ipoib_enhanced_send_anywhere(struct ipoib_ud *ud, struct sk_buff *skb,
						  struct ipoib_ah *ah, u32 qpn,
						  enum ipoib_tx_plan plan, bool more)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);
	/* Pairs with the release in ipoib_enhanced_resume(). */
	unsigned int usable = smp_load_acquire(&enhanced->usable_queues);
	unsigned int first = skb_get_queue_mapping(skb), index, i;
	struct ipoib_held next = { skb, ah->ibah, qpn };
	bool sent;

	for (i = 0; i < 2 * usable; i++) {
		index = (first + i) % usable;
		next.txq = netdev_get_tx_queue(enhanced->iface->netdev, index);
		if (i < usable && netif_tx_owned(next.txq, smp_processor_id()))
			return ipoib_enhanced_send_on(enhanced, &next, index, plan, more);
		/* sparse cannot follow __netif_tx_trylock(), and nothing here needs the owner. */
		if (i < usable || !spin_trylock(&next.txq->_xmit_lock))
			continue;
		sent = ipoib_enhanced_send_on(enhanced, &next, index, plan, false);
		if (sent)
			txq_trans_cond_update(next.txq);
		spin_unlock(&next.txq->_xmit_lock);
		return sent;
	}
	return ipoib_enhanced_make_way(enhanced, this_cpu_ptr(enhanced->held), NULL);
}

bool ipoib_enhanced_send(struct ipoib_ud *ud, struct sk_buff *skb, struct ipoib_ah *ah, u32 qpn,
			 enum ipoib_tx_plan plan, bool more)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);
	struct netdev_queue *txq = skb_get_tx_queue(enhanced->iface->netdev, skb);
	struct ipoib_held *held = this_cpu_ptr(enhanced->held);

	/* Pairs with the release in ipoib_enhanced_resume(). */
	if (unlikely(skb_get_queue_mapping(skb) >= smp_load_acquire(&enhanced->usable_queues) ||
		     !netif_tx_owned(txq, smp_processor_id())) || IS_ENABLED(CONFIG_PREEMPT_RT))
		return ipoib_enhanced_send_anywhere(ud, skb, ah, qpn, plan, more);
	if (unlikely(!ipoib_enhanced_make_way(enhanced, held, txq)))
		return false;
	*held = (struct ipoib_held) { skb, ah->ibah, qpn, txq };
	ipoib_enhanced_commit(enhanced->iface, skb, plan);
	if (!more)
		ipoib_enhanced_doorbell(ud);
	return true;
}

/* The provider wakes a queue without telling us, so a datagram that was refused polls. */
void ipoib_enhanced_await_room(struct ipoib_ud *ud, struct ipoib_task *task)
{
	if (!ipoib_task_wait_until(task, READ_ONCE(to_enhanced(ud)->refused_at) + 1))
		ipoib_task_schedule(task);
}

u16 ipoib_enhanced_select_queue(struct ipoib_ud *ud, struct sk_buff *skb, int channel)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);
	struct net_device *netdev = enhanced->iface->netdev;
	unsigned int nr_queues = READ_ONCE(enhanced->nr_queues), queue;

	if (channel != IPOIB_NO_CHANNEL)
		queue = ipoib_enhanced_channel_queue(enhanced, channel);
	else if (nr_queues > 1)
		queue = netdev_pick_tx(netdev, skb, NULL) % nr_queues;
	else
		queue = 0;
	/* A channel that was turned off keeps its connections until they are renewed. */
	return min(queue, READ_ONCE(netdev->real_num_tx_queues) - 1);
}

void ipoib_enhanced_throttle(struct ipoib_ud *ud, unsigned int channel, bool stop)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);

	ipoib_ud_set_queue(enhanced->iface->netdev, ipoib_enhanced_channel_queue(enhanced, channel),
			   stop);
}
