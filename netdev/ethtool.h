/* SPDX-License-Identifier: GPL-2.0 */
/* The ethtool operations. */
#ifndef IPOIB_ETHTOOL_H
#define IPOIB_ETHTOOL_H

#include <linux/ethtool.h>

struct ipoib_iface;

extern const struct ethtool_ops ipoib_ethtool_ops;

bool ipoib_ethtool_rings_are_valid(const struct ethtool_ringparam *ring,
				   struct netlink_ext_ack *extack);
void ipoib_ethtool_preset_provider(struct net_device *netdev);
void ipoib_ethtool_add_provider(struct ipoib_iface *iface);

#endif
