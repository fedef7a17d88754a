/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_CQ_H
#define SIMFAB_CQ_H

#include <linux/hrtimer.h>

#include "adapter.h"
#include "irq.h"
#include "memory.h"

/**
 * struct simfab_cqe - a completion
 * @wc: what the consumer gets
 * @sq_next: for a send, the index that follows its work request
 * @is_send: it comes from a send queue
 * @solicited: the sender asked for an event
 * @stale: its QP has been reset since
 */
struct simfab_cqe {
	struct ib_wc wc;
	u32 sq_next;
	bool is_send;
	bool solicited;
	bool stale;
};

/**
 * struct simfab_cq - a completion queue, under the fabric lock
 * @ibcq: the core's object
 * @source: its events
 * @vector: its completion vector
 * @ring: entries; a power of two of them
 * @charge: the memory of @ring
 * @mask: turns an index into a position in @ring
 * @head: index of the next entry to write
 * @tail: index of the next entry to poll
 * @armed: IB_CQ_NEXT_COMP, IB_CQ_SOLICITED or 0
 * @overrun: it has overflowed, which is fatal
 * @awaited: the engine has waited for its consumer since it was last near empty
 * @max_count: moderation: completions that end the delay, or 0 for no limit
 * @period: moderation: microseconds for which an interrupt is delayed
 * @delayed: completions whose interrupt is being delayed
 * @cause: the counters of the QP that wrote the first of those
 * @timer: ends the delay
 */
struct simfab_cq {
	struct ib_cq ibcq;
	struct simfab_source source;
	u32 vector;
	struct simfab_cqe *ring;
	struct simfab_charge charge;
	u32 mask;
	u32 head;
	u32 tail;
	unsigned int armed;
	bool overrun;
	bool awaited;
	u16 max_count;
	u16 period;
	u32 delayed;
	u64 *cause;
	struct hrtimer timer;
};

static inline struct simfab_cq *to_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct simfab_cq, ibcq);
}

extern const struct ib_device_ops simfab_cq_ops;

void simfab_cqe_poison(struct simfab_cqe *cqe);
void simfab_cq_abandon(struct simfab_cq *cq, bool notify);
void simfab_cq_complete(struct simfab_qp *qp, struct simfab_cqe *cqe);
void simfab_cq_purge(struct simfab_cq *cq, struct simfab_qp *qp);
void simfab_cq_disown(struct simfab_cq *cq, struct simfab_qp *qp);

#endif
