// SPDX-License-Identifier: GPL-2.0
/*
 * An interface's IP addresses in ARP and neighbour discovery: which ones it answers for, and
 * the packets that probe for one, announce one and claim one. Everything here runs under RCU.
 * What is sent passes netfilter, like the stack's own packets.
 */
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/arp.h>
#include <net/ip6_checksum.h>
#include <net/ndisc.h>

#include "address.h"
#include "neigh.h"

/* Values of the sysctl arp_ignore. The others hide no address that is on the interface. */
enum {
	IPOIB_ARP_IGNORE_OTHER_SUBNETS	= 2,
	IPOIB_ARP_IGNORE_HOST_SCOPE	= 3,
	IPOIB_ARP_IGNORE_ALL		= 8,
};

static struct inet6_dev *ipoib_in6_dev(const struct net_device *netdev)
{
	return IS_ENABLED(CONFIG_IPV6) ? __in6_dev_get(netdev) : NULL;
}

void ipoib_address_for_each(struct net_device *netdev,
			    void (*fn)(struct net_device *netdev, const struct in6_addr *ip))
{
	struct in_device *in_dev = __in_dev_get_rcu(netdev);
	struct inet6_dev *in6_dev = ipoib_in6_dev(netdev);
	const struct inet6_ifaddr *ifa6;
	const struct in_ifaddr *ifa;
	struct in6_addr ip;

	if (in_dev) {
		in_dev_for_each_ifa_rcu(ifa, in_dev) {
			ipv6_addr_set_v4mapped(ifa->ifa_local, &ip);
			fn(netdev, &ip);
		}
	}
	if (in6_dev)
		list_for_each_entry_rcu(ifa6, &in6_dev->addr_list, if_list)
			fn(netdev, &ifa6->addr);
}

/* Tells whether a subnet of the interface has room for both @ip and a neighbour. */
static bool ipoib_ipv4_shares_subnet(struct in_device *in_dev, __be32 ip)
{
	const struct in_ifaddr *ifa;

	in_dev_for_each_ifa_rcu(ifa, in_dev)
		if (ifa->ifa_prefixlen < 32 && inet_ifa_match(ip, ifa))
			return true;
	return false;
}

/* Tells whether the stack would answer any neighbour's ARP request for @ip. */
static bool ipoib_ipv4_in_use(struct net_device *netdev, __be32 ip)
{
	struct in_device *in_dev = __in_dev_get_rcu(netdev);
	struct net *net = dev_net(netdev);

	if (!in_dev || !ip || ipv4_is_multicast(ip) || ipv4_is_loopback(ip) ||
	    !inet_confirm_addr(net, in_dev, 0, ip, RT_SCOPE_HOST))
		return false;

	switch (IN_DEV_ARP_IGNORE(in_dev)) {
	case IPOIB_ARP_IGNORE_OTHER_SUBNETS:
		return ipoib_ipv4_shares_subnet(in_dev, ip);
	case IPOIB_ARP_IGNORE_HOST_SCOPE:
		return inet_confirm_addr(net, in_dev, 0, ip, RT_SCOPE_LINK);
	case IPOIB_ARP_IGNORE_ALL:
		return false;
	default:
		return true;
	}
}

static enum ipoib_address_state ipoib_ipv6_state(struct net_device *netdev,
						 const struct in6_addr *ip)
{
	struct inet6_dev *in6_dev = ipoib_in6_dev(netdev);
	const struct inet6_ifaddr *ifa;
	u32 flags;

	if (!in6_dev || ipv6_addr_is_multicast(ip))
		return IPOIB_ADDRESS_SILENT;
	list_for_each_entry_rcu(ifa, &in6_dev->addr_list, if_list) {
		flags = READ_ONCE(ifa->flags);
		if (ipv6_addr_equal(&ifa->addr, ip) && !(flags & IFA_F_DADFAILED))
			return flags & IFA_F_TENTATIVE ? IPOIB_ADDRESS_TENTATIVE :
							 IPOIB_ADDRESS_IN_USE;
	}
	return IPOIB_ADDRESS_SILENT;
}

enum ipoib_address_state ipoib_address_state(struct net_device *netdev, const struct in6_addr *ip)
{
	if (READ_ONCE(netdev->flags) & IFF_NOARP)
		return IPOIB_ADDRESS_SILENT;
	if (!ipv6_addr_v4mapped(ip))
		return ipoib_ipv6_state(netdev, ip);
	return ipoib_ipv4_in_use(netdev, ip->s6_addr32[3]) ? IPOIB_ADDRESS_IN_USE :
							     IPOIB_ADDRESS_SILENT;
}

/*
 * An owner answers a solicitation from :: to all nodes, which draws their traffic to it.
 * So a probe comes from a link-local address, if the interface has one besides @target.
 */
static const struct in6_addr *ipoib_ipv6_probe_source(struct inet6_dev *in6_dev,
						      const struct in6_addr *target)
{
	const struct inet6_ifaddr *ifa;

	list_for_each_entry_rcu(ifa, &in6_dev->addr_list, if_list)
		if (ifa->scope == IFA_LINK && !(READ_ONCE(ifa->flags) & IFA_F_TENTATIVE) &&
		    !ipv6_addr_is_multicast(&ifa->addr) && !ipv6_addr_equal(&ifa->addr, target))
			return &ifa->addr;
	return &in6addr_any;
}

static void ipoib_ipv6_probe(struct net_device *netdev, const struct in6_addr *ip)
{
	struct inet6_dev *in6_dev = ipoib_in6_dev(netdev);
	const struct in6_addr *source;
	struct in6_addr group;
	struct sk_buff *skb;

	if (!in6_dev)
		return;
	source = ipoib_ipv6_probe_source(in6_dev, ip);
	addrconf_addr_solict_mult(ip, &group);
	skb = ndisc_ns_create(netdev, ip, source, 0);
	if (skb)
		ndisc_send_skb(skb, &group, source);
}

/* Asks who else has @ip, without claiming it (RFC 5227 section 2.1.1). */
void ipoib_address_probe(struct net_device *netdev, const struct in6_addr *ip)
{
	if (ipv6_addr_v4mapped(ip))
		arp_send(ARPOP_REQUEST, ETH_P_ARP, ip->s6_addr32[3], netdev, 0, NULL, NULL, NULL);
	else if (IS_ENABLED(CONFIG_IPV6))
		ipoib_ipv6_probe(netdev, ip);
}

/* Not every kernel lets a module make an advertisement, but a solicitation has its layout. */
static void ipoib_ipv6_announce(struct net_device *netdev, const struct in6_addr *ip)
{
	struct inet6_dev *in6_dev = ipoib_in6_dev(netdev);
	struct sk_buff *skb = in6_dev ? ndisc_ns_create(netdev, ip, ip, 0) : NULL;
	struct nd_msg *msg;

	if (!skb)
		return;
	msg = (struct nd_msg *)skb_transport_header(skb);
	msg->icmph.icmp6_type = NDISC_NEIGHBOUR_ADVERTISEMENT;
	msg->icmph.icmp6_router = !!READ_ONCE(in6_dev->cnf.forwarding);
	msg->icmph.icmp6_override = true;
	((struct nd_opt_hdr *)msg->opt)->nd_opt_type = ND_OPT_TARGET_LL_ADDR;
	ndisc_send_skb(skb, &in6addr_linklocal_allnodes, ip);
}

/* Points every neighbour's entry for @ip at us (RFC 5227 section 2.3, RFC 4861 section 7.2.6). */
void ipoib_address_announce(struct net_device *netdev, const struct in6_addr *ip)
{
	__be32 ipv4 = ip->s6_addr32[3];

	if (ipv6_addr_v4mapped(ip))
		arp_send(ARPOP_REQUEST, ETH_P_ARP, ipv4, netdev, ipv4, NULL, NULL, NULL);
	else if (IS_ENABLED(CONFIG_IPV6))
		ipoib_ipv6_announce(netdev, ip);
}

/* A probe has no sender's IP address, and claims nothing. */
static bool ipoib_arp_read_claim(const struct sk_buff *skb, struct ipoib_claim *claim)
{
	struct ipoib_arp arp;

	if (skb_copy_bits(skb, 0, &arp, sizeof(arp)) || !arp.sender_ip ||
	    arp.header.ar_hrd != htons(ARPHRD_INFINIBAND) || arp.header.ar_hln != INFINIBAND_ALEN ||
	    arp.header.ar_pro != htons(ETH_P_IP) || arp.header.ar_pln != sizeof(arp.sender_ip))
		return false;
	ipv6_addr_set_v4mapped(arp.sender_ip, &claim->ip);
	claim->owner = arp.sender;
	return true;
}

/* The checks of RFC 4861 section 7.1.2 that tell an advertisement from a stray packet. */
static bool ipoib_na_is_valid(const struct sk_buff *skb, const struct ipoib_na *na)
{
	unsigned int len = skb->len - sizeof(na->ip);

	return na->ip.nexthdr == IPPROTO_ICMPV6 && na->ip.hop_limit == 255 &&
	       na->icmp.icmp6_type == NDISC_NEIGHBOUR_ADVERTISEMENT && !na->icmp.icmp6_code &&
	       ntohs(na->ip.payload_len) == len &&
	       !csum_ipv6_magic(&na->ip.saddr, &na->ip.daddr, len, IPPROTO_ICMPV6,
				skb_checksum(skb, sizeof(na->ip), len, 0));
}

/* The answer to a multicast solicitation always has the owner's link address. */
static bool ipoib_na_read_claim(const struct sk_buff *skb, struct ipoib_claim *claim)
{
	struct ipoib_nd_option option;
	struct ipoib_na na;
	int offset, len;

	if (skb_copy_bits(skb, 0, &na, sizeof(na)) || !ipoib_na_is_valid(skb, &na) ||
	    ipv6_addr_v4mapped(&na.target))
		return false;

	for (offset = sizeof(na); !skb_copy_bits(skb, offset, &option, sizeof(option));
	     offset += len) {
		len = option.header.nd_opt_len * 8;
		if (!len)
			break;
		if (option.header.nd_opt_type == ND_OPT_TARGET_LL_ADDR && len == sizeof(option)) {
			claim->ip = na.target;
			claim->owner = option.addr;
			return true;
		}
	}
	return false;
}

/* Returns true if @skb, a received ARP or IPv6 packet that may be shared, makes a claim. */
bool ipoib_address_read_claim(const struct sk_buff *skb, struct ipoib_claim *claim)
{
	return skb->protocol == htons(ETH_P_ARP) ? ipoib_arp_read_claim(skb, claim) :
						   ipoib_na_read_claim(skb, claim);
}
