// SPDX-License-Identifier: GPL-2.0
/* Receive queues, shared and not. */
#include "dma.h"
#include "engine.h"
#include "qp.h"
#include "verbs.h"

int simfab_rq_create(struct simfab_rq *rq, struct ib_pd *pd, enum simfab_kind kind,
		     u32 depth, u32 max_sge, bool shared)
{
	size_t real;

	rq->adapter = to_adapter(pd->device);
	rq->count = rq->adapter->counters.kind[kind];
	rq->stride = sizeof(struct simfab_recv) + max_sge * sizeof(struct ib_sge);
	rq->mask = roundup_pow_of_two(max(depth, 1U)) - 1;
	rq->depth = depth;
	rq->max_sge = max_sge;
	rq->lkey = simfab_pd_lkey(pd);
	real = simfab_profile_rq_memory(&rq->adapter->config, depth, max_sge, shared);
	rq->ring = simfab_ring_alloc(&rq->charge, (rq->mask + 1) * rq->stride, real);
	return rq->ring ? 0 : -ENOMEM;
}

void simfab_rq_destroy(struct simfab_rq *rq)
{
	simfab_ring_free(&rq->charge, rq->ring);
}

/* Forget the posted buffers, with no completions. */
void simfab_rq_reset(struct simfab_rq *rq)
{
	simfab_assert_locked();
	rq->count[SIMFAB_RECV_POSTED] -= rq->head - rq->tail;
	rq->tail = rq->head;
	rq->occupied = 0;
}

static struct simfab_recv *recv_at(struct simfab_rq *rq, u32 index)
{
	return rq->ring + (index & rq->mask) * rq->stride;
}

/* Free the oldest slot without a completion, filled or not, and return its wr_id. */
u64 simfab_rq_retire(struct simfab_rq *rq)
{
	u32 index = rq->head - rq->occupied--;

	simfab_assert_locked();
	if (index == rq->tail) {
		rq->count[SIMFAB_RECV_POSTED]--;
		rq->tail++;
	}
	return recv_at(rq, index)->wr_id;
}

/* Consume the next buffer for @qp, if any. It is valid until the lock is dropped. */
const struct simfab_recv *simfab_rq_take(struct simfab_qp *qp)
{
	struct simfab_rq *rq = qp->rq;

	simfab_assert_locked();
	if (rq->head == rq->tail)
		return NULL;
	if (qp->ibqp.srq) {
		struct simfab_srq *srq = to_srq(qp->ibqp.srq);

		if (rq->head - rq->tail <= srq->limit) {
			srq->limit = 0;
			simfab_source_raise(&srq->source, IB_EVENT_SRQ_LIMIT_REACHED);
		}
	}
	rq->count[SIMFAB_RECV_POSTED]--;
	return recv_at(rq, rq->tail++);
}

/* Keep a buffer for the rest of a message. Meanwhile an SRQ may wrap over its place in the ring. */
void simfab_rq_hold(struct simfab_qp *qp, const struct simfab_recv *recv)
{
	simfab_assert_locked();
	memcpy(qp->held, recv, struct_size(recv, sges, recv->num_sge));
	qp->holding = true;
	qp->count[SIMFAB_RECV_HELD]++;
}

/* Return the buffer that @qp was holding, if any. */
const struct simfab_recv *simfab_rq_let_go(struct simfab_qp *qp)
{
	simfab_assert_locked();
	if (!qp->holding)
		return NULL;
	qp->holding = false;
	qp->count[SIMFAB_RECV_HELD]--;
	return qp->held;
}

static int post_one(struct simfab_rq *rq, const struct ib_recv_wr *wr)
{
	struct simfab_recv *recv = recv_at(rq, rq->head);
	int err;

	if (rq->adapter->fatal)
		return -EIO;
	if (rq->occupied == rq->depth) {
		simfab_violation(rq->adapter, SIMFAB_RQ_OVERFLOW,
				 "all %u receives are posted or unpolled", rq->depth);
		return -ENOMEM;
	}
	if ((u32)wr->num_sge > rq->max_sge) {
		simfab_violation(rq->adapter, SIMFAB_SGE_COUNT,
				 "receive with %d entries, of %u granted",
				 wr->num_sge, rq->max_sge);
		return -EINVAL;
	}
	err = simfab_sges_check(rq->adapter, wr->sg_list, wr->num_sge, rq->lkey, DMA_FROM_DEVICE);
	if (err)
		return err;
	if (rq->count != rq->adapter->counters.kind[SIMFAB_MGMT] &&
	    simfab_fails_locked(rq->adapter, SIMFAB_POST_RECV))
		return -EIO;

	recv->wr_id = wr->wr_id;
	recv->num_sge = wr->num_sge;
	if (wr->num_sge)
		memcpy(recv->sges, wr->sg_list, wr->num_sge * sizeof(*wr->sg_list));
	rq->head++;
	rq->occupied++;
	rq->count[SIMFAB_RECV_POSTS]++;
	rq->count[SIMFAB_RECV_POSTED]++;
	return 0;
}

static int post_chain(struct simfab_rq *rq, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr)
{
	rq->count[SIMFAB_RECV_POST_CALLS]++;
	for (; wr; wr = wr->next) {
		int err = post_one(rq, wr);

		if (err) {
			*bad_wr = wr;
			return err;
		}
	}
	return 0;
}

int simfab_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	unsigned long flags = simfab_lock();
	struct simfab_qp *qp = to_qp(ibqp);
	int err = -EINVAL;

	if (ibqp->srq || qp->state == IB_QPS_RESET) {
		simfab_violation(qp->adapter, SIMFAB_RECV_STATE, "receive on QP %#x, which %s",
				 ibqp->qp_num, ibqp->srq ? "has an SRQ" : "is in Reset");
		*bad_wr = wr;
	} else {
		err = post_chain(qp->rq, wr, bad_wr);
		if (qp->state == IB_QPS_ERR)
			simfab_engine_schedule(qp);
	}
	simfab_unlock(flags);
	return err;
}

static int post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	unsigned long flags = simfab_lock();
	int err = post_chain(&to_srq(ibsrq)->rq, wr, bad_wr);

	simfab_unlock(flags);
	return err;
}

static void deliver(struct simfab_source *source, unsigned int type)
{
	struct ib_srq *ibsrq = &container_of(source, struct simfab_srq, source)->ibsrq;
	struct ib_event event = { .device = ibsrq->device, .element.srq = ibsrq, .event = type };

	if (ibsrq->event_handler)
		ibsrq->event_handler(&event, ibsrq->srq_context);
}

static int create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct simfab_adapter *adapter = to_adapter(ibsrq->device);
	const struct simfab_config *config = &adapter->config;
	struct simfab_srq *srq = to_srq(ibsrq);
	struct ib_srq_attr *attr = &init->attr;
	unsigned long flags;
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (!attr->max_wr || attr->max_wr > config->srq_depth || attr->max_sge > config->srq_sge)
		return -EINVAL;
	if (simfab_fails(adapter, SIMFAB_CREATE_SRQ))
		return -ENOMEM;

	if (simfab_is_mellanox(config))
		attr->max_wr = roundup_pow_of_two(attr->max_wr + 1) - 1;
	err = simfab_rq_create(&srq->rq, ibsrq->pd, SIMFAB_RC, attr->max_wr, attr->max_sge, true);
	if (err)
		return err;
	simfab_source_open(&srq->source, simfab_event_vector(adapter), deliver);

	flags = simfab_lock();
	adapter->counters.live[SIMFAB_SRQS]++;
	simfab_unlock(flags);
	return 0;
}

static int destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct simfab_srq *srq = to_srq(ibsrq);
	unsigned long flags;

	simfab_source_close(&srq->source);
	flags = simfab_lock();
	simfab_rq_reset(&srq->rq);
	srq->rq.adapter->counters.live[SIMFAB_SRQS]--;
	simfab_unlock(flags);
	simfab_rq_destroy(&srq->rq);
	return 0;
}

static int modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr,
		      enum ib_srq_attr_mask mask, struct ib_udata *udata)
{
	struct simfab_srq *srq = to_srq(ibsrq);
	unsigned long flags;

	might_sleep();
	if (mask != IB_SRQ_LIMIT || attr->srq_limit > srq->rq.depth)
		return -EINVAL;
	flags = simfab_lock();
	srq->limit = attr->srq_limit;
	simfab_unlock(flags);
	return 0;
}

static int query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct simfab_srq *srq = to_srq(ibsrq);
	unsigned long flags;

	might_sleep();
	flags = simfab_lock();
	attr->max_wr = srq->rq.depth;
	attr->max_sge = srq->rq.max_sge;
	attr->srq_limit = srq->limit;
	simfab_unlock(flags);
	return 0;
}

const struct ib_device_ops simfab_srq_ops = {
	.create_srq = create_srq,
	.destroy_srq = destroy_srq,
	.modify_srq = modify_srq,
	.query_srq = query_srq,
	.post_srq_recv = post_srq_recv,
	INIT_RDMA_OBJ_SIZE(ib_srq, simfab_srq, ibsrq),
};
