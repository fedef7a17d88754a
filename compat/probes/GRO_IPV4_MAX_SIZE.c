// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static inline bool probe(const struct net_device *netdev)
{
	return netdev->gro_ipv4_max_size;
}
