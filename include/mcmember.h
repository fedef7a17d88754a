/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the SA about multicast groups. Each schedules a task when it has a result. */
#ifndef IPOIB_MCMEMBER_H
#define IPOIB_MCMEMBER_H

#include <rdma/ib_sa.h>

#include "iface.h"

/* The bits of an MCMemberRecord's JoinState. */
enum ipoib_join_state {
	IPOIB_JOIN_FULL		= BIT(FULLMEMBER_JOIN),
	IPOIB_JOIN_SEND_ONLY	= BIT(SENDONLY_NONMEBER_JOIN),	/* creates no group */
	IPOIB_JOIN_SEND_FULL	= BIT(SENDONLY_FULLMEMBER_JOIN),	/* creates and keeps it */
};

struct ipoib_mcmember;

struct ib_mad_agent *ipoib_mcmember_create_agent(struct ib_device *ibdev, u32 port_num);

struct ipoib_mcmember *ipoib_mcmember_join(struct ipoib_task *task, const u8 *mgid,
					   enum ipoib_join_state state,
					   const struct ib_sa_mcmember_rec *broadcast);
struct ipoib_mcmember *ipoib_mcmember_renew(struct ipoib_task *task, const u8 *mgid,
					    enum ipoib_join_state state);
struct ipoib_mcmember *ipoib_mcmember_read_group(struct ipoib_task *task, const u8 *mgid);
struct ipoib_mcmember *ipoib_mcmember_ping(struct ipoib_task *task);
int ipoib_mcmember_result(struct ipoib_mcmember *request, struct ib_sa_mcmember_rec *rec);
void ipoib_mcmember_destroy(struct ipoib_mcmember *request);

#endif
