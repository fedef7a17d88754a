/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_MCMEMBER_H
#define IPOIB_MCMEMBER_H

#include <rdma/ib_sa.h>

struct ipoib_mcmember_query;
struct ipoib_port;
struct ipoib_task;

struct ib_mad_agent *ipoib_mcmember_create_agent(struct ipoib_port *port);

struct ipoib_mcmember_query *ipoib_mcmember_read_group(struct ipoib_task *task, const u8 *mgid);
struct ipoib_mcmember_query *ipoib_mcmember_renew(struct ipoib_task *task, const u8 *mgid,
						  u8 join_state);
void ipoib_mcmember_destroy(struct ipoib_mcmember_query *query);
int ipoib_mcmember_result(struct ipoib_mcmember_query *query, struct ib_sa_mcmember_rec *rec);

#endif
