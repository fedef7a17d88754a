/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of ARP and neighbour discovery on IPoIB. */
#ifndef IPOIB_NEIGH_H
#define IPOIB_NEIGH_H

#include <linux/if_arp.h>
#include <net/ndisc.h>

#include "wire.h"

/* ARP up to the sender's addresses, RFC 4391 section 9.2. */
struct ipoib_arp {
	struct arphdr header;
	struct ipoib_addr sender;
	__be32 sender_ip;
};

/* A neighbour advertisement up to its options, RFC 4861 section 4.4. */
struct ipoib_na {
	struct ipv6hdr ip;
	struct icmp6hdr icmp;
	struct in6_addr target;
};

/* The link-layer address option, RFC 4391 section 9.3. */
struct ipoib_nd_option {
	struct nd_opt_hdr header;
	__be16 reserved;
	struct ipoib_addr addr;
};

/* A whole frame that answers an ARP request or a multicast neighbour solicitation. */
struct ipoib_answer {
	struct ipoib_encap encap;
	union {
		struct {
			struct ipoib_arp arp;
			struct ipoib_addr target;
			__be32 target_ip;
		};
		struct {
			struct ipoib_na na;
			struct ipoib_nd_option option;
		};
	};
};

/* Most frames can be told from an answer by their length, without a look at their bytes. */
static inline bool ipoib_may_be_answer(unsigned int len)
{
	return len == offsetofend(struct ipoib_answer, target_ip) ||
	       len == offsetofend(struct ipoib_answer, option);
}

/* Returns the link address that a frame of @len bytes answers with, or NULL. */
static inline const struct ipoib_addr *ipoib_answer_sender(const struct ipoib_answer *frame,
							   unsigned int len)
{
	if (frame->encap.type == htons(ETH_P_ARP))
		return &frame->arp.sender;
	if (frame->encap.type == htons(ETH_P_IPV6) && len == sizeof(*frame) &&
	    frame->na.ip.nexthdr == IPPROTO_ICMPV6 &&
	    frame->na.icmp.icmp6_type == NDISC_NEIGHBOUR_ADVERTISEMENT &&
	    frame->option.header.nd_opt_type == ND_OPT_TARGET_LL_ADDR)
		return &frame->option.addr;
	return NULL;
}

#endif
