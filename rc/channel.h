/* SPDX-License-Identifier: GPL-2.0 */
/* A channel: the CQ and the SRQs that a set of connections shares. */
#ifndef IPOIB_CHANNEL_H
#define IPOIB_CHANNEL_H

#include "rc.h"
#include "srq.h"
#include "throttle.h"

/* CQE quota changes hands in batches, so that few packets touch the channel's lock. */
#define IPOIB_CQE_BATCH 8U
/* How many entries of the CQ are for sends. */
#define IPOIB_CHANNEL_CQES 1280U

/**
 * struct ipoib_channel - what the connections on one completion queue share
 * @iface: the interface that the channel belongs to
 * @srq_broken: an SRQ may have lost buffers, so no connection is added until it is replaced
 * @users: how many QPs use the CQ, dying ones included; raised under the worker mutex
 * @senders: how many live connections we send on; under the worker mutex
 * @receivers: how many live connections we receive on; under the worker mutex
 * @receive_only: how many of @receivers we do not send on; under the worker mutex
 * @rq_room: without an SRQ, how many more receive queues the CQ has room for
 * @idle: destroys the CQ and the SRQs a while after the last user has gone
 * @trim: adjusts the SRQs after a QP has left one
 * @srq: the first SRQ, which exists while the CQ does, if the HCA has SRQs
 * @overflow: the second SRQ, which exists only while it has users
 * @lock: guards the quota
 * @cqe_quota: how many CQ entries no connection has reserved for its sends
 * @waiters: the connections that have packets and no quota
 * @throttle: the flow control of the channel's TX queue
 * @turns: how often one connection's load has followed another's since @turns_since; under NAPI
 * @turns_since: jiffies when @turns was last cleared; under NAPI
 * @last_qpn: the connection whose load came last; under NAPI
 * @cq: the completion queue, which exists only while connections need it
 */
struct ipoib_channel {
	struct ipoib_iface *iface;
	atomic_t srq_broken;
	atomic_t users;
	unsigned int senders;
	unsigned int receivers;
	unsigned int receive_only;
	atomic_t rq_room;
	struct ipoib_task idle;
	struct ipoib_task trim;
	struct ipoib_srq srq;
	struct ipoib_srq overflow;
	spinlock_t lock;	/* guards @cqe_quota, @waiters and each waiter's node */
	unsigned int cqe_quota;
	struct list_head waiters;
	struct ipoib_throttle throttle;
	unsigned int turns ____cacheline_aligned_in_smp;
	unsigned long turns_since;
	u32 last_qpn;
	struct ipoib_cq cq;
};

/* Returns the size in pages of a connected-mode receive buffer. */
static inline unsigned int ipoib_channel_rx_pages(const struct ipoib_channel *channel)
{
	return DIV_ROUND_UP(channel->iface->port->receive_mtu, PAGE_SIZE);
}

/* While there is plenty of quota, an idle connection keeps its own for the next packet. */
static inline bool ipoib_channel_has_plenty(const struct ipoib_channel *channel)
{
	return READ_ONCE(channel->cqe_quota) >= IPOIB_CHANNEL_CQES / 4 * 3;
}

static inline bool ipoib_channel_is_exhausted(const struct ipoib_channel *channel)
{
	return READ_ONCE(channel->cqe_quota) < IPOIB_CQE_BATCH || !list_empty(&channel->waiters);
}

int ipoib_channel_get(struct ipoib_channel *channel,
		      void (*received)(struct ib_cq *ibcq, struct ib_wc *wc));
void ipoib_channel_put(struct ipoib_channel *channel);
struct ipoib_srq *ipoib_channel_get_srq(struct ipoib_channel *channel);
void ipoib_channel_put_srq(struct ipoib_channel *channel, struct ipoib_srq *srq);
void ipoib_channel_srq_broken(struct ipoib_channel *channel);
void ipoib_channel_count(struct ipoib_channel *channel, bool sends, bool receives, int change);
bool ipoib_channel_is_crowded(struct ipoib_channel *channel, u32 qpn);
unsigned int ipoib_channel_rq_depth(const struct ipoib_channel *channel);

bool ipoib_channel_reserve_cqes(struct ipoib_channel *channel, struct ipoib_cqe_waiter *waiter);
unsigned int ipoib_channel_release_spare_cqes(struct ipoib_channel *channel, unsigned int spare);
void ipoib_channel_release_cqes(struct ipoib_channel *channel, unsigned int cqes);
void ipoib_channel_cancel_wait(struct ipoib_channel *channel, struct ipoib_cqe_waiter *waiter);

#endif
