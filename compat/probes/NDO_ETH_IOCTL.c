// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static inline bool probe(const struct net_device_ops *ops)
{
	return ops->ndo_eth_ioctl;
}
