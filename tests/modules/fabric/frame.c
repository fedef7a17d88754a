// SPDX-License-Identifier: GPL-2.0
/* Reading IPoIB frames as they pass, and the wire check. A frame may hold anything. */
#include <linux/icmpv6.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ip.h>
#include <net/ip6_checksum.h>
#include <net/ndisc.h>

#include "counters.h"
#include "frame.h"

/* Documentation/dev/extensions.rst */
#define BUNDLE_TYPE		0x88b5
#define BUNDLE_INNER_TYPE	4
#define BUNDLE_FLAGS		6
#define BUNDLE_DEFERRED		0x01
#define BUNDLE_HEADER		12

bool simfab_wire_check;
EXPORT_SYMBOL_GPL(simfab_wire_check);

static bool parse_ipv4(struct simfab_frame *frame, struct iphdr *ip, u32 len)
{
	u32 header_len;

	if (len < sizeof(*ip) || ip->version != 4)
		return false;
	header_len = ip->ihl * 4;
	if (header_len < sizeof(*ip) || ntohs(ip->tot_len) < header_len || ntohs(ip->tot_len) > len)
		return false;

	frame->ip4 = ip;
	frame->options = header_len > sizeof(*ip);
	frame->fragment = ip_is_fragment(ip);
	frame->protocol = ip->protocol;
	frame->l4 = (u8 *)ip + header_len;
	frame->l4_len = ntohs(ip->tot_len) - header_len;
	return true;
}

static bool parse_ipv6(struct simfab_frame *frame, struct ipv6hdr *ip, u32 len)
{
	if (len < sizeof(*ip) || ip->version != 6 || ntohs(ip->payload_len) > len - sizeof(*ip))
		return false;

	frame->ip6 = ip;
	frame->protocol = ip->nexthdr;
	frame->l4 = (u8 *)(ip + 1);
	frame->l4_len = ntohs(ip->payload_len);
	while (frame->protocol == NEXTHDR_HOP || frame->protocol == NEXTHDR_DEST) {
		const struct ipv6_opt_hdr *option = (const struct ipv6_opt_hdr *)frame->l4;

		if (frame->l4_len < sizeof(*option) || frame->l4_len < ipv6_optlen(option))
			return false;
		frame->options = true;
		frame->protocol = option->nexthdr;
		frame->l4 += ipv6_optlen(option);
		frame->l4_len -= ipv6_optlen(option);
	}
	frame->fragment = frame->protocol == NEXTHDR_FRAGMENT;
	return true;
}

/* Return true if the frame holds a whole IPv4 or IPv6 packet. */
bool simfab_frame_parse(struct simfab_frame *frame, void *data, u32 len)
{
	struct simfab_ipoib_header *header = data;

	*frame = (struct simfab_frame) {};
	if (len < sizeof(*header))
		return false;
	if (header->type == htons(ETH_P_IP))
		return parse_ipv4(frame, (struct iphdr *)(header + 1), len - sizeof(*header));
	if (header->type == htons(ETH_P_IPV6))
		return parse_ipv6(frame, (struct ipv6hdr *)(header + 1), len - sizeof(*header));
	return false;
}
EXPORT_SYMBOL_GPL(simfab_frame_parse);

static bool is_bundle(const void *data, u32 len)
{
	const struct simfab_ipoib_header *header = data;

	return len >= BUNDLE_HEADER && header->type == htons(BUNDLE_TYPE);
}

/* As simfab_frame_parse(), but it also sees inside a bundle, which no adapter does. */
bool simfab_frame_unwrap(struct simfab_frame *frame, void *data, u32 len)
{
	u8 *bytes = data;

	if (!is_bundle(data, len))
		return simfab_frame_parse(frame, data, len);
	*frame = (struct simfab_frame) {};
	if (((__be16 *)data)[BUNDLE_INNER_TYPE / 2] == htons(ETH_P_IP))
		return parse_ipv4(frame, (void *)(bytes + BUNDLE_HEADER), len - BUNDLE_HEADER);
	return parse_ipv6(frame, (void *)(bytes + BUNDLE_HEADER), len - BUNDLE_HEADER);
}

/* The checksum field of unfragmented TCP or UDP, or NULL. */
__sum16 *simfab_frame_l4_field(const struct simfab_frame *frame)
{
	if (frame->fragment)
		return NULL;
	if (frame->protocol == IPPROTO_TCP && frame->l4_len >= sizeof(struct tcphdr))
		return &((struct tcphdr *)frame->l4)->check;
	if (frame->protocol == IPPROTO_UDP && frame->l4_len >= sizeof(struct udphdr))
		return &((struct udphdr *)frame->l4)->check;
	return NULL;
}
EXPORT_SYMBOL_GPL(simfab_frame_l4_field);

/* The sum over the pseudo-header and the transport bytes: 0 if they are intact. */
__sum16 simfab_frame_l4_sum(const struct simfab_frame *frame)
{
	__wsum sum = csum_partial(frame->l4, frame->l4_len, 0);

	if (frame->ip4)
		return csum_tcpudp_magic(frame->ip4->saddr, frame->ip4->daddr, frame->l4_len,
					 frame->protocol, sum);
	return csum_ipv6_magic(&frame->ip6->saddr, &frame->ip6->daddr, frame->l4_len,
			       frame->protocol, sum);
}

static bool is_icmpv6(const struct simfab_frame *frame)
{
	return frame->ip6 && frame->protocol == IPPROTO_ICMPV6 &&
	       frame->l4_len >= sizeof(struct icmp6hdr);
}

bool simfab_frame_sums_ok(const struct simfab_frame *frame)
{
	const __sum16 *field = simfab_frame_l4_field(frame);

	if (frame->ip4 && ip_fast_csum(frame->ip4, frame->ip4->ihl))
		return false;
	/* UDP may go without a checksum, but only over IPv4. */
	if (field && !*field && frame->protocol == IPPROTO_UDP)
		return frame->ip4;
	return !(field || is_icmpv6(frame)) || !simfab_frame_l4_sum(frame);
}

/* Whether the packet's last byte is an application's data. */
bool simfab_frame_has_payload(const struct simfab_frame *frame)
{
	if (is_icmpv6(frame))
		return frame->l4[0] == ICMPV6_ECHO_REQUEST || frame->l4[0] == ICMPV6_ECHO_REPLY;
	if (!simfab_frame_l4_field(frame))
		return frame->l4_len && frame->protocol != IPPROTO_IGMP;
	if (frame->protocol == IPPROTO_TCP)
		return frame->l4_len > ((struct tcphdr *)frame->l4)->doff * 4;
	return frame->l4_len > sizeof(struct udphdr);
}

/* Count what a packet is, and what is wrong with it, as it leaves an adapter. */
void simfab_frame_inspect(const struct simfab_packet *pkt, u64 *count)
{
	const struct simfab_ipoib_header *header = pkt->data;
	struct simfab_frame frame;
	bool is_ip;

	if (pkt->len < sizeof(*header))
		return;
	is_ip = simfab_frame_parse(&frame, pkt->data, pkt->len);
	if (header->type == htons(ETH_P_ARP))
		count[SIMFAB_TX_ARP]++;
	if (is_ip && is_icmpv6(&frame) &&
	    frame.l4[0] >= NDISC_ROUTER_SOLICITATION && frame.l4[0] <= NDISC_REDIRECT)
		count[SIMFAB_TX_ND]++;

	if (!READ_ONCE(simfab_wire_check))
		return;
	count[SIMFAB_WIRE_CHECKED]++;
	if (header->reserved)
		count[SIMFAB_WIRE_BAD_RESERVED]++;
	if (is_ip && !simfab_frame_sums_ok(&frame))
		count[SIMFAB_WIRE_BAD_CSUM]++;
	if (is_bundle(pkt->data, pkt->len) &&
	    !(((u8 *)pkt->data)[BUNDLE_FLAGS] & BUNDLE_DEFERRED) &&
	    csum_fold(csum_partial(pkt->data, pkt->len, 0)))
		count[SIMFAB_WIRE_BAD_CSUM]++;
}
