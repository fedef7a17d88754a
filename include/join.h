/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_JOIN_H
#define IPOIB_JOIN_H

#include <rdma/ib_sa.h>

#include "dest.h"

/* Bits of an MCMemberRecord's JoinState. */
enum ipoib_join_state {
	IPOIB_JOIN_FULL		= BIT(FULLMEMBER_JOIN),
	IPOIB_JOIN_SEND_ONLY	= BIT(SENDONLY_NONMEBER_JOIN),	/* creates no group */
};

struct ipoib_join;

struct ipoib_join *ipoib_join_create(struct ipoib_dest *group, enum ipoib_join_state state,
				     const struct ib_sa_mcmember_rec *broadcast);
void ipoib_join_destroy(struct ipoib_join *join);
int ipoib_join_result(struct ipoib_join *join, struct ib_sa_mcmember_rec *rec);

#endif
