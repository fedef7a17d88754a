/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_RQ_H
#define SIMFAB_RQ_H

#include "adapter.h"
#include "irq.h"
#include "memory.h"

struct simfab_recv {
	u64 wr_id;
	int num_sge;
	struct ib_sge sges[];
};

/**
 * struct simfab_rq - a QP's or a shared receive queue, under the fabric lock
 * @adapter: owner
 * @count: the counters of its kind
 * @ring: work requests; a power of two of them
 * @charge: the memory of @ring
 * @stride: size of each
 * @mask: turns an index into a position in @ring
 * @depth: granted work requests
 * @max_sge: granted scatter entries
 * @lkey: the L_Key of its PD
 * @head: index of the next request to post
 * @tail: index of the next request to fill
 * @occupied: requests posted whose completions have not been polled
 */
struct simfab_rq {
	struct simfab_adapter *adapter;
	u64 *count;
	void *ring;
	struct simfab_charge charge;
	u32 stride;
	u32 mask;
	u32 depth;
	u32 max_sge;
	u32 lkey;
	u32 head;
	u32 tail;
	u32 occupied;
};

/* @limit, under the fabric lock, is 0 unless the limit event is armed. */
struct simfab_srq {
	struct ib_srq ibsrq;
	struct simfab_rq rq;
	struct simfab_source source;
	u32 limit;
};

static inline struct simfab_srq *to_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct simfab_srq, ibsrq);
}

/* Where an adapter delivers QP and SRQ events. */
static inline int simfab_event_vector(const struct simfab_adapter *adapter)
{
	return adapter->config.model == SIMFAB_MLX4 ? 0 : SIMFAB_VECTOR_WORKQUEUE;
}

extern const struct ib_device_ops simfab_srq_ops;

int simfab_rq_create(struct simfab_rq *rq, struct ib_pd *pd, enum simfab_kind kind,
		     u32 depth, u32 max_sge, bool shared);
void simfab_rq_destroy(struct simfab_rq *rq);
void simfab_rq_reset(struct simfab_rq *rq);
u64 simfab_rq_retire(struct simfab_rq *rq);
const struct simfab_recv *simfab_rq_take(struct simfab_qp *qp);
void simfab_rq_hold(struct simfab_qp *qp, const struct simfab_recv *recv);
const struct simfab_recv *simfab_rq_let_go(struct simfab_qp *qp);

int simfab_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr);

#endif
