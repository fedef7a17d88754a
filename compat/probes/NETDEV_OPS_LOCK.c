// SPDX-License-Identifier: GPL-2.0
#include <net/netdev_lock.h>

static inline void probe(struct net_device *netdev)
{
	netdev->request_ops_lock = netdev_need_ops_lock(netdev);
}
