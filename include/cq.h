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
 * struct ipoib_cq - a completion queue and the NAPI context that polls it
 * @napi: registered for the life of the interface; guards the fields below @ibcq
 * @ibcq: set and cleared while the channel is stopped
 * @queue: the number of its queues in the counters and, for sending, in the stack
 * @batch_done: called after each batch of completions
 * @refill: receive queue with buffers to repost when this batch ends
 * @round_polled: completions handled in the current lap
 * @rounds: times the CQ was seen empty, or a whole CQ's worth was handled
 * @round_wait: woken when @rounds grows
 * @wc: the batch
 */
struct ipoib_cq {
	struct napi_struct napi;
	struct ib_cq *ibcq;
	unsigned int queue;
	void (*batch_done)(struct ipoib_cq *cq);
	struct ipoib_rxring *refill;
	unsigned int round_polled;
	unsigned int rounds;
	wait_queue_head_t round_wait;
	struct ib_wc wc[IPOIB_POLL_BATCH];
};

void ipoib_cq_init(struct ipoib_cq *cq, struct net_device *netdev,
		   unsigned int queue, void (*batch_done)(struct ipoib_cq *cq));
int ipoib_cq_moderate(struct ipoib_cq *cq, struct ipoib_moderation moderation);
int ipoib_cq_create(struct ipoib_cq *cq, unsigned int entries);
void ipoib_cq_destroy(struct ipoib_cq *cq);
void ipoib_cq_start(struct ipoib_cq *cq);
void ipoib_cq_stop(struct ipoib_cq *cq);
void ipoib_cq_discard(struct ipoib_cq *cq);
void ipoib_cq_destroy_live_qp(struct ipoib_cq *cq, struct ib_qp *qp);
void ipoib_cq_schedule(struct ipoib_cq *cq);
void ipoib_cq_sync(struct ipoib_cq *cq);

#endif
