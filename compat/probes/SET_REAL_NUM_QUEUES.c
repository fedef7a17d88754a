// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static inline int probe(struct net_device *netdev)
{
	return netif_set_real_num_queues(netdev, 1, 1);
}
