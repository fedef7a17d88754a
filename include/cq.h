/* SPDX-License-Identifier: GPL-2.0 */
/* A completion queue polled from NAPI. */
#ifndef IPOIB_CQ_H
#define IPOIB_CQ_H

#include "iface.h"

#define IPOIB_POLL_BATCH 16

/**
 * struct ipoib_cq - a completion queue and the NAPI context that polls it
 * @napi: the NAPI context, which owns the fields from @refill on
 * @iface: the interface that the CQ belongs to
 * @ibcq: the CQ itself, which is created and destroyed while NAPI is stopped
 * @queue: the number under which the CQ's packets are counted
 * @batch_done: called after each batch of completions
 * @refill: the RX ring that has buffers to repost when the current batch ends
 * @round_polled: how many completions the current round has handled
 * @rounds: counts poll rounds. A round ends when the CQ is empty, or when as many
 *	completions as the CQ can hold have been handled.
 * @round_wait: woken when @rounds grows
 * @wc: the current batch
 */
struct ipoib_cq {
	struct napi_struct napi;
	struct ipoib_iface *iface;
	struct ib_cq *ibcq;
	unsigned int queue;
	void (*batch_done)(struct ipoib_cq *cq);
	struct ipoib_rxring *refill;
	unsigned int round_polled;
	unsigned int rounds;
	wait_queue_head_t round_wait;
	struct ib_wc wc[IPOIB_POLL_BATCH];
};

void ipoib_cq_init(struct ipoib_cq *cq, struct ipoib_iface *iface, unsigned int queue,
		   void (*batch_done)(struct ipoib_cq *cq));
void ipoib_cq_uninit(struct ipoib_cq *cq);
unsigned int ipoib_cq_next_vectors(const struct ib_device *ibdev, unsigned int count);
int ipoib_cq_create(struct ipoib_cq *cq, unsigned int entries);
void ipoib_cq_destroy(struct ipoib_cq *cq);
int ipoib_cq_moderate(struct ipoib_cq *cq, struct ipoib_moderation moderation);
void ipoib_cq_start(struct ipoib_cq *cq);
void ipoib_cq_stop(struct ipoib_cq *cq);
void ipoib_cq_discard(struct ipoib_cq *cq);
void ipoib_cq_destroy_live_qp(struct ipoib_cq *cq, struct ib_qp *qp);
void ipoib_cq_schedule(struct ipoib_cq *cq);
void ipoib_cq_sync(struct ipoib_cq *cq);

#endif
