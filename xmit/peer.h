/* SPDX-License-Identifier: GPL-2.0 */
/* Unicast peers. */
#ifndef IPOIB_PEER_H
#define IPOIB_PEER_H

#include "cm.h"

/**
 * struct ipoib_peer - one UD QP on one port
 * @dest: its entry in the table of destinations
 * @cm: its connections
 * @path: its path
 * @lock: guards what the stack has told us of it; taken with BHs off
 * @unanswered: its neighbour entry has failed, and none has been confirmed since
 * @ip: the IP address of the entry that changed last; IPv4 is IPv4-mapped
 */
struct ipoib_peer {
	struct ipoib_dest dest;
	struct ipoib_cm_peer cm;
	struct ipoib_path path;
	spinlock_t lock;	/* guards @unanswered and @ip */
	bool unanswered;
	struct in6_addr ip;
};

static inline struct ipoib_peer *ipoib_peer_of(struct ipoib_dest *dest)
{
	return container_of(dest, struct ipoib_peer, dest);
}

/* Tells whether we may use connections towards a link address with @flags. */
static inline bool ipoib_peer_may_connect(const struct ipoib_iface *iface, u8 flags)
{
	return READ_ONCE(iface->config.mode) == IPOIB_MODE_CONNECTED && flags & IPOIB_FLAG_RC;
}

/* A connection that carries less than a datagram is no gain. */
static inline bool ipoib_peer_rc_pays(const struct ipoib_iface *iface, const struct ipoib_rc *rc)
{
	return rc->mtu >= READ_ONCE(iface->link.mtu);
}

struct ipoib_dest *ipoib_peer_create(struct ipoib_iface *iface, const struct ipoib_addr *key);

#endif
