// SPDX-License-Identifier: GPL-2.0
/* Taking a receive WQE for the transport, and completing it. */
#include "../fabric/cq.h"
#include "../fabric/engine.h"
#include "connectx.h"

#define CX_CQE_GRH	BIT(28)
#define CX_END_OF_LIST	cpu_to_be32(0x100)	/* as an L_Key */

/* A datagram is completed before the next is taken, so one record of its steering will do. */
static struct {
	struct cx_rq *rq;
	struct mlx5_cqe64 cqe;
} cx_steered;

static bool cx_is_underlay(const struct cx_qp *qp)
{
	return qp->sender.ulp == CX_ULP_ENHANCED;
}

static struct cx_ring *cx_recv_ring(struct cx_qp *qp)
{
	if (cx_is_underlay(qp))
		return cx_steered.rq ? &cx_steered.rq->ring : NULL;
	return qp->srq ? &qp->srq->ring : &qp->rq;
}

/* An SRQ is a linked list. Returns the index of its first WQE. */
static u16 cx_srq_pop(struct cx_rq *srq)
{
	const struct mlx5_wqe_srq_next_seg *link = cx_ring_entry(&srq->ring, srq->head);
	u16 index = srq->head;

	srq->head = be16_to_cpu(link->next_wqe_index);
	if (cx_ring_waiting(&srq->ring) <= srq->limit) {
		srq->limit = 0;
		cx_queue_event(&srq->obj, MLX5_EVENT_TYPE_SRQ_RQ_LIMIT);
	}
	return index;
}

/* The wr_id of the result is the index of its WQE. */
const struct simfab_recv *cx_take_recv(struct simfab_qp *transport,
				       const struct simfab_packet *pkt)
{
	const struct mlx5_wqe_data_seg *seg, *end;
	struct cx_qp *qp = cx_qp_of(transport);
	static u64 room[CX_RECV_WORDS];
	struct simfab_recv *recv = (void *)room;
	struct cx_ring *ring;

	if (cx_is_underlay(qp)) {
		memset(&cx_steered.cqe, 0, sizeof(cx_steered.cqe));
		cx_steered.rq = pkt ? cx_steer(qp, pkt, &cx_steered.cqe) : NULL;
	} else if (!pkt && list_empty(&qp->flushing)) {
		list_add(&qp->flushing, &qp->obj.hca->flushing);
	}
	ring = cx_recv_ring(qp);
	if (!ring || !cx_ring_waiting(ring))
		return NULL;

	recv->wr_id = qp->srq ? cx_srq_pop(qp->srq) : ring->consumed;
	ring->consumed++;
	seg = cx_ring_entry(ring, recv->wr_id);
	end = seg + min_t(u32, BIT(ring->log_stride) / sizeof(*seg), CX_MAX_SCATTER);
	recv->num_sge = 0;
	/* In an SRQ, the link takes the place of the first segment. */
	for (seg += !!qp->srq; pkt && seg < end && seg->lkey != CX_END_OF_LIST; seg++)
		recv->sges[recv->num_sge++] = cx_segment(ring, seg, true);
	return recv;
}

/* The sum of all that follows the IPoIB header. */
static __be16 cx_csum_complete(const struct simfab_packet *pkt)
{
	u32 skip = min_t(u32, pkt->len, sizeof(struct simfab_ipoib_header));

	return (__force __be16)~csum_fold(csum_partial(pkt->data + skip, pkt->len - skip, 0));
}

void cx_complete_recv(struct simfab_qp *transport, struct simfab_cqe *done,
		      const struct simfab_packet *pkt)
{
	struct cx_qp *qp = cx_qp_of(transport);
	struct cx_ring *ring = cx_recv_ring(qp);
	struct cx_cq *cq = cx_is_underlay(qp) ? ring->cq : qp->rq.cq;
	const struct ib_wc *wc = &done->wc;
	struct mlx5_cqe64 cqe = {};

	if (cx_is_underlay(qp))
		cqe = cx_steered.cqe;
	cqe.sop_drop_qpn = cpu_to_be32(qp->obj.id);
	cqe.wqe_counter = cpu_to_be16(wc->wr_id);
	cqe.srqn = cpu_to_be32(qp->srq ? qp->srq->obj.id : 0);
	if (wc->status != IB_WC_SUCCESS) {
		cx_cq_post_error(cq, transport, &cqe, MLX5_CQE_RESP_ERR, wc->status);
		return;
	}

	ring->bytes += pkt->len;
	cqe.byte_cnt = cpu_to_be32(wc->byte_len);
	cqe.flags_rqpn = cpu_to_be32((wc->wc_flags & IB_WC_GRH ? CX_CQE_GRH : 0) | wc->sl << 24 |
				     wc->src_qp);
	cqe.slid = cpu_to_be16(wc->slid);
	cqe.immediate = pkt->has_imm ? pkt->imm : cpu_to_be32(pkt->pkey);
	if (cx_is_underlay(qp))
		cqe.check_sum = cx_csum_complete(pkt);
	if (wc->wc_flags & IB_WC_IP_CSUM_OK)
		cqe.hds_ip_ext = CQE_L2_OK | CQE_L3_OK | CQE_L4_OK;
	cx_cq_post(cq, transport, &cqe, pkt->has_imm ? MLX5_CQE_RESP_SEND_IMM : MLX5_CQE_RESP_SEND,
		   pkt->solicited);
}

/* Receives have no doorbell, so those of a QP in the Error state are looked for. */
bool cx_flush_poll(struct cx_hca *hca)
{
	bool busy = false;
	struct cx_qp *qp;

	list_for_each_entry(qp, &hca->flushing, flushing) {
		if (cx_ring_waiting(&qp->rq) && list_empty(&qp->sender.qp.ready)) {
			simfab_engine_schedule(&qp->sender.qp);
			busy = true;
		}
	}
	return busy;
}
