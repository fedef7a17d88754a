// SPDX-License-Identifier: GPL-2.0
/* An SRQ: its lifetime, its reserve, and how a QP leaves one without taking a buffer along. */
#include "srq.h"
#include "qp.h"

/* mlx5 loses the last-WQE event if an atomic allocation fails. */
#define IPOIB_LAST_WQE_TIMEOUT	HZ
/* mlx4 allocates memory to modify a QP, so moving one to the error state may fail. */
#define IPOIB_TO_ERR_TRIES	3
#define IPOIB_TO_ERR_PAUSE_MS	20

static void ipoib_srq_hca_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct ipoib_srq *srq = container_of(handler, struct ipoib_srq, events);

	if (event->event == IB_EVENT_DEVICE_FATAL)
		WRITE_ONCE(srq->hca_dead, true);
}

/* Completes @ring with the SRQ and its depth. The RX ring is left to be filled. */
int ipoib_srq_create(struct ipoib_srq *srq, struct ipoib_rxring_attr *ring)
{
	const struct ipoib_port *port = ring->cq->iface->port;
	struct ib_srq_init_attr attr = {
		.srq_type	= IB_SRQT_BASIC,
		.attr.max_wr	= srq->depth,
		.attr.max_sge	= ring->pages,
	};

	ring->ceiling = srq->depth;
	ring->srq = ib_create_srq(port->pd, &attr);
	if (IS_ERR(ring->srq))
		return PTR_ERR(ring->srq);
	srq->ibsrq = ring->srq;
	srq->hca_dead = false;
	ipoib_rxring_init(&srq->rxring, ring);
	INIT_IB_EVENT_HANDLER(&srq->events, port->ibdev, ipoib_srq_hca_event);
	ib_register_event_handler(&srq->events);
	return 0;
}

/* The SRQ has no users, and NAPI is not looking at its RX ring. */
void ipoib_srq_destroy(struct ipoib_srq *srq)
{
	if (!srq->ibsrq)
		return;
	ib_unregister_event_handler(&srq->events);
	ib_destroy_srq(srq->ibsrq);
	srq->ibsrq = NULL;
	ipoib_rxring_release(&srq->rxring);
}

/* Keeps @buffers in reserve for every @qps users, beyond the first few. */
void ipoib_srq_reserve(struct ipoib_srq *srq, unsigned int buffers, unsigned int qps)
{
	unsigned int users = max_t(int, atomic_read(&srq->users) - IPOIB_FEW_SENDERS, 0);

	if (srq->ibsrq)
		ipoib_rxring_set_reserve(&srq->rxring, min(users * buffers / qps, srq->depth));
}

void ipoib_srq_lower_floor(struct ipoib_srq *srq)
{
	ipoib_rxring_set_floor(&srq->rxring, min(srq->rxring.floor, IPOIB_RXRING_START));
}

/*
 * Stops @qp from taking buffers, and has it flush the one that it may hold. Returns false if
 * the SRQ may lose buffers instead. A dead HCA returns none, so there is nothing to wait for.
 */
bool ipoib_srq_detach(struct ipoib_srq *srq, struct ib_qp *qp, struct completion *last_wqe)
{
	int i;

	for (i = 0; i < IPOIB_TO_ERR_TRIES && !READ_ONCE(srq->hca_dead); i++) {
		if (!ipoib_qp_move(qp, IB_QPS_ERR, 0)) {
			wait_for_completion_timeout(last_wqe, IPOIB_LAST_WQE_TIMEOUT);
			return true;
		}
		msleep(IPOIB_TO_ERR_PAUSE_MS);
	}
	return false;
}
