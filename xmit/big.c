// SPDX-License-Identifier: GPL-2.0
/*
 * BIG TCP: packets that are longer than any message.
 *
 * Such a packet is cut into GSO packets of ordinary size, which share its pages. Each then goes
 * its own way, as a bundle or with LSO, so no peer sees anything new. A receiver that has raised
 * its GRO limit joins the bundles again; see ipoib_rx_allow_merge().
 */
#include <net/gso.h>
#include <net/ip.h>
#include <net/tcp.h>

#include "big.h"

/* Returns how many segments a piece can have. */
static unsigned int ipoib_big_segments(const struct sk_buff *skb, unsigned int mss)
{
	int headers = skb_checksum_start_offset(skb) - IPOIB_HLEN + sizeof(struct tcphdr) +
		      MAX_TCP_OPTION_SPACE;

	if (skb->ip_summed != CHECKSUM_PARTIAL || skb->encapsulation || headers < 0)
		return 1;
	return clamp(((int)IPOIB_BUNDLE_MAX_LEN - headers) / (int)mss, 1, IPOIB_BUNDLE_MAX_SEGS);
}

/* @piece has left segmentation as one long segment, which @skipped segments precede unseen. */
static void ipoib_big_restore(struct sk_buff *piece, unsigned int mss, unsigned int type,
			      unsigned int skipped)
{
	unsigned int payload = piece->len - skb_tcp_all_headers(piece);
	struct skb_shared_info *shared = skb_shinfo(piece);

	if (type & SKB_GSO_TCPV4 && !(type & SKB_GSO_TCP_FIXEDID) && skipped) {
		be16_add_cpu(&ip_hdr(piece)->id, skipped);
		ip_send_check(ip_hdr(piece));
	}
	if (payload <= mss)
		return;
	shared->gso_size = mss;
	shared->gso_segs = DIV_ROUND_UP(payload, mss);
	shared->gso_type = tcp_hdr(piece)->cwr ? type : type & ~SKB_GSO_TCP_ECN;
}

/* Returns the list of pieces, or an error. Either way the caller frees @skb. */
struct sk_buff *ipoib_big_split(struct sk_buff *skb)
{
	unsigned int mss = skb_shinfo(skb)->gso_size, type = skb_shinfo(skb)->gso_type;
	unsigned int segments = ipoib_big_segments(skb, mss), skipped = 0;
	struct sk_buff *pieces, *piece;

	/* TCP keeps a clone for retransmission, and reads the GSO fields there. */
	if (skb_unclone(skb, GFP_ATOMIC))
		return ERR_PTR(-ENOMEM);
	skb_shinfo(skb)->gso_size = segments * mss;
	pieces = skb_gso_segment(skb, NETIF_F_SG | NETIF_F_HW_CSUM);
	if (IS_ERR_OR_NULL(pieces))
		return pieces ?: ERR_PTR(-EINVAL);
	for (piece = pieces; piece && segments > 1; piece = piece->next) {
		ipoib_big_restore(piece, mss, type, skipped);
		skipped += segments - 1;
	}
	return pieces;
}
