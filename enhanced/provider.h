/* SPDX-License-Identifier: GPL-2.0 */
/* The state of the enhanced back end. */
#ifndef IPOIB_PROVIDER_H
#define IPOIB_PROVIDER_H

#include "enhanced.h"
#include "listener.h"

/**
 * struct ipoib_held - a datagram that waits to learn whether another follows it
 * @skb: the datagram, or NULL
 * @ah: its address handle
 * @qpn: its destination QP
 * @txq: the TX queue that it is for, which this CPU has locked
 */
struct ipoib_held {
	struct sk_buff *skb;
	struct ib_ah *ah;
	u32 qpn;
	struct netdev_queue *txq;
};

/**
 * struct ipoib_provider_state - how the provider is set up, or should be
 * @open: its queues exist and its QP is ready
 * @pkey_index: the partition of its QP, which only opening changes
 * @mtu: the IP MTU that its receive buffers have room for
 */
struct ipoib_provider_state {
	bool open;
	u16 pkey_index;
	unsigned int mtu;
};

/**
 * struct ipoib_enhanced - one interface's use of the provider
 * @ud: what the rest of the driver sees
 * @iface: the interface that the back end serves
 * @rn: the provider's calls for sending and for multicast
 * @held: each CPU's datagram in waiting
 * @usable_queues: how many TX queues the provider sends on now; 0 while it is closed or paused
 * @nr_queues: how many it has when it is open
 * @refused_at: jiffies when a datagram last found no room
 * @wanted: what the link needs; written under the worker mutex
 * @applied: what the provider has been given; written under rtnl
 * @error: why the last attempt to apply @wanted failed, until the link has taken note
 * @unfit: why the provider cannot serve this link at all, or NULL
 * @stuck: a TX queue has timed out since the provider was opened
 * @proven: the provider has been opened successfully; under rtnl
 * @uninited: the provider's ndo_uninit has run; under rtnl
 * @stats_lock: serialises the provider's ndo_get_stats64, which adds up in a shared buffer
 * @parent: the back end whose RX queues a child receives on, or NULL
 * @children: the back ends that have this one as their @parent; under rtnl
 * @node: the entry among the @children of @parent
 * @netdev_ops: the provider's net_device operations
 * @ethtool_ops: the provider's ethtool operations
 * @destructor: the provider's destructor
 * @listener: learns the LIDs of senders, which the provider does not pass on
 *
 * The worker and rtnl read each other's fields without a lock. Each tells the other of every
 * change, so a stale value is always looked at again.
 */
struct ipoib_enhanced {
	struct ipoib_ud ud;
	struct ipoib_iface *iface;
	struct rdma_netdev *rn;
	struct ipoib_held __percpu *held;
	unsigned int usable_queues;
	unsigned int nr_queues;
	unsigned long refused_at;

	struct ipoib_provider_state wanted;
	struct ipoib_provider_state applied;
	int error;
	const char *unfit;
	bool stuck;
	bool proven;
	bool uninited;
	spinlock_t stats_lock;	/* guards the provider's totals */
	struct ipoib_enhanced *parent;
	struct list_head children;
	struct list_head node;

	const struct net_device_ops *netdev_ops;
	const struct ethtool_ops *ethtool_ops;
	void (*destructor)(struct net_device *netdev);
	struct ipoib_listener listener;
};

static inline struct ipoib_enhanced *to_enhanced(struct ipoib_ud *ud)
{
	return container_of(ud, struct ipoib_enhanced, ud);
}

/* The TX queues of the channels follow the most that the provider can have. */
static inline unsigned int ipoib_enhanced_channel_queue(const struct ipoib_enhanced *enhanced,
							unsigned int channel)
{
	return enhanced->iface->netdev->num_rx_queues + channel;
}

int ipoib_enhanced_check(struct ipoib_enhanced *enhanced);
int ipoib_enhanced_set_channels(struct ipoib_ud *ud, unsigned int nr_channels);
void ipoib_enhanced_await_room(struct ipoib_ud *ud, struct ipoib_task *task);
void ipoib_enhanced_throttle(struct ipoib_ud *ud, unsigned int channel, bool stop);

#endif
