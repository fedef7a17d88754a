/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_CHANNEL_H
#define IPOIB_CHANNEL_H

#include "cq.h"
#include "worker.h"
#include "rxring.h"

/* Send credits change hands in lots, so that few packets touch the lane's lock. */
#define IPOIB_CREDIT_LOT 8U

/**
 * struct ipoib_lane - what the connections on one completion queue share
 * @iface: owner
 * @spoiled: it takes no new connection until it has been made afresh
 * @users: connections, dying ones included; raised under the control mutex
 * @senders: live connections that we send on; under the control mutex
 * @receivers: those that we receive on; under the control mutex
 * @one_way: those of the latter that we do not send on; under the control mutex
 * @rq_room: without an SRQ, how many more receive queues the CQ has room for
 * @idle: frees the CQ and the SRQ once there are no users
 * @rxq: the SRQ, if the adapter has one; under the control mutex until filled
 * @lock: guards @credits, @waiters and each waiter's node
 * @credits: CQ entries that no connection has claimed for its sends
 * @waiters: connections with packets and no credits
 * @channel: its CQ is NULL until the first connection
 */
struct ipoib_lane {
	struct ipoib_iface *iface;
	atomic_t spoiled;
	atomic_t users;
	unsigned int senders;
	unsigned int receivers;
	unsigned int one_way;
	atomic_t rq_room;
	struct ipoib_task idle;
	struct ipoib_rxq rxq;
	spinlock_t lock;	/* see above */
	unsigned int credits;
	struct list_head waiters;
	struct ipoib_channel channel;
};

/* A connection's place in the line for credits. */
struct ipoib_waiter {
	struct list_head node;
	void (*serve)(struct ipoib_waiter *waiter);
};

void ipoib_lane_init(struct ipoib_lane *lane, struct ipoib_iface *iface, unsigned int queue);
void ipoib_lane_destroy(struct ipoib_lane *lane);
void ipoib_lane_spoil(struct ipoib_lane *lane);
int ipoib_lane_get(struct ipoib_lane *lane);
void ipoib_lane_put(struct ipoib_lane *lane);
void ipoib_lane_count(struct ipoib_lane *lane, bool sends, bool receives, int change);
void ipoib_lane_shrink(struct ipoib_lane *lane);
unsigned int ipoib_lane_rq_depth(const struct ipoib_lane *lane);

bool ipoib_lane_borrow(struct ipoib_lane *lane, struct ipoib_waiter *starving);
unsigned int ipoib_lane_repay(struct ipoib_lane *lane, unsigned int credits);
void ipoib_lane_withdraw(struct ipoib_lane *lane, struct ipoib_waiter *waiter);
void ipoib_lane_settle(struct ipoib_lane *lane, unsigned int credits);

#endif
