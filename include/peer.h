/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_PEER_H
#define IPOIB_PEER_H

#include "cm.h"

/* A unicast destination: one UD QP on one port. */
struct ipoib_peer {
	struct ipoib_dest dest;
	struct ipoib_cm_peer cm;
	struct ipoib_path path;
};

static inline struct ipoib_peer *ipoib_peer_of(struct ipoib_dest *dest)
{
	return container_of(dest, struct ipoib_peer, dest);
}

struct ipoib_dest *ipoib_peer_create(struct ipoib_iface *iface, const struct ipoib_addr *key);
struct ipoib_cm_peer *ipoib_peer_for_request(struct ipoib_iface *iface,
					     const struct ipoib_addr *key);
void ipoib_peer_request_refresh(struct ipoib_iface *iface, const struct ipoib_addr *key);
void ipoib_peer_remove_all(struct ipoib_iface *iface);

void ipoib_peers_init(struct ipoib_iface *iface);
void ipoib_peers_destroy(struct ipoib_iface *iface);

#endif
