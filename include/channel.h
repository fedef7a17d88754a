/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_CHANNEL_H
#define IPOIB_CHANNEL_H

#include "cq.h"
#include "worker.h"
#include "rxring.h"

/* Send credits change hands in lots, so that few packets touch the lane's lock. */
#define IPOIB_CQE_BATCH 8U

/**
 * struct ipoib_channel - what the connections on one completion queue share
 * @iface: owner
 * @srq_broken: it takes no new connection until it has been made afresh
 * @users: connections, dying ones included; raised under the control mutex
 * @senders: live connections that we send on; under the control mutex
 * @receivers: those that we receive on; under the control mutex
 * @one_way: those of the latter that we do not send on; under the control mutex
 * @rq_room: without an SRQ, how many more receive queues the CQ has room for
 * @idle: frees the CQ and the SRQ once there are no users
 * @rxring: the SRQ, if the adapter has one; under the control mutex until filled
 * @lock: guards @cqe_quota, @waiters and each waiter's node
 * @cqe_quota: CQ entries that no connection has claimed for its sends
 * @waiters: connections with packets and no credits
 * @cq: its CQ is NULL until the first connection
 */
struct ipoib_channel {
	struct ipoib_iface *iface;
	atomic_t srq_broken;
	atomic_t users;
	unsigned int senders;
	unsigned int receivers;
	unsigned int one_way;
	atomic_t rq_room;
	struct ipoib_task idle;
	struct ipoib_rxring rxring;
	spinlock_t lock;	/* see above */
	unsigned int cqe_quota;
	struct list_head waiters;
	struct ipoib_cq cq;
};

/* A connection's place in the line for credits. */
struct ipoib_cqe_waiter {
	struct list_head node;
	void (*grant)(struct ipoib_cqe_waiter *waiter);
};

void ipoib_channel_init(struct ipoib_channel *channel, struct ipoib_iface *iface, unsigned int queue);
void ipoib_channel_destroy(struct ipoib_channel *channel);
void ipoib_channel_srq_broken(struct ipoib_channel *channel);
int ipoib_channel_get(struct ipoib_channel *channel);
void ipoib_channel_put(struct ipoib_channel *channel);
void ipoib_channel_count(struct ipoib_channel *channel, bool sends, bool receives, int change);
void ipoib_channel_close_unused(struct ipoib_channel *channel);
unsigned int ipoib_channel_rq_depth(const struct ipoib_channel *channel);

bool ipoib_channel_reserve_cqes(struct ipoib_channel *channel, struct ipoib_cqe_waiter *waiter);
unsigned int ipoib_channel_release_spare_cqes(struct ipoib_channel *channel, unsigned int cqe_quota);
void ipoib_channel_cancel_wait(struct ipoib_channel *channel, struct ipoib_cqe_waiter *waiter);
void ipoib_channel_release_cqes(struct ipoib_channel *channel, unsigned int cqe_quota);

#endif
