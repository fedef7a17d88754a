/* SPDX-License-Identifier: GPL-2.0 */
/* Shims for ICMP errors and neighbour discovery. */
#ifndef IPOIB_COMPAT_ICMP_H
#define IPOIB_COMPAT_ICMP_H

/* These do not undo NAT, so the error goes to the translated address. */
#ifndef HAVE_ICMP_NDO_SEND
#include <linux/icmpv6.h>
#include <net/icmp.h>

static inline struct sk_buff *compat_clear_cb(struct sk_buff *skb)
{
	memset(skb->cb, 0, sizeof(skb->cb));
	return skb;
}

#define icmp_ndo_send(skb, ...) icmp_send(compat_clear_cb(skb), __VA_ARGS__)
#define icmpv6_ndo_send(skb, ...) icmpv6_send(compat_clear_cb(skb), __VA_ARGS__)
#endif

/* Before Linux 5.19, a module has to build its own solicitations. These are for IPoIB only. */
#if !defined(HAVE_NDISC_NS_CREATE) && IS_ENABLED(CONFIG_IPV6)
#include <linux/if_infiniband.h>
#include <net/ip6_checksum.h>
#include <net/ip6_route.h>
#include <net/ndisc.h>

static inline struct sk_buff *compat_ndisc_ns_create(struct net_device *netdev,
						     const struct in6_addr *target,
						     const struct in6_addr *source, u64 nonce)
{
	unsigned int headroom = LL_RESERVED_SPACE(netdev) + sizeof(struct ipv6hdr);
	unsigned int option = ipv6_addr_any(source) ? 0 : ALIGN(INFINIBAND_ALEN, 8);
	struct sk_buff *skb = alloc_skb(headroom + sizeof(struct nd_msg) + option, GFP_ATOMIC);
	struct nd_msg *msg;

	if (!skb)
		return NULL;
	skb->dev = netdev;
	skb_reserve(skb, headroom);
	skb_reset_transport_header(skb);
	msg = skb_put_zero(skb, sizeof(*msg) + option);
	msg->icmph.icmp6_type = NDISC_NEIGHBOUR_SOLICITATION;
	msg->target = *target;
	if (option) {
		*(struct nd_opt_hdr *)msg->opt = (struct nd_opt_hdr) {
			ND_OPT_SOURCE_LL_ADDR, option / 8
		};
		memcpy(msg->opt + option - INFINIBAND_ALEN, netdev->dev_addr, INFINIBAND_ALEN);
	}
	return skb;
}

/* The stack's own socket for neighbour discovery keeps the packet from looping back. */
static inline void compat_ndisc_send_skb(struct sk_buff *skb, const struct in6_addr *to,
					 const struct in6_addr *from)
{
	struct flowi6 flow = { .daddr = *to };
	struct net *net = dev_net(skb->dev);
	unsigned int len = skb->len;

	flow.flowi6_oif = skb->dev->ifindex;
	skb_dst_set(skb, ip6_route_output_flags(net, NULL, &flow, RT6_LOOKUP_F_IFACE));
	if (skb_dst(skb)->error) {
		kfree_skb(skb);
		return;
	}
	icmp6_hdr(skb)->icmp6_cksum = csum_ipv6_magic(from, to, len, IPPROTO_ICMPV6,
						      csum_partial(skb->data, len, 0));
	*(struct ipv6hdr *)skb_push(skb, sizeof(struct ipv6hdr)) = (struct ipv6hdr) {
		.version = 6, .nexthdr = IPPROTO_ICMPV6, .hop_limit = 255,
	};
	skb_reset_network_header(skb);
	ipv6_hdr(skb)->saddr = *from;
	ipv6_hdr(skb)->daddr = *to;
	ip6_local_out(net, net->ipv6.ndisc_sk, skb);
}

#define ndisc_ns_create compat_ndisc_ns_create
#define ndisc_send_skb compat_ndisc_send_skb
#elif !defined(HAVE_NDISC_NS_CREATE)
#include <net/ndisc.h>
#define ndisc_ns_create(...) NULL
#define ndisc_send_skb(...) do { } while (0)
#endif

#endif
