/* SPDX-License-Identifier: GPL-2.0 */
/* What only netdev/ knows of an interface. */
#ifndef IPOIB_PRIV_H
#define IPOIB_PRIV_H

#include <linux/ethtool.h>

#include "announce.h"
#include "carrier.h"
#include "iface.h"
#include "link.h"
#include "port.h"
#include "rivals.h"

/**
 * struct ipoib_priv - an interface with its state towards the stack and the operator
 * @iface: what the other layers see
 * @parent: the port's own interface if this is a child, else NULL
 * @sized_for: the port whose provider the net_device has room for, or NULL
 * @from_sysfs: this child was made through sysfs, and can be deleted that way; under rtnl
 * @delete_pending: the port's rtnl work is about to delete this child; under rtnl
 * @channel_room: how many channels the net_device has queues for
 * @wanted_mtu: the operator's MTU, or 0 to follow the broadcast group; under rtnl, in mode.c
 * @link: the state machine of link.c
 * @carrier: why there is no carrier, in carrier.c
 * @announce: the addresses to probe for and to announce, in announce.c
 * @rivals: other hosts that may have one of those, in rivals.c
 * @sa_probe: a health check's question to the SA, in health.c
 * @debugfs: the interface's directory; under rtnl, in debugfs.c
 * @netdev_ops: the operations of an enhanced interface, in netdev.c
 * @ethtool_ops: its ethtool operations, in ethtool_provider.c
 * @node: the entry in the port's list of interfaces
 */
struct ipoib_priv {
	struct ipoib_iface iface;
	struct ipoib_iface *parent;
	const struct ipoib_port *sized_for;
	bool from_sysfs;
	bool delete_pending;
	unsigned int channel_room;
	unsigned int wanted_mtu;
	struct ipoib_link link;
	struct ipoib_carrier carrier;
	struct ipoib_announce announce;
	struct ipoib_rivals rivals;
	struct ipoib_sa_probe sa_probe;
	struct dentry *debugfs;
	struct net_device_ops netdev_ops;
	struct ethtool_ops ethtool_ops;
	struct list_head node;
};

static inline struct ipoib_priv *ipoib_priv(const struct ipoib_iface *iface)
{
	return container_of(iface, struct ipoib_priv, iface);
}

static inline struct ipoib_iface *ipoib_parent(const struct ipoib_iface *iface)
{
	return ipoib_priv(iface)->parent;
}

/* A parent is first in its port's list, and its children are the rest. A child has none. */
static inline struct ipoib_iface *ipoib_next_child(struct ipoib_iface *parent,
						   struct ipoib_iface *prev)
{
	struct ipoib_priv *priv = ipoib_priv(prev);

	if (ipoib_parent(parent) || list_is_last(&priv->node, &ipoib_port_priv(prev->port)->ifaces))
		return NULL;
	return &list_next_entry(priv, node)->iface;
}

/* The caller holds rtnl. */
#define ipoib_for_each_child(child, parent) \
	for (child = (parent); (child = ipoib_next_child(parent, child));)

#endif
