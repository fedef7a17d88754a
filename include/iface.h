/* SPDX-License-Identifier: GPL-2.0 */
/* The interface: one member for each part of the driver. */
#ifndef IPOIB_IFACE_H
#define IPOIB_IFACE_H

#include <linux/netdevice.h>

#include "announce.h"
#include "carrier.h"
#include "cm.h"
#include "log.h"
#include "link.h"
#include "mcast.h"
#include "pmtu.h"
#include "params.h"
#include "port.h"
#include "skb.h"
#include "stats.h"
#include "xmit.h"
#include "ud.h"

/**
 * struct ipoib_iface - one IPoIB interface
 * @netdev: its face to the stack
 * @port: owner
 * @parent: the port's first interface, if this is a child
 * @from_sysfs: a child that was made through sysfs
 * @delete_pending: a child that the port's work is about to delete; under rtnl
 * @umcast: keep out of groups that a program on this port has joined
 * @stats: counters
 * @burst: of the CPU; used with BHs off
 * @mode: IPOIB_MODE_*; written under rtnl, read once per packet
 * @csum_mode: read once per packet
 * @exts: IPOIB_FEATURE_* that the operator allows; written under the control mutex
 * @offloads: the port's, and any that the operator has added; written under rtnl
 * @nr_channels: lanes that take new connections; written under the control mutex
 * @max_channels: how many of @channels are set up
 * @moderation: for every CQ; under the control mutex
 * @link: address and carrier
 * @carrier: why there is none
 * @announce: tells peers where we are
 * @dests: peers and groups
 * @ud: datagrams
 * @rx_budget: for the receive buffers of all connections
 * @cm: listeners and connections
 * @mcast: group membership
 * @path_queries: limits those outstanding at the SA
 * @too_big: ICMP errors to send
 * @worker: runs the tasks of all the above
 * @history: recent events
 * @debugfs: its directory; under rtnl
 * @node: in the port's list
 * @channels: resources of the connections; lane n sends on TX queue n + 1
 */
struct ipoib_iface {
	struct net_device *netdev;
	struct ipoib_port *port;
	struct ipoib_iface *parent;
	bool from_sysfs;
	bool delete_pending;
	bool umcast;
	struct ipoib_stats __percpu *stats;
	struct ipoib_burst __percpu *burst;
	int mode;
	enum ipoib_csum_mode csum_mode;
	unsigned int exts;
	unsigned int offloads;
	unsigned int nr_channels;
	unsigned int max_channels;
	struct ipoib_moderation moderation;
	struct ipoib_link link;
	struct ipoib_carrier carrier;
	struct ipoib_announce announce;
	struct ipoib_dests dests;
	struct ipoib_ud ud;
	struct ipoib_rx_budget rx_budget;
	struct ipoib_cm cm;
	struct ipoib_mcast mcast;
	struct ipoib_limiter path_queries;
	struct ipoib_pmtu too_big;
	struct ipoib_worker worker;
	struct ipoib_history history;
	struct dentry *debugfs;
	struct list_head node;
	struct ipoib_channel channels[];
};

/* Under rtnl. @of is first in its port's list, and its children are the rest. */
#define ipoib_for_each_child(child, of)						\
	for (child = list_next_entry(of, node);					\
	     !(of)->parent && !list_entry_is_head(child, &(of)->port->ifaces, node);	\
	     child = list_next_entry(child, node))

#define ipoib_for_each_channel(channel, iface) \
	for (channel = (iface)->channels; channel < (iface)->channels + (iface)->max_channels; channel++)

static inline struct ipoib_iface *ipoib_iface(const struct net_device *netdev)
{
	return netdev_priv(netdev);
}

static inline struct ipoib_iface *ipoib_task_iface(const struct ipoib_task *task)
{
	return container_of(task->worker, struct ipoib_iface, worker);
}

static inline void ipoib_assert_worker(struct ipoib_iface *iface)
{
	lockdep_assert_held(&iface->worker.mutex);
}

static inline void __ipoib_tx_drop(struct ipoib_iface *iface, struct sk_buff *skb,
				   enum ipoib_counter reason)
{
	ipoib_count_drop(iface, IPOIB_STAT_tx_dropped, reason);
	dev_kfree_skb_any(skb);
}

#define ipoib_tx_drop(iface, skb, reason) \
	__ipoib_tx_drop(iface, skb, IPOIB_STAT_tx_drop_##reason)
#define ipoib_rx_drop(iface, reason) \
	ipoib_count_drop(iface, IPOIB_STAT_rx_dropped, IPOIB_STAT_rx_drop_##reason)

#endif
