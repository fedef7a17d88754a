// SPDX-License-Identifier: GPL-2.0
/* The rings of a QP that was made through this module's verbs, as the transport sees them. */
#include "cq.h"
#include "qp.h"

static struct simfab_send *next_send(struct simfab_qp *qp)
{
	return qp->sq.next != qp->sq.head ? simfab_sq_at(&qp->sq, qp->sq.next) : NULL;
}

static void complete_send(struct simfab_qp *qp, enum ib_wc_status status)
{
	const struct simfab_send *send = simfab_sq_at(&qp->sq, qp->sq.next++);
	struct simfab_cqe cqe = {
		.wc.wr_id = send->wr_id,
		.wc.status = status,
		.wc.opcode = send->opcode == IB_WR_LSO ? IB_WC_LSO : IB_WC_SEND,
		.wc.byte_len = 0x5a5a,	/* undefined for a send */
		.sq_next = qp->sq.next,
		.is_send = true,
	};

	if (status != IB_WC_SUCCESS || qp->signal_all || (send->flags & IB_SEND_SIGNALED))
		simfab_cq_complete(qp, &cqe);
}

static const struct simfab_recv *take_recv(struct simfab_qp *qp, const struct simfab_packet *pkt)
{
	return simfab_rq_take(qp);
}

static void complete_recv(struct simfab_qp *qp, struct simfab_cqe *cqe,
			  const struct simfab_packet *pkt)
{
	simfab_cq_complete(qp, cqe);
}

static void raise(struct simfab_qp *qp, enum ib_event_type event)
{
	simfab_source_raise(&qp->source, event);
}

static void reset(struct simfab_qp *qp)
{
	simfab_source_cancel(&qp->source);
	if (simfab_is_mellanox(&qp->adapter->config)) {
		simfab_cq_purge(to_cq(qp->ibqp.send_cq), qp);
		simfab_cq_purge(to_cq(qp->ibqp.recv_cq), qp);
	} else {
		simfab_cq_disown(to_cq(qp->ibqp.send_cq), qp);
		simfab_cq_disown(to_cq(qp->ibqp.recv_cq), qp);
	}
	simfab_sq_reset(&qp->sq);
	simfab_rq_reset(&qp->own_rq);
}

const struct simfab_queue_ops simfab_verbs_queues = {
	.next_send = next_send,
	.complete_send = complete_send,
	.take_recv = take_recv,
	.complete_recv = complete_recv,
	.raise = raise,
	.reset = reset,
};
