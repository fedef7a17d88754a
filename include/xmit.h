/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_XMIT_H
#define IPOIB_XMIT_H

#include <linux/netdevice.h>

#include "wire.h"

struct ipoib_dest;
struct ipoib_task;

/* The latest unicast address looked up, and its peer while @removals is current. */
struct ipoib_recent {
	struct ipoib_addr addr;
	struct ipoib_dest *dest;
	unsigned long removals;
};

/* What a CPU has sent but not yet posted: on this connection, and perhaps by UD. */
struct ipoib_burst {
	struct ipoib_rc *rc;
	bool ud;
	struct ipoib_recent recent;
};

netdev_tx_t ipoib_tx_xmit(struct sk_buff *skb, struct net_device *netdev);
netdev_features_t ipoib_tx_features_check(struct sk_buff *skb, struct net_device *netdev,
					  netdev_features_t features);
u16 ipoib_tx_select_queue(struct net_device *netdev, struct sk_buff *skb,
			  struct net_device *upper);
void ipoib_tx_resume(struct ipoib_task *task);

#endif
