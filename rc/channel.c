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

#define IPOIB_CHANNEL_CQES	1536U
#define IPOIB_CHANNEL_LINGER	(10 * HZ)
#define IPOIB_RQ_DEPTH		128
/* Receive queues of evicted connections that may still be draining. */
#define IPOIB_RQ_DYING		16

static const struct ib_device_attr *ipoib_channel_attrs(const struct ipoib_channel *channel)
{
	return &channel->iface->port->ibdev->attrs;
}

/* mlx4 and mlx5 add one entry and round up, so a power of two would double the ring. */
static unsigned int ipoib_channel_srq_depth(const struct ipoib_channel *channel)
{
	return min_t(u32, max(ipoib_params.recv_queue_size - 1, 2),
		     ipoib_channel_attrs(channel)->max_srq_wr);
}

/* Of one connection's own receive queue, on an adapter without an SRQ. */
unsigned int ipoib_channel_rq_depth(const struct ipoib_channel *channel)
{
	return min_t(u32, min(ipoib_params.recv_queue_size, IPOIB_RQ_DEPTH),
		     ipoib_channel_attrs(channel)->max_qp_wr);
}

/*
 * Takes one lot of credits. A connection that has none passes itself as
 * @waiter; if refused, it is served with a lot from NAPI later.
 */
bool ipoib_channel_reserve_cqes(struct ipoib_channel *channel, struct ipoib_cqe_waiter *waiter)
{
	unsigned int least = waiter ? IPOIB_CQE_BATCH : IPOIB_CHANNEL_CQES / 2;
	bool granted;

	spin_lock(&channel->lock);
	granted = channel->cqe_quota >= least && list_empty(&channel->waiters);
	if (granted)
		WRITE_ONCE(channel->cqe_quota, channel->cqe_quota - IPOIB_CQE_BATCH);
	else if (waiter && list_empty(&waiter->node))
		list_add_tail(&waiter->node, &channel->waiters);
	spin_unlock(&channel->lock);
	return granted;
}

/* From NAPI: offers unused @cqe_quota back. Returns how many the lane took. */
unsigned int ipoib_channel_release_spare_cqes(struct ipoib_channel *channel, unsigned int cqe_quota)
{
	/* While there are plenty, spare the connection the trip on its next packet. */
	if (READ_ONCE(channel->cqe_quota) >= IPOIB_CHANNEL_CQES / 4 * 3)
		return 0;
	cqe_quota = rounddown(cqe_quota, IPOIB_CQE_BATCH);
	spin_lock(&channel->lock);
	WRITE_ONCE(channel->cqe_quota, channel->cqe_quota + cqe_quota);
	spin_unlock(&channel->lock);
	return cqe_quota;
}

void ipoib_channel_cancel_wait(struct ipoib_channel *channel, struct ipoib_cqe_waiter *waiter)
{
	spin_lock(&channel->lock);
	list_del_init(&waiter->node);
	spin_unlock(&channel->lock);
}

/* Takes back the credits of a connection whose QP is gone. */
void ipoib_channel_release_cqes(struct ipoib_channel *channel, unsigned int cqe_quota)
{
	spin_lock_bh(&channel->lock);
	WRITE_ONCE(channel->cqe_quota, channel->cqe_quota + cqe_quota);
	spin_unlock_bh(&channel->lock);
	ipoib_cq_schedule(&channel->cq);
}

static struct ipoib_cqe_waiter *ipoib_channel_next_waiter(struct ipoib_channel *channel)
{
	struct ipoib_cqe_waiter *waiter = NULL;

	spin_lock(&channel->lock);
	if (channel->cqe_quota >= IPOIB_CQE_BATCH && !list_empty(&channel->waiters)) {
		waiter = list_first_entry(&channel->waiters, struct ipoib_cqe_waiter, node);
		list_del_init(&waiter->node);
		WRITE_ONCE(channel->cqe_quota, channel->cqe_quota - IPOIB_CQE_BATCH);
	}
	spin_unlock(&channel->lock);
	return waiter;
}

static void ipoib_channel_batch_done(struct ipoib_cq *cq)
{
	struct ipoib_channel *channel = container_of(cq, struct ipoib_channel, cq);
	struct ipoib_cqe_waiter *waiter;

	ipoib_rxring_repost(cq);
	ipoib_rxring_top_up(&channel->rxring);
	while (unlikely(!list_empty(&channel->waiters))) {
		waiter = ipoib_channel_next_waiter(channel);
		if (!waiter)
			break;
		waiter->grant(waiter);
	}
}

static int ipoib_channel_create_srq(struct ipoib_channel *channel)
{
	struct ib_srq_init_attr attr = {
		.srq_type	= IB_SRQT_BASIC,
		.attr.max_wr	= ipoib_channel_srq_depth(channel),
		.attr.max_sge	= channel->rxring.pages,
	};
	struct ib_srq *srq;

	srq = ib_create_srq(channel->iface->port->pd, &attr);
	if (IS_ERR(srq))
		return PTR_ERR(srq);
	channel->rxring.srq = srq;
	channel->rxring.floor = 0;
	channel->rxring.ceiling = ipoib_channel_srq_depth(channel);
	return 0;
}

/* CQ entries to set aside for receives. */
static unsigned int ipoib_channel_size_receives(struct ipoib_channel *channel)
{
	int depth, room, queues;

	if (channel->iface->port->has_srq)
		return ipoib_channel_srq_depth(channel);
	depth = ipoib_channel_rq_depth(channel);
	room = ipoib_channel_attrs(channel)->max_cqe - IPOIB_CHANNEL_CQES;
	queues = min(ipoib_params.max_nonsrq_conn_qp + IPOIB_RQ_DYING, room / depth);
	atomic_set(&channel->rq_room, queues);
	return queues * depth;
}

static int ipoib_channel_open(struct ipoib_channel *channel)
{
	struct ipoib_port *port = channel->iface->port;
	int err;

	err = ipoib_cq_create(&channel->cq,
			      IPOIB_CHANNEL_CQES + ipoib_channel_size_receives(channel));
	if (err)
		return err;
	err = port->has_srq ? ipoib_channel_create_srq(channel) : 0;
	if (err) {
		ipoib_cq_destroy(&channel->cq);
		return err;
	}
	ipoib_cq_start(&channel->cq);
	return 0;
}

/* Frees the CQ and the SRQ, unless a connection uses them. */
void ipoib_channel_close_unused(struct ipoib_channel *channel)
{
	ipoib_assert_worker(channel->iface);

	if (!channel->cq.ibcq || atomic_read_acquire(&channel->users))
		return;
	ipoib_cq_stop(&channel->cq);
	if (channel->rxring.srq)
		ib_destroy_srq(channel->rxring.srq);
	channel->rxring.srq = NULL;
	ipoib_rxring_release(&channel->rxring);
	ipoib_cq_destroy(&channel->cq);
	atomic_set(&channel->srq_broken, 0);
}

/* From the reaper or NAPI: the SRQ may have lost buffers, and must be replaced. */
void ipoib_channel_srq_broken(struct ipoib_channel *channel)
{
	if (!atomic_xchg(&channel->srq_broken, 1))
		ipoib_link_notify(&channel->iface->link, IPOIB_LINK_BROKEN);
}

static void ipoib_channel_srq_empty(struct ipoib_rxring *rxring)
{
	ipoib_channel_srq_broken(container_of(rxring, struct ipoib_channel, rxring));
}

int ipoib_channel_get(struct ipoib_channel *channel)
{
	int err;

	ipoib_assert_worker(channel->iface);

	if (atomic_read(&channel->srq_broken)) {
		ipoib_channel_close_unused(channel);
		if (channel->cq.ibcq)
			return -EBUSY;
	}
	err = channel->cq.ibcq ? 0 : ipoib_channel_open(channel);
	if (!err)
		atomic_inc(&channel->users);
	return err;
}

void ipoib_channel_put(struct ipoib_channel *channel)
{
	if (atomic_dec_and_test(&channel->users))
		ipoib_task_wait_until(&channel->idle, jiffies + IPOIB_CHANNEL_LINGER);
}

/* A connection has come to the lane, or has closed. */
void ipoib_channel_count(struct ipoib_channel *channel, bool sends, bool receives, int change)
{
	ipoib_assert_worker(channel->iface);

	channel->senders += sends ? change : 0;
	channel->receivers += receives ? change : 0;
	channel->one_way += sends ? 0 : change;
	/* Only those need the higher floor that ipoib_rc_post_receives() sets. */
	if (!channel->one_way)
		WRITE_ONCE(channel->rxring.floor, min(channel->rxring.floor, IPOIB_RXRING_START));
}

static void ipoib_channel_idle(struct ipoib_task *task)
{
	ipoib_channel_close_unused(container_of(task, struct ipoib_channel, idle));
}

void ipoib_channel_init(struct ipoib_channel *channel, struct ipoib_iface *iface, unsigned int queue)
{
	channel->iface = iface;
	channel->cqe_quota = IPOIB_CHANNEL_CQES;
	channel->rxring.iface = iface;
	channel->rxring.cq = &channel->cq;
	channel->rxring.empty = ipoib_channel_srq_empty;
	channel->rxring.pages = DIV_ROUND_UP(iface->port->receive_mtu, PAGE_SIZE);
	spin_lock_init(&channel->lock);
	INIT_LIST_HEAD(&channel->waiters);
	ipoib_task_init(&channel->idle, &iface->worker, ipoib_channel_idle);
	ipoib_cq_init(&channel->cq, iface->netdev, queue, ipoib_channel_batch_done);
}

void ipoib_channel_destroy(struct ipoib_channel *channel)
{
	ipoib_task_stop(&channel->idle);
	ipoib_channel_close_unused(channel);
}
