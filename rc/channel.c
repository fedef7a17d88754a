// SPDX-License-Identifier: GPL-2.0
/*
 * A lane is what the connections of one channel share: a completion queue, room
 * in it, and an SRQ. None of it exists before the first connection or for long
 * after the last. Lanes share nothing with each other.
 *
 * Any send may complete, flushed or not, so each needs a credit for one CQ
 * entry. A connection's first lot is granted while any is left, and in turn
 * after that. Further lots come only out of the upper half, so that a few
 * stalled connections cannot starve the rest.
 */
#include "iface.h"

#define IPOIB_LANE_CREDITS	1536U
#define IPOIB_LANE_LINGER	(10 * HZ)
#define IPOIB_RQ_DEPTH		128
/* Receive queues of evicted connections that may still be draining. */
#define IPOIB_RQ_DYING		16

static const struct ib_device_attr *ipoib_lane_attrs(const struct ipoib_lane *lane)
{
	return &lane->iface->port->ibdev->attrs;
}

/* mlx4 and mlx5 add one entry and round up, so a power of two would double the ring. */
static unsigned int ipoib_lane_srq_depth(const struct ipoib_lane *lane)
{
	return min_t(u32, max(ipoib_params.recv_queue_size - 1, 2),
		     ipoib_lane_attrs(lane)->max_srq_wr);
}

/* Of one connection's own receive queue, on an adapter without an SRQ. */
unsigned int ipoib_lane_rq_depth(const struct ipoib_lane *lane)
{
	return min_t(u32, min(ipoib_params.recv_queue_size, IPOIB_RQ_DEPTH),
		     ipoib_lane_attrs(lane)->max_qp_wr);
}

/*
 * Takes one lot of credits. A connection that has none passes itself as
 * @starving; if refused, it is served with a lot from NAPI later.
 */
bool ipoib_lane_borrow(struct ipoib_lane *lane, struct ipoib_waiter *starving)
{
	unsigned int least = starving ? IPOIB_CREDIT_LOT : IPOIB_LANE_CREDITS / 2;
	bool granted;

	spin_lock(&lane->lock);
	granted = lane->credits >= least && list_empty(&lane->waiters);
	if (granted)
		WRITE_ONCE(lane->credits, lane->credits - IPOIB_CREDIT_LOT);
	else if (starving && list_empty(&starving->node))
		list_add_tail(&starving->node, &lane->waiters);
	spin_unlock(&lane->lock);
	return granted;
}

/* From NAPI: offers unused @credits back. Returns how many the lane took. */
unsigned int ipoib_lane_repay(struct ipoib_lane *lane, unsigned int credits)
{
	/* While there are plenty, spare the connection the trip on its next packet. */
	if (READ_ONCE(lane->credits) >= IPOIB_LANE_CREDITS / 4 * 3)
		return 0;
	credits = rounddown(credits, IPOIB_CREDIT_LOT);
	spin_lock(&lane->lock);
	WRITE_ONCE(lane->credits, lane->credits + credits);
	spin_unlock(&lane->lock);
	return credits;
}

void ipoib_lane_withdraw(struct ipoib_lane *lane, struct ipoib_waiter *waiter)
{
	spin_lock(&lane->lock);
	list_del_init(&waiter->node);
	spin_unlock(&lane->lock);
}

/* Takes back the credits of a connection whose QP is gone. */
void ipoib_lane_settle(struct ipoib_lane *lane, unsigned int credits)
{
	spin_lock_bh(&lane->lock);
	WRITE_ONCE(lane->credits, lane->credits + credits);
	spin_unlock_bh(&lane->lock);
	ipoib_channel_kick(&lane->channel);
}

static struct ipoib_waiter *ipoib_lane_next_waiter(struct ipoib_lane *lane)
{
	struct ipoib_waiter *waiter = NULL;

	spin_lock(&lane->lock);
	if (lane->credits >= IPOIB_CREDIT_LOT && !list_empty(&lane->waiters)) {
		waiter = list_first_entry(&lane->waiters, struct ipoib_waiter, node);
		list_del_init(&waiter->node);
		WRITE_ONCE(lane->credits, lane->credits - IPOIB_CREDIT_LOT);
	}
	spin_unlock(&lane->lock);
	return waiter;
}

static void ipoib_lane_batch_done(struct ipoib_channel *channel)
{
	struct ipoib_lane *lane = container_of(channel, struct ipoib_lane, channel);
	struct ipoib_waiter *waiter;

	ipoib_rxq_repost(channel);
	ipoib_rxq_top_up(&lane->rxq);
	while (unlikely(!list_empty(&lane->waiters))) {
		waiter = ipoib_lane_next_waiter(lane);
		if (!waiter)
			break;
		waiter->serve(waiter);
	}
}

static int ipoib_lane_create_srq(struct ipoib_lane *lane)
{
	struct ib_srq_init_attr attr = {
		.srq_type	= IB_SRQT_BASIC,
		.attr.max_wr	= ipoib_lane_srq_depth(lane),
		.attr.max_sge	= lane->rxq.pages,
	};
	struct ib_srq *srq;

	srq = ib_create_srq(lane->iface->port->pd, &attr);
	if (IS_ERR(srq))
		return PTR_ERR(srq);
	lane->rxq.srq = srq;
	lane->rxq.floor = 0;
	lane->rxq.ceiling = ipoib_lane_srq_depth(lane);
	return 0;
}

/* CQ entries to set aside for receives. */
static unsigned int ipoib_lane_size_receives(struct ipoib_lane *lane)
{
	int depth, room, queues;

	if (lane->iface->port->has_srq)
		return ipoib_lane_srq_depth(lane);
	depth = ipoib_lane_rq_depth(lane);
	room = ipoib_lane_attrs(lane)->max_cqe - IPOIB_LANE_CREDITS;
	queues = min(ipoib_params.max_nonsrq_conn_qp + IPOIB_RQ_DYING, room / depth);
	atomic_set(&lane->rq_room, queues);
	return queues * depth;
}

static int ipoib_lane_grow(struct ipoib_lane *lane)
{
	struct ipoib_port *port = lane->iface->port;
	int err;

	err = ipoib_channel_create_cq(&lane->channel,
				      IPOIB_LANE_CREDITS + ipoib_lane_size_receives(lane));
	if (err)
		return err;
	err = port->has_srq ? ipoib_lane_create_srq(lane) : 0;
	if (err) {
		ipoib_channel_destroy_cq(&lane->channel);
		return err;
	}
	ipoib_channel_start(&lane->channel);
	return 0;
}

/* Frees the CQ and the SRQ, unless a connection uses them. */
void ipoib_lane_shrink(struct ipoib_lane *lane)
{
	ipoib_assert_ctl(lane->iface);

	if (!lane->channel.cq || atomic_read_acquire(&lane->users))
		return;
	ipoib_channel_stop(&lane->channel);
	if (lane->rxq.srq)
		ib_destroy_srq(lane->rxq.srq);
	lane->rxq.srq = NULL;
	ipoib_rxq_release(&lane->rxq);
	ipoib_channel_destroy_cq(&lane->channel);
	atomic_set(&lane->spoiled, 0);
}

/* From the reaper or NAPI: the SRQ may have lost buffers, and must be replaced. */
void ipoib_lane_spoil(struct ipoib_lane *lane)
{
	if (!atomic_xchg(&lane->spoiled, 1))
		ipoib_link_tell(&lane->iface->link, IPOIB_LINK_BROKEN);
}

static void ipoib_lane_ran_dry(struct ipoib_rxq *rxq)
{
	ipoib_lane_spoil(container_of(rxq, struct ipoib_lane, rxq));
}

int ipoib_lane_get(struct ipoib_lane *lane)
{
	int err;

	ipoib_assert_ctl(lane->iface);

	if (atomic_read(&lane->spoiled)) {
		ipoib_lane_shrink(lane);
		if (lane->channel.cq)
			return -EBUSY;
	}
	err = lane->channel.cq ? 0 : ipoib_lane_grow(lane);
	if (!err)
		atomic_inc(&lane->users);
	return err;
}

void ipoib_lane_put(struct ipoib_lane *lane)
{
	if (atomic_dec_and_test(&lane->users))
		ipoib_task_wait_until(&lane->idle, jiffies + IPOIB_LANE_LINGER);
}

/* A connection has come to the lane, or has closed. */
void ipoib_lane_count(struct ipoib_lane *lane, bool sends, bool receives, int change)
{
	ipoib_assert_ctl(lane->iface);

	lane->senders += sends ? change : 0;
	lane->receivers += receives ? change : 0;
	lane->one_way += sends ? 0 : change;
	/* Only those need the higher floor that ipoib_rc_post_receives() sets. */
	if (!lane->one_way)
		WRITE_ONCE(lane->rxq.floor, min(lane->rxq.floor, IPOIB_RXQ_START));
}

static void ipoib_lane_idle(struct ipoib_task *task)
{
	ipoib_lane_shrink(container_of(task, struct ipoib_lane, idle));
}

void ipoib_lane_init(struct ipoib_lane *lane, struct ipoib_iface *iface, unsigned int queue)
{
	lane->iface = iface;
	lane->credits = IPOIB_LANE_CREDITS;
	lane->rxq.iface = iface;
	lane->rxq.channel = &lane->channel;
	lane->rxq.dry = ipoib_lane_ran_dry;
	lane->rxq.pages = DIV_ROUND_UP(iface->port->receive_mtu, PAGE_SIZE);
	spin_lock_init(&lane->lock);
	INIT_LIST_HEAD(&lane->waiters);
	ipoib_task_init(&lane->idle, &iface->ctl, ipoib_lane_idle);
	ipoib_channel_init(&lane->channel, iface->netdev, queue, ipoib_lane_batch_done);
}

void ipoib_lane_destroy(struct ipoib_lane *lane)
{
	ipoib_task_stop(&lane->idle);
	ipoib_lane_shrink(lane);
}
