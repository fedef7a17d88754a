// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static inline u16 probe(const struct net_device_ops *ops)
{
	return ops->ndo_select_queue(NULL, NULL, NULL);
}
