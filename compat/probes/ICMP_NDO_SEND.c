// SPDX-License-Identifier: GPL-2.0
#include <linux/icmpv6.h>
#include <net/icmp.h>

static inline void probe(struct sk_buff *skb)
{
	icmp_ndo_send(skb, 0, 0, 0);
	icmpv6_ndo_send(skb, 0, 0, 0);
}
