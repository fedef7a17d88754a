/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_MCAST_H
#define IPOIB_MCAST_H

#include "attach.h"
#include "join.h"

struct ipoib_group;

/**
 * struct ipoib_mcast - an interface's multicast state, under the control mutex
 * @broadcast: the broadcast group, while the link is started
 * @bcast_joined: it has been joined since then, so @link is valid
 * @link: its record, which defines the link (RFC 4391 section 5)
 * @error: why the latest join of it failed, or 0
 * @failures: counts those
 * @scan: counts readings of the stack's address list
 * @sync: reads that list
 * @listeners: limits the joins of groups that we listen to, other than @broadcast
 * @senders: the same for the rest, so that a flood of those delays no listener
 * @attachments: of the UD QP
 */
struct ipoib_mcast {
	struct ipoib_group *broadcast;
	bool bcast_joined;
	struct ib_sa_mcmember_rec bcast_rec;
	int error;
	unsigned int failures;
	unsigned int scan;
	struct ipoib_task sync;
	struct ipoib_limiter listeners;
	struct ipoib_limiter senders;
	struct ipoib_attachments attachments;
};

void ipoib_mcast_init(struct ipoib_iface *iface);
void ipoib_mcast_destroy(struct ipoib_iface *iface);
int ipoib_mcast_start(struct ipoib_iface *iface);
void ipoib_mcast_stop(struct ipoib_iface *iface);
void ipoib_mcast_retry(struct ipoib_iface *iface);
void ipoib_mcast_set_umcast(struct ipoib_iface *iface, bool on);
struct ipoib_ah *ipoib_mcast_all_routers_ah(struct ipoib_iface *iface, const struct sk_buff *skb);

#endif
