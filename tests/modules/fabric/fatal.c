// SPDX-License-Identifier: GPL-2.0
/*
 * The internal-error state of mlx4 and mlx5, which only removal ends.
 *
 * The hardware does nothing more, and the real drivers no longer read its CQs. They
 * make up a flush for each request that no polled completion has retired, except on
 * an SRQ. See sw_comp() in mlx5's cq.c, and mlx4_ib_qp_sw_comp().
 */
#include "engine.h"
#include "fatal.h"
#include "frontend.h"
#include "qp.h"

void simfab_fatal_enter(struct simfab_adapter *adapter)
{
	struct ib_event event = {
		.device = &adapter->ibdev,
		.element.port_num = adapter->config.model == SIMFAB_MLX5 ? 1 : 0,
		.event = IB_EVENT_DEVICE_FATAL,
	};
	struct simfab_qp *qp;
	int bucket;

	simfab_assert_locked();
	if (adapter->fatal)
		return;
	WRITE_ONCE(adapter->fatal, true);
	if (adapter->frontend) {
		adapter->frontend->crash(adapter);
		return;
	}
	hash_for_each(adapter->qps, bucket, qp, node) {
		simfab_cq_abandon(to_cq(qp->ibqp.send_cq), qp->sq.tail != qp->sq.head);
		simfab_cq_abandon(to_cq(qp->ibqp.recv_cq), qp->own_rq.occupied);
	}
	simfab_engine_kick();
	if (adapter->registered)
		ib_dispatch_event(&event);
}

static struct ib_wc flushed(struct simfab_qp *qp, u64 wr_id, bool is_send)
{
	struct simfab_cqe cqe = {
		.wc = { .wr_id = wr_id, .status = IB_WC_WR_FLUSH_ERR, .qp = &qp->ibqp },
		.is_send = is_send,
	};

	simfab_cqe_poison(&cqe);
	return cqe.wc;
}

/*
 * mlx5 makes up the right number of flushes, but starts after the last send that
 * succeeded. So it repeats those that have failed since, and leaves out as many.
 */
static struct ib_wc flush_send(struct simfab_qp *qp)
{
	struct simfab_sq *sq = &qp->sq;
	u32 index = qp->adapter->config.model == SIMFAB_MLX5 ? sq->last_poll++ : sq->tail;

	qp->count[SIMFAB_MISNAMED_FLUSHES] += index != sq->tail;
	simfab_sq_retire(sq, sq->tail + 1);
	return flushed(qp, simfab_sq_at(sq, index)->wr_id, true);
}

int simfab_fatal_poll(struct simfab_cq *cq, int budget, struct ib_wc *wc)
{
	struct simfab_adapter *adapter = to_adapter(cq->ibcq.device);
	int bucket, polled = 0;
	struct simfab_qp *qp;

	simfab_assert_locked();
	hash_for_each(adapter->qps, bucket, qp, node)
		while (qp->ibqp.send_cq == &cq->ibcq && qp->sq.tail != qp->sq.head &&
		       polled < budget)
			wc[polled++] = flush_send(qp);
	hash_for_each(adapter->qps, bucket, qp, node)
		while (qp->ibqp.recv_cq == &cq->ibcq && qp->own_rq.occupied && polled < budget)
			wc[polled++] = flushed(qp, simfab_rq_retire(&qp->own_rq), false);
	return polled;
}
