// SPDX-License-Identifier: GPL-2.0
/*
 * A channel is what "ethtool -L" counts: a completion queue and an SRQ that connections
 * share. Neither exists before the first connection or for long after the last. Channels
 * share nothing but the limits on receive buffers.
 *
 * Each QP on an SRQ can hold one buffer with a message in progress, so the SRQ keeps one in
 * reserve for each. HCAs cannot resize an SRQ and a deep one is costly, so a channel with
 * many QPs gets a second SRQ instead.
 *
 * Any send may complete, flushed or not, so a connection reserves one CQ entry for each
 * from the channel's CQE quota. Its first batch is granted while any quota is left, and in
 * turn after that. Further batches come only out of the upper half of the quota, so that
 * a few stalled connections cannot starve the rest.
 */
#include "channel.h"
#include "params.h"
#include "stats.h"

/* With the CQE quota, this fills a CQ of 2048 entries. */
#define IPOIB_CHANNEL_RECEIVES	766U
#define IPOIB_CHANNEL_LINGER	(10 * HZ)
/* Connections that take this many turns in that time compete for their channel. */
#define IPOIB_CROWDED_TURNS	8
#define IPOIB_CROWDED_TIME	(HZ / 4)
#define IPOIB_RQ_DEPTH		128
/* The CQ has room for this many receive queues of evicted connections that are still draining. */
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

/* Returns the depth of one connection's own receive queue, on an HCA without an SRQ. */
unsigned int ipoib_channel_rq_depth(const struct ipoib_channel *channel)
{
	return min_t(u32, min(ipoib_params.recv_queue_size, IPOIB_RQ_DEPTH),
		     ipoib_channel_attrs(channel)->max_qp_wr);
}

/*
 * Reserves one batch of CQE quota. A connection that has none passes its @waiter, and
 * if it is refused now, NAPI grants it a batch later.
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

/* Runs in NAPI, and offers @spare quota back. Returns how much the channel took. */
unsigned int ipoib_channel_release_spare_cqes(struct ipoib_channel *channel, unsigned int spare)
{
	spare = rounddown(spare, IPOIB_CQE_BATCH);
	spin_lock(&channel->lock);
	WRITE_ONCE(channel->cqe_quota, channel->cqe_quota + spare);
	spin_unlock(&channel->lock);
	return spare;
}

void ipoib_channel_cancel_wait(struct ipoib_channel *channel, struct ipoib_cqe_waiter *waiter)
{
	spin_lock(&channel->lock);
	list_del_init(&waiter->node);
	spin_unlock(&channel->lock);
}

/* Takes back the quota of a connection whose QP is gone. */
void ipoib_channel_release_cqes(struct ipoib_channel *channel, unsigned int cqes)
{
	spin_lock_bh(&channel->lock);
	WRITE_ONCE(channel->cqe_quota, channel->cqe_quota + cqes);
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
	ipoib_rxring_top_up(&channel->srq.rxring);
	/* Pairs with ipoib_channel_get_srq(). */
	if (unlikely(atomic_read_acquire(&channel->overflow.users)))
		ipoib_rxring_top_up(&channel->overflow.rxring);
	while (unlikely(!list_empty(&channel->waiters))) {
		waiter = ipoib_channel_next_waiter(channel);
		if (!waiter)
			break;
		waiter->grant(waiter);
	}
}

/* Runs in deferred free or NAPI. The link restarts, so that the SRQ is replaced. */
void ipoib_channel_srq_broken(struct ipoib_channel *channel)
{
	if (!atomic_xchg(&channel->srq_broken, 1))
		ipoib_link_notify(channel->iface, IPOIB_LINK_BROKEN);
}

static void ipoib_channel_srq_empty(struct ipoib_rxring *rxring)
{
	ipoib_channel_srq_broken(container_of(rxring->attr.cq, struct ipoib_channel, cq));
}

static int ipoib_channel_create_srq(struct ipoib_channel *channel, struct ipoib_srq *srq,
				    void (*received)(struct ib_cq *ibcq, struct ib_wc *wc))
{
	struct ipoib_rxring_attr ring = {
		.cq		= &channel->cq,
		.pages		= ipoib_channel_rx_pages(channel),
		.done		= received,
		.empty		= ipoib_channel_srq_empty,
	};

	return ipoib_srq_create(srq, &ring);
}

/* Returns how many CQ entries to set aside for receives. */
static unsigned int ipoib_channel_size_receives(struct ipoib_channel *channel)
{
	int depth, room, queues;

	if (channel->iface->port->has_srq) {
		channel->srq.depth = ipoib_channel_srq_depth(channel);
		channel->overflow.depth = clamp_t(int, IPOIB_CHANNEL_RECEIVES - channel->srq.depth,
						  0, ipoib_channel_attrs(channel)->max_srq_wr);
		return channel->srq.depth + channel->overflow.depth;
	}
	depth = ipoib_channel_rq_depth(channel);
	room = ipoib_channel_attrs(channel)->max_cqe - IPOIB_CHANNEL_CQES;
	queues = min(ipoib_params.max_nonsrq_conn_qp + IPOIB_RQ_DYING, room / depth);
	atomic_set(&channel->rq_room, queues);
	return queues * depth;
}

static int ipoib_channel_open(struct ipoib_channel *channel,
			      void (*received)(struct ib_cq *ibcq, struct ib_wc *wc))
{
	const struct ipoib_port *port = channel->iface->port;
	int err;

	err = ipoib_cq_create(&channel->cq,
			      IPOIB_CHANNEL_CQES + ipoib_channel_size_receives(channel));
	if (err)
		return err;
	err = port->has_srq ? ipoib_channel_create_srq(channel, &channel->srq, received) : 0;
	if (err) {
		ipoib_cq_destroy(&channel->cq);
		return err;
	}
	ipoib_cq_start(&channel->cq);
	return 0;
}

/* Frees the CQ and the SRQs, unless a connection uses them. */
static void ipoib_channel_close_unused(struct ipoib_channel *channel)
{
	ipoib_assert_worker(channel->iface);

	if (!channel->cq.ibcq || atomic_read_acquire(&channel->users))
		return;
	ipoib_cq_stop(&channel->cq);
	ipoib_srq_destroy(&channel->overflow);
	ipoib_srq_destroy(&channel->srq);
	ipoib_cq_destroy(&channel->cq);
	atomic_set(&channel->srq_broken, 0);
}

/* Takes a reference for a new QP, and creates the CQ and the SRQ if need be. */
int ipoib_channel_get(struct ipoib_channel *channel,
		      void (*received)(struct ib_cq *ibcq, struct ib_wc *wc))
{
	int err;

	ipoib_assert_worker(channel->iface);

	if (atomic_read(&channel->srq_broken)) {
		ipoib_channel_close_unused(channel);
		if (channel->cq.ibcq)
			return -EBUSY;
	}
	err = channel->cq.ibcq ? 0 : ipoib_channel_open(channel, received);
	if (!err)
		atomic_inc(&channel->users);
	return err;
}

void ipoib_channel_put(struct ipoib_channel *channel)
{
	if (atomic_dec_and_test(&channel->users))
		ipoib_task_wait_until(&channel->idle, jiffies + IPOIB_CHANNEL_LINGER);
}

/*
 * The reserves of an interface add up to at most its RX budget. With more QPs than that,
 * each SRQ gets its share.
 */
static void ipoib_channels_share_reserve(struct ipoib_iface *iface)
{
	unsigned int budget = iface->config.rx_budget, all = 0, i;
	struct ipoib_channel *channel;

	ipoib_assert_worker(iface);

	for (i = 0; i < iface->config.max_channels; i++) {
		channel = &iface->channels[i];
		all += atomic_read(&channel->srq.users) + atomic_read(&channel->overflow.users);
	}
	all = max3(all, budget, 1U);
	for (i = 0; i < iface->config.max_channels; i++) {
		channel = &iface->channels[i];
		ipoib_srq_reserve(&channel->srq, budget, all);
		ipoib_srq_reserve(&channel->overflow, budget, all);
	}
}

/* The first SRQ takes QPs until they could hold half of it. After that, both fill evenly. */
static struct ipoib_srq *ipoib_channel_pick_srq(struct ipoib_channel *channel)
{
	struct ipoib_srq *first = &channel->srq, *second = &channel->overflow;
	unsigned int users = atomic_read(&first->users);

	if (users >= max(first->depth / 2, IPOIB_FEW_SENDERS) &&
	    atomic_read(&second->users) * first->depth < users * second->depth)
		return second;
	return first;
}

/* Returns the SRQ for a new QP that has a reference to the channel. */
struct ipoib_srq *ipoib_channel_get_srq(struct ipoib_channel *channel)
{
	struct ipoib_srq *srq = ipoib_channel_pick_srq(channel);

	/* A crowded SRQ is better than none. */
	if (!srq->ibsrq && ipoib_channel_create_srq(channel, srq, channel->srq.rxring.attr.done))
		srq = &channel->srq;
	/* Hands a new RX ring to NAPI; pairs with ipoib_channel_batch_done(). */
	atomic_inc_return_release(&srq->users);
	ipoib_channels_share_reserve(channel->iface);
	return srq;
}

/* The QP is gone, and has returned any buffer that it held. */
void ipoib_channel_put_srq(struct ipoib_channel *channel, struct ipoib_srq *srq)
{
	atomic_dec_return_release(&srq->users);
	ipoib_task_schedule(&channel->trim);
}

static void ipoib_channel_trim(struct ipoib_task *task)
{
	struct ipoib_channel *channel = container_of(task, struct ipoib_channel, trim);

	if (channel->overflow.ibsrq && !atomic_read_acquire(&channel->overflow.users)) {
		/* NAPI may not have seen the last user go. */
		synchronize_net();
		ipoib_srq_destroy(&channel->overflow);
	}
	ipoib_channels_share_reserve(channel->iface);
}

/* @change is 1 for a connection that has come to the channel, and -1 for one that has closed. */
void ipoib_channel_count(struct ipoib_channel *channel, bool sends, bool receives, int change)
{
	ipoib_assert_worker(channel->iface);

	channel->senders += sends ? change : 0;
	channel->receivers += receives ? change : 0;
	channel->receive_only += sends ? 0 : change;
	/* Only receive-only connections need the high floor of ipoib_rc_post_receives(). */
	if (!channel->receive_only) {
		ipoib_srq_lower_floor(&channel->srq);
		ipoib_srq_lower_floor(&channel->overflow);
	}
}

/*
 * Runs in NAPI, whenever the connection @qpn has made another unit of load. Returns true at
 * most once in a period, so that the connections move one by one.
 */
bool ipoib_channel_is_crowded(struct ipoib_channel *channel, u32 qpn)
{
	if (jiffies - channel->turns_since >= IPOIB_CROWDED_TIME) {
		channel->turns_since = jiffies;
		channel->turns = 0;
	}
	if (qpn == channel->last_qpn)
		return false;
	channel->last_qpn = qpn;
	return ++channel->turns == IPOIB_CROWDED_TURNS;
}

static void ipoib_channel_idle(struct ipoib_task *task)
{
	ipoib_channel_close_unused(container_of(task, struct ipoib_channel, idle));
}

void ipoib_channels_close_unused(struct ipoib_iface *iface)
{
	unsigned int i;

	for (i = 0; i < iface->config.max_channels; i++)
		ipoib_channel_close_unused(&iface->channels[i]);
}

/* Stops at the first CQ that refuses. */
int ipoib_channels_moderate(struct ipoib_iface *iface, struct ipoib_moderation moderation)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < iface->config.max_channels && !err; i++)
		err = ipoib_cq_moderate(&iface->channels[i].cq, moderation);
	return err;
}

int ipoib_channels_create(struct ipoib_iface *iface, ipoib_throttle_fn throttle)
{
	struct ipoib_channel *channel;
	unsigned int i;

	iface->channels = kvcalloc(iface->config.max_channels, sizeof(*channel), GFP_KERNEL);
	if (!iface->channels)
		return -ENOMEM;

	for (i = 0; i < iface->config.max_channels; i++) {
		channel = &iface->channels[i];
		channel->iface = iface;
		channel->cqe_quota = IPOIB_CHANNEL_CQES;
		spin_lock_init(&channel->lock);
		INIT_LIST_HEAD(&channel->waiters);
		ipoib_task_init(&channel->idle, &iface->worker, ipoib_channel_idle);
		ipoib_task_init(&channel->trim, &iface->worker, ipoib_channel_trim);
		ipoib_throttle_init(&channel->throttle, iface, i, throttle);
		ipoib_cq_init(&channel->cq, iface, IPOIB_CHANNEL_QUEUE(i),
			      ipoib_channel_batch_done);
	}
	return 0;
}

/* Every connection has been freed. */
void ipoib_channels_destroy(struct ipoib_iface *iface)
{
	unsigned int i;

	ipoib_channels_close_unused(iface);
	for (i = 0; i < iface->config.max_channels; i++) {
		ipoib_task_stop(&iface->channels[i].idle);
		ipoib_task_stop(&iface->channels[i].trim);
		ipoib_throttle_destroy(&iface->channels[i].throttle);
		ipoib_cq_uninit(&iface->channels[i].cq);
	}
}
