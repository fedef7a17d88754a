/* SPDX-License-Identifier: GPL-2.0 */
/* The choice, for each packet, between the HCA's offloads and the CPU. */
#ifndef IPOIB_CSUM_H
#define IPOIB_CSUM_H

#include <linux/skbuff.h>
#include <net/ip.h>

enum ipoib_csum_mode {
	IPOIB_CSUM_AUTO,
	IPOIB_CSUM_SOFTWARE,
	IPOIB_CSUM_BYPASS,
	IPOIB_CSUM_HARDWARE,
	IPOIB_NR_CSUM_MODES
};

#define IPOIB_OFFLOAD_CSUM	BIT(0)
#define IPOIB_OFFLOAD_LSO	BIT(1)
/* Both offloads work for IPv6 too. Verbs do not promise that, so there the operator sets it. */
#define IPOIB_OFFLOAD_IPV6	BIT(2)

/* What a packet still needs before it can leave. */
enum ipoib_tx_plan {
	IPOIB_TX_READY,
	IPOIB_TX_HW_CSUM,
	IPOIB_TX_HW_LSO,
	IPOIB_TX_SW_CSUM,
	IPOIB_TX_SW_SEGMENT,
	IPOIB_TX_BUNDLE,	/* a bundle with a checksum of the whole message */
	IPOIB_TX_DEFER,		/* a bundle with no checksum */
};

/* Why the stack need not verify a received packet. */
enum ipoib_rx_trust {
	IPOIB_RX_UNCHECKED,
	IPOIB_RX_HW_CHECKED,
	IPOIB_RX_BYPASSED,
};

/* Returns the offloads that one packet may use. No HCA has any for RC. */
static inline unsigned int ipoib_csum_usable(unsigned int offloads, enum ipoib_csum_mode mode,
					     bool over_rc)
{
	return over_rc || mode == IPOIB_CSUM_SOFTWARE ? 0 : offloads;
}

/**
 * ipoib_ip_protocol - recognise a whole, unfragmented IP packet
 * @type: the EtherType in the IPoIB header
 * @packet: the untrusted packet, from its network header on
 * @readable: how many bytes can be read at @packet
 * @len: the length of the whole packet
 * @transport: set to the length of the IP header, which may exceed @readable
 *
 * Return: the protocol of what follows that header, or 0.
 */
static inline u8 ipoib_ip_protocol(__be16 type, const void *packet, unsigned int readable,
				   unsigned int len, u8 *transport)
{
	const struct ipv6hdr *ip6 = packet;
	const struct iphdr *ip = packet;

	if (type == htons(ETH_P_IP) && readable >= sizeof(*ip) && ip->version == 4 &&
	    ip->ihl >= 5 && !ip_is_fragment(ip) && ntohs(ip->tot_len) == len) {
		*transport = ip->ihl * 4;
		return ip->protocol;
	}
	if (type == htons(ETH_P_IPV6) && readable >= sizeof(*ip6) && ip6->version == 6 &&
	    sizeof(*ip6) + ntohs(ip6->payload_len) == len) {
		*transport = sizeof(*ip6);
		return ip6->nexthdr;
	}
	return 0;
}

unsigned int ipoib_csum_offloads(u32 driver_id, u64 device_caps, u64 kernel_caps);
enum ipoib_tx_plan ipoib_csum_plan(const struct sk_buff *skb, unsigned int usable);
enum ipoib_rx_trust ipoib_csum_trust(enum ipoib_csum_mode mode, bool hca_csum_ok,
				     __be16 type, const void *packet, unsigned int len);

#endif
