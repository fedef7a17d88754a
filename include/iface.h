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
 * @named: a child that was made through sysfs
 * @doomed: a child that the port's work is about to delete; under rtnl
 * @umcast: keep out of groups that a program on this port has joined
 * @stats: counters
 * @burst: of the CPU; used with BHs off
 * @mode: IPOIB_MODE_*; written under rtnl, read once per packet
 * @csum_mode: read once per packet
 * @features: IPOIB_FEATURE_* that the operator allows; written under the control mutex
 * @offloads: the port's, and any that the operator has added; written under rtnl
 * @channels: lanes that take new connections; written under the control mutex
 * @max_channels: how many of @lanes are set up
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
 * @ctl: runs the tasks of all the above
 * @history: recent events
 * @debugfs: its directory; under rtnl
 * @node: in the port's list
 * @lanes: resources of the connections; lane n sends on TX queue n + 1
 */
struct ipoib_iface {
	struct net_device *netdev;
	struct ipoib_port *port;
	struct ipoib_iface *parent;
	bool named;
	bool doomed;
	bool umcast;
	struct ipoib_stats __percpu *stats;
	struct ipoib_burst __percpu *burst;
	int mode;
	enum ipoib_csum_mode csum_mode;
	unsigned int features;
	unsigned int offloads;
	unsigned int channels;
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
	struct ipoib_gate path_queries;
	struct ipoib_too_big too_big;
	struct ipoib_ctl ctl;
	struct ipoib_history history;
	struct dentry *debugfs;
	struct list_head node;
	struct ipoib_lane lanes[];
};

/* Under rtnl. @of is first in its port's list, and its children are the rest. */
#define ipoib_for_each_child(child, of)						\
	for (child = list_next_entry(of, node);					\
	     !(of)->parent && !list_entry_is_head(child, &(of)->port->ifaces, node);	\
	     child = list_next_entry(child, node))

#define ipoib_for_each_lane(lane, iface) \
	for (lane = (iface)->lanes; lane < (iface)->lanes + (iface)->max_channels; lane++)

static inline struct ipoib_iface *ipoib_iface(const struct net_device *netdev)
{
	return netdev_priv(netdev);
}

static inline struct ipoib_iface *ipoib_task_iface(const struct ipoib_task *task)
{
	return container_of(task->ctl, struct ipoib_iface, ctl);
}

static inline void ipoib_assert_ctl(struct ipoib_iface *iface)
{
	lockdep_assert_held(&iface->ctl.mutex);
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
