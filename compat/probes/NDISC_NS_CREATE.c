// SPDX-License-Identifier: GPL-2.0
#include <net/ndisc.h>

static inline void probe(struct net_device *netdev, const struct in6_addr *ip)
{
	ndisc_send_skb(ndisc_ns_create(netdev, ip, ip, 0), ip, ip);
}
