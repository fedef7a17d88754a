/* SPDX-License-Identifier: GPL-2.0 */
/* An SRQ and its buffers. */
#ifndef IPOIB_SRQ_H
#define IPOIB_SRQ_H

#include "rxring.h"

/* The floor of an RX ring covers messages in progress from eight peers, and a handshake's QP. */
#define IPOIB_FEW_SENDERS (IPOIB_RXRING_START / 2 + 1)

/**
 * struct ipoib_srq - a shared receive queue; written under the worker mutex unless noted
 * @ibsrq: the SRQ itself, or NULL while there is none
 * @depth: how many buffers @ibsrq can hold; set before it is created
 * @users: how many QPs are attached, dying ones included; lowered by deferred free
 * @hca_dead: the HCA has had a fatal error and raises no more events; set by @events
 * @events: listens for that error while @ibsrq exists
 * @rxring: the buffers; under the worker mutex until it is filled
 */
struct ipoib_srq {
	struct ib_srq *ibsrq;
	unsigned int depth;
	atomic_t users;
	bool hca_dead;
	struct ib_event_handler events;
	struct ipoib_rxring rxring;
};

int ipoib_srq_create(struct ipoib_srq *srq, struct ipoib_rxring_attr *ring);
void ipoib_srq_destroy(struct ipoib_srq *srq);
void ipoib_srq_reserve(struct ipoib_srq *srq, unsigned int buffers, unsigned int qps);
void ipoib_srq_lower_floor(struct ipoib_srq *srq);
bool ipoib_srq_detach(struct ipoib_srq *srq, struct ib_qp *qp, struct completion *last_wqe);

#endif
