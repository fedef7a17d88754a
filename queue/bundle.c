// SPDX-License-Identifier: GPL-2.0
/*
 * Bundles: a whole GSO packet, or one with a partial checksum, in one RC message.
 *
 * The packet travels as the stack made it, pseudo-header seed and all, and is
 * delivered as CHECKSUM_PARTIAL, so a host that forwards it finishes the checksum. The
 * header carries no offsets. Both ends read them from the packet with the same
 * function, which trusts nothing.
 */
#include <linux/tcp.h>
#include <linux/udp.h>

#include "bundle.h"
#include "sum.h"

static bool ipoib_layout_transport(u8 protocol, const void *packet, unsigned int readable,
				   unsigned int len, struct ipoib_layout *layout)
{
	const struct tcphdr *tcp = packet + layout->transport;
	const struct udphdr *udp = packet + layout->transport;

	if (protocol == IPPROTO_TCP && readable >= layout->transport + sizeof(*tcp) &&
	    tcp->doff >= 5) {
		layout->check = offsetof(struct tcphdr, check);
		layout->headers = layout->transport + tcp->doff * 4;
		layout->gso_type |= tcp->cwr ? SKB_GSO_TCP_ECN : 0;
		return layout->headers <= readable;
	}
	if (protocol == IPPROTO_UDP && readable >= layout->transport + sizeof(*udp)) {
		layout->check = offsetof(struct udphdr, check);
		layout->headers = layout->transport + sizeof(*udp);
		layout->gso_type = SKB_GSO_UDP_L4;
		return layout->transport + ntohs(udp->len) == len;
	}
	return false;
}

/* Reads at most @readable bytes, which is no more than @len. */
static bool ipoib_layout_read(__be16 type, const void *packet, unsigned int readable,
			      unsigned int len, unsigned int segment_size,
			      struct ipoib_layout *layout)
{
	u8 protocol = ipoib_ip_protocol(type, packet, readable, len, &layout->transport);

	layout->gso_type = type == htons(ETH_P_IP) ? SKB_GSO_TCPV4 : SKB_GSO_TCPV6;
	if (!protocol || len > IPOIB_BUNDLE_MAX_LEN ||
	    !ipoib_layout_transport(protocol, packet, readable, len, layout))
		return false;
	layout->segments = segment_size ? DIV_ROUND_UP(len - layout->headers, segment_size) : 1;
	return layout->segments >= 1 && layout->segments <= IPOIB_BUNDLE_MAX_SEGS;
}

/* A long TCP segment gains from the faster checksum, and from lending its pages. */
static bool ipoib_bundle_is_bulk(const struct sk_buff *skb)
{
	return skb_is_gso(skb) || (skb->data_len >= IPOIB_VECTOR_MIN_LEN &&
				   skb->csum_offset == offsetof(struct tcphdr, check));
}

/**
 * ipoib_bundle_plan - decide whether a packet bound for a connection becomes a bundle
 * @skb: the packet, which starts with a struct ipoib_header
 * @exts: the IPOIB_EXT_* that both ends have agreed to
 * @layout: filled in for a bundle
 *
 * Return: IPOIB_TX_BUNDLE, IPOIB_TX_DEFER, or else what ipoib_csum_plan() says.
 */
enum ipoib_tx_plan ipoib_bundle_plan(const struct sk_buff *skb, unsigned int exts,
				     struct ipoib_layout *layout)
{
	const struct ipoib_header *header = (const void *)skb->data;
	const struct skb_shared_info *shared = skb_shinfo(skb);
	unsigned int len = skb->len - IPOIB_HLEN;

	if (!ipoib_bundle_may_pay(skb) ||
	    !(exts & ((ipoib_bundle_is_bulk(skb) ? IPOIB_EXT_BUNDLE : 0) |
		      (shared->gso_size ? 0 : IPOIB_EXT_DEFER))))
		goto plain;
	if (skb->ip_summed != CHECKSUM_PARTIAL ||
	    !ipoib_layout_read(header->encap.type, header + 1, skb_headlen(skb) - IPOIB_HLEN, len,
			       shared->gso_size, layout) ||
	    skb_checksum_start_offset(skb) != IPOIB_HLEN + layout->transport ||
	    skb->csum_offset != layout->check)
		goto plain;
	if (shared->gso_size &&
	    (shared->gso_type ^ layout->gso_type) & ~(SKB_GSO_DODGY | SKB_GSO_TCP_ECN))
		goto plain;
	return exts & IPOIB_EXT_DEFER ? IPOIB_TX_DEFER : IPOIB_TX_BUNDLE;

plain:
	return ipoib_csum_plan(skb, 0);
}

/* Returns the Internet checksum of the whole message: @bundle, and @skb from @offset on. */
static __sum16 ipoib_bundle_checksum(const struct ipoib_bundle *bundle, const struct sk_buff *skb,
				     unsigned int offset)
{
	return csum_fold(ipoib_skb_sum(skb, offset, csum_partial(bundle, sizeof(*bundle), 0)));
}

/* @skb is a packet that ipoib_bundle_plan() chose. */
void ipoib_bundle_build(struct ipoib_bundle *bundle, const struct sk_buff *skb, bool deferred)
{
	*bundle = (struct ipoib_bundle) {
		.encap.type	= htons(IPOIB_TYPE_BUNDLE),
		.type		= ((const struct ipoib_header *)skb->data)->encap.type,
		.flags		= deferred ? IPOIB_BUNDLE_DEFERRED : 0,
		.hints		= !deferred && skb_has_shared_frag(skb) ? IPOIB_BUNDLE_LENT : 0,
		.segment_size	= htons(skb_shinfo(skb)->gso_size),
	};
	if (!deferred)
		bundle->check = ipoib_bundle_checksum(bundle, skb, IPOIB_HLEN);
}

/**
 * ipoib_bundle_parse - check a received bundle, all but its checksum
 * @bundle: the start of the message
 * @readable: how many bytes can be read at @bundle, at most @len
 * @len: the length of the whole message
 * @exts: the IPOIB_EXT_* that the connection has
 * @layout: filled in if the bundle is well formed
 *
 * Return: true if the bundle is well formed and uses nothing that was not agreed.
 */
bool ipoib_bundle_parse(const struct ipoib_bundle *bundle, unsigned int readable,
			unsigned int len, unsigned int exts, struct ipoib_layout *layout)
{
	if (readable < sizeof(*bundle) || bundle->flags & ~IPOIB_BUNDLE_DEFERRED)
		return false;
	if (bundle->flags & IPOIB_BUNDLE_DEFERRED && !(exts & IPOIB_EXT_DEFER))
		return false;
	if ((bundle->segment_size || !bundle->flags) && !(exts & IPOIB_EXT_BUNDLE))
		return false;
	return ipoib_layout_read(bundle->type, bundle + 1, readable - sizeof(*bundle),
				 len - sizeof(*bundle), ntohs(bundle->segment_size), layout);
}

/* Verifies the bundle's checksum. @skb holds the IP packet. */
bool ipoib_bundle_intact(const struct ipoib_bundle *bundle, const struct sk_buff *skb)
{
	return !ipoib_bundle_checksum(bundle, skb, 0);
}

/* Makes the IP packet in @skb what it was at the sender. Fails only for want of memory. */
bool ipoib_bundle_restore(const struct ipoib_bundle *bundle, const struct ipoib_layout *layout,
			  struct sk_buff *skb)
{
	struct skb_shared_info *shared;

	if (!pskb_may_pull(skb, layout->headers) ||
	    !skb_partial_csum_set(skb, layout->transport, layout->check))
		return false;
	if (layout->segments > 1) {
		shared = skb_shinfo(skb);
		shared->gso_size = ntohs(bundle->segment_size);
		shared->gso_segs = layout->segments;
		shared->gso_type = layout->gso_type | SKB_GSO_DODGY;
	}
	return true;
}
