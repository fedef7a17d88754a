/* SPDX-License-Identifier: GPL-2.0 */
/* Which interface an incoming RDMA connection is for. */
#ifndef IPOIB_LOOKUP_H
#define IPOIB_LOOKUP_H

#include "port.h"

struct net_device *ipoib_lookup(struct ipoib_port_priv *port, u16 pkey, const union ib_gid *gid,
				const struct sockaddr *addr);

#endif
