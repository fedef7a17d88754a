// SPDX-License-Identifier: GPL-2.0
/*
 * Decides whether the HCA or the CPU computes the checksum of each packet and segments it.
 *
 * Verbs carry one flag and no offsets, so the HCA finds the headers itself. It is given
 * plain TCP and UDP and nothing else, and verbs promise even that for IPv4 only.
 */
#include <linux/tcp.h>
#include <linux/udp.h>
#include <rdma/ib_verbs.h>

#include "csum.h"
#include "wire.h"

unsigned int ipoib_csum_offloads(u32 driver_id, u64 device_caps, u64 kernel_caps)
{
	if (!(device_caps & IB_DEVICE_UD_IP_CSUM))
		return 0;
	if (kernel_caps & IBK_UD_TSO)
		return IPOIB_OFFLOAD_CSUM | IPOIB_OFFLOAD_LSO;
	/*
	 * mlx5 computes checksums only on a QP created for LSO. Without LSO, its checksum
	 * capability refers to enhanced IPoIB, and our packets would leave unfinished.
	 */
	return driver_id == RDMA_DRIVER_MLX5 ? 0 : IPOIB_OFFLOAD_CSUM;
}

/* Returns the protocol if the HCA would put the checksum where the stack wants it, else 0. */
static __always_inline u8 ipoib_csum_plain_protocol(const struct sk_buff *skb, unsigned int usable)
{
	const struct ipoib_header *header = (const void *)skb->data;
	unsigned int readable = skb_headlen(skb) - IPOIB_HLEN, len = skb->len - IPOIB_HLEN;
	const struct iphdr *ip = (const void *)(header + 1);
	u8 protocol, transport = sizeof(*ip);

	if (skb->ip_summed != CHECKSUM_PARTIAL)
		return 0;
	if (likely(header->encap.type == htons(ETH_P_IP))) {
		/* With no options to allow for, this is shorter than ipoib_ip_protocol(). */
		if (skb_checksum_start_offset(skb) != IPOIB_HLEN + sizeof(*ip) ||
		    readable < sizeof(*ip) || ip->version != 4 || ip->ihl != sizeof(*ip) / 4 ||
		    ip_is_fragment(ip) || ntohs(ip->tot_len) != len)
			return 0;
		protocol = ip->protocol;
	} else {
		protocol = ipoib_ip_protocol(header->encap.type, ip, readable, len, &transport);
		if (!(usable & IPOIB_OFFLOAD_IPV6) ||
		    skb_checksum_start_offset(skb) != IPOIB_HLEN + transport)
			return 0;
	}
	if (protocol == IPPROTO_TCP && skb->csum_offset == offsetof(struct tcphdr, check))
		return IPPROTO_TCP;
	if (protocol == IPPROTO_UDP && skb->csum_offset == offsetof(struct udphdr, check))
		return IPPROTO_UDP;
	return 0;
}

/*
 * LSO needs the headers in the linear part of the skb. They are at most 104 bytes
 * here, within the 124 that mlx4 has room for.
 */
static noinline bool ipoib_csum_suits_lso(const struct sk_buff *skb, unsigned int usable)
{
	unsigned int type = skb_shinfo(skb)->gso_type & ~(SKB_GSO_DODGY | SKB_GSO_TCP_FIXEDID);

	return (type == SKB_GSO_TCPV4 || type == SKB_GSO_TCPV6) &&
	       ipoib_csum_plain_protocol(skb, usable) == IPPROTO_TCP &&
	       skb_network_offset(skb) == IPOIB_HLEN &&
	       skb_transport_offset(skb) == skb_checksum_start_offset(skb) &&
	       skb_headlen(skb) >= skb_transport_offset(skb) + sizeof(struct tcphdr) &&
	       tcp_hdrlen(skb) >= sizeof(struct tcphdr) &&
	       skb_headlen(skb) >= skb_tcp_all_headers(skb) &&
	       skb->len > skb_tcp_all_headers(skb);
}

/**
 * ipoib_csum_plan - decide how one outgoing packet is finished
 * @skb: the packet, which starts with a struct ipoib_header
 * @usable: the result of ipoib_csum_usable() for the packet's transport
 *
 * Return: the plan. No plan leaves a checksum unfinished on the wire.
 */
enum ipoib_tx_plan ipoib_csum_plan(const struct sk_buff *skb, unsigned int usable)
{
	if (skb_is_gso(skb))
		return usable & IPOIB_OFFLOAD_LSO && ipoib_csum_suits_lso(skb, usable) ?
		       IPOIB_TX_HW_LSO : IPOIB_TX_SW_SEGMENT;
	if (skb->ip_summed != CHECKSUM_PARTIAL)
		return IPOIB_TX_READY;
	return usable & IPOIB_OFFLOAD_CSUM && ipoib_csum_plain_protocol(skb, usable) ?
	       IPOIB_TX_HW_CSUM : IPOIB_TX_SW_CSUM;
}

static bool ipoib_csum_whole_tcp_or_udp(__be16 type, const void *packet, unsigned int len)
{
	const struct ipv6hdr *ip6 = packet;
	const struct iphdr *ip = packet;
	u8 protocol;

	if (type == htons(ETH_P_IP) && len >= sizeof(*ip) && !ip_is_fragment(ip))
		protocol = ip->protocol;
	else if (type == htons(ETH_P_IPV6) && len >= sizeof(*ip6))
		protocol = ip6->nexthdr;
	else
		return false;
	return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP;
}

/**
 * ipoib_csum_trust - decide whether the stack must verify one incoming packet
 * @mode: the interface's csum_mode
 * @hca_csum_ok: the packet came by UD, with IB_WC_IP_CSUM_OK
 * @type: the EtherType in the IPoIB header
 * @packet: the packet, from its network header on
 * @len: how many bytes can be read at @packet
 *
 * HCAs set IB_WC_IP_CSUM_OK without regard to fragments or the protocol. Its
 * absence means "not checked", never "bad".
 *
 * Return: the reason not to verify, if there is one.
 */
enum ipoib_rx_trust ipoib_csum_trust(enum ipoib_csum_mode mode, bool hca_csum_ok,
				     __be16 type, const void *packet, unsigned int len)
{
	if (mode == IPOIB_CSUM_BYPASS)
		return ipoib_type_is_ip(type) ? IPOIB_RX_BYPASSED : IPOIB_RX_UNCHECKED;
	if (mode != IPOIB_CSUM_SOFTWARE && hca_csum_ok &&
	    ipoib_csum_whole_tcp_or_udp(type, packet, len))
		return IPOIB_RX_HW_CHECKED;
	return IPOIB_RX_UNCHECKED;
}
