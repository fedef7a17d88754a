// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static inline void probe(struct net_device *netdev, struct napi_struct *napi)
{
	netif_napi_add(netdev, napi, napi->poll);
}
