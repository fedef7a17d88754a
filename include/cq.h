/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_CQ_H
#define IPOIB_CQ_H

#include <linux/netdevice.h>
#include <rdma/ib_verbs.h>

#define IPOIB_POLL_BATCH 16

/* An interrupt waits for this many completions or microseconds. Zeros turn that off. */
struct ipoib_moderation {
	u16 frames;
	u16 usecs;
};

/**
 * struct ipoib_channel - a completion queue and the NAPI context that polls it
 * @napi: registered for the life of the interface; guards the fields below @cq
 * @cq: set and cleared while the channel is stopped
 * @queue: the number of its queues in the counters and, for sending, in the stack
 * @batch_done: called after each batch of completions
 * @refill: receive queue with buffers to repost when this batch ends
 * @lap_polled: completions handled in the current lap
 * @laps: times the CQ was seen empty, or a whole CQ's worth was handled
 * @lap_wait: woken when @laps grows
 * @wc: the batch
 */
struct ipoib_channel {
	struct napi_struct napi;
	struct ib_cq *cq;
	unsigned int queue;
	void (*batch_done)(struct ipoib_channel *channel);
	struct ipoib_rxq *refill;
	unsigned int lap_polled;
	unsigned int laps;
	wait_queue_head_t lap_wait;
	struct ib_wc wc[IPOIB_POLL_BATCH];
};

void ipoib_channel_init(struct ipoib_channel *channel, struct net_device *netdev,
			unsigned int queue, void (*batch_done)(struct ipoib_channel *channel));
int ipoib_channel_moderate(struct ipoib_channel *channel, struct ipoib_moderation moderation);
int ipoib_channel_create_cq(struct ipoib_channel *channel, unsigned int entries);
void ipoib_channel_destroy_cq(struct ipoib_channel *channel);
void ipoib_channel_start(struct ipoib_channel *channel);
void ipoib_channel_stop(struct ipoib_channel *channel);
void ipoib_channel_discard(struct ipoib_channel *channel);
void ipoib_channel_destroy_live_qp(struct ipoib_channel *channel, struct ib_qp *qp);
void ipoib_channel_kick(struct ipoib_channel *channel);
void ipoib_channel_sync(struct ipoib_channel *channel);

#endif
