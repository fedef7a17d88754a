/* SPDX-License-Identifier: GPL-2.0 */
/* Multicast groups. Unless noted, these functions run under the worker mutex. */
#ifndef IPOIB_MCAST_H
#define IPOIB_MCAST_H

#include <rdma/ib_sa.h>

#include "dest.h"

struct seq_file;

/**
 * struct ipoib_broadcast - what is known of the broadcast group, which defines the link
 * @joined: the group has been joined since the link started, so @rec is valid
 * @rec: the group's record (RFC 4391 section 5)
 * @error: why the latest join failed, or 0
 * @failures: how many joins have failed, or were left out because they would have
 */
struct ipoib_broadcast {
	bool joined;
	struct ib_sa_mcmember_rec rec;
	int error;
	unsigned int failures;
};

int ipoib_mcast_create(struct ipoib_iface *iface);
void ipoib_mcast_destroy(struct ipoib_iface *iface);
int ipoib_mcast_start(struct ipoib_iface *iface);
void ipoib_mcast_stop(struct ipoib_iface *iface);
bool ipoib_mcast_is_stuck(const struct ipoib_iface *iface);
void ipoib_mcast_set_futile(struct ipoib_iface *iface, bool futile);
void ipoib_mcast_retry(struct ipoib_iface *iface);
const struct ipoib_broadcast *ipoib_mcast_broadcast(struct ipoib_iface *iface);
void ipoib_groups_show(struct ipoib_iface *iface, struct seq_file *file);

/* These may be called from any context but hard IRQ. */
void ipoib_mcast_schedule_sync(struct ipoib_iface *iface);
struct ipoib_dest *ipoib_group_create(struct ipoib_iface *iface, const struct ipoib_addr *key);
bool ipoib_mcast_has_no_listeners(struct ipoib_dest *dest);

/* This is for the data path. */
struct ipoib_ah *ipoib_mcast_all_routers_ah(struct ipoib_iface *iface, const struct sk_buff *skb);

#endif
