/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_NETDEV_H
#define IPOIB_NETDEV_H

#include "port.h"

bool ipoib_netdev_is_ours(const struct net_device *netdev);
struct net_device *ipoib_netdev_alloc(const char *name, unsigned char assign_type,
				      unsigned int channels);
int ipoib_netdev_bind(struct net_device *netdev, struct ipoib_port *port);
int ipoib_netdev_create(struct ipoib_port *port);

#endif
