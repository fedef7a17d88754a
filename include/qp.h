/* SPDX-License-Identifier: GPL-2.0 */
/* A helper for both kinds of QP. */
#ifndef IPOIB_QP_H
#define IPOIB_QP_H

#include <rdma/ib_verbs.h>

/* Moves @qp to @state. Any other attribute that @mask names is set to 0. */
static inline int ipoib_qp_move(struct ib_qp *qp, enum ib_qp_state state, int mask)
{
	struct ib_qp_attr attr = { .qp_state = state };

	return ib_modify_qp(qp, &attr, IB_QP_STATE | mask);
}

#endif
