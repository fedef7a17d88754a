/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for both kinds of QP. */
#ifndef IPOIB_QP_H
#define IPOIB_QP_H

#include <rdma/ib_verbs.h>

/* mlx4 adds this many requests to a send queue before it rounds up to a power of two. */
#define IPOIB_SQ_SPARE 5

/* Returns how many sends to ask for, so that mlx4 does not double a send queue of @size. */
static inline unsigned int ipoib_sq_depth(unsigned int size)
{
	return size < 32 ? size : size - IPOIB_SQ_SPARE;
}

/* Moves @qp to @state. Any other attribute that @mask names is set to 0. */
static inline int ipoib_qp_move(struct ib_qp *qp, enum ib_qp_state state, int mask)
{
	struct ib_qp_attr attr = { .qp_state = state };

	return ib_modify_qp(qp, &attr, IB_QP_STATE | mask);
}

#endif
