/* SPDX-License-Identifier: GPL-2.0 */
/*
 * IP fragmentation for kernels before 5.3, whose own is not exported. These do what xmit/frag.c
 * needs of their namesakes. Each fragment is a copy.
 */
#ifndef IPOIB_COMPAT_FRAG_H
#define IPOIB_COMPAT_FRAG_H

#ifndef HAVE_IP_FRAG_STATE
#include <net/ip.h>
#include <net/ipv6.h>

/**
 * struct compat_frag_state - how far a packet has been cut
 * @hlen: the length of the headers that each fragment repeats
 * @mtu: the most payload in a fragment
 * @headroom: the room to leave before each fragment
 * @ptr: where the payload of the next fragment starts in the packet
 * @left: how much payload remains
 * @offset: where the next fragment belongs in its datagram
 * @chain: where an IPv6 packet names the header that follows @hlen
 * @nexthdr: the header that follows an IPv6 fragment header
 * @frag_id: the identification of an IPv6 datagram
 */
struct compat_frag_state {
	unsigned int hlen;
	unsigned int mtu;
	unsigned int headroom;
	unsigned int ptr;
	unsigned int left;
	unsigned int offset;
	unsigned int chain;
	u8 nexthdr;
	__be32 frag_id;
};

/* Returns the next fragment, with @gap zero bytes between its headers and its payload. */
static inline struct sk_buff *compat_frag_cut(struct sk_buff *skb, struct compat_frag_state *state,
					      unsigned int gap)
{
	unsigned int len = state->left <= state->mtu ? state->left : round_down(state->mtu, 8);
	struct sk_buff *frag;

	frag = alloc_skb(state->headroom + state->hlen + gap + len, GFP_ATOMIC);
	if (!frag)
		return NULL;
	skb_reserve(frag, state->headroom);
	skb_reset_network_header(frag);
	skb_set_transport_header(frag, state->hlen + gap);
	skb_put_data(frag, skb->data, state->hlen);
	skb_put_zero(frag, gap);
	skb_copy_bits(skb, state->ptr, skb_put(frag, len), len);

	frag->dev = skb->dev;
	frag->protocol = skb->protocol;
	frag->priority = skb->priority;
	frag->mark = skb->mark;
	skb_copy_hash(frag, skb);
	skb_dst_copy(frag, skb);
	if (skb->sk)
		skb_set_owner_w(frag, skb->sk);

	state->ptr += len;
	state->offset += len;
	state->left -= len;
	return frag;
}

static inline void compat_ip_frag_init(struct sk_buff *skb, unsigned int hlen,
				       unsigned int headroom, unsigned int mtu, bool df,
				       struct compat_frag_state *state)
{
	*state = (struct compat_frag_state) {
		.hlen = hlen, .mtu = mtu, .headroom = headroom,
		.ptr = hlen, .left = skb->len - hlen,
		.offset = (ntohs(ip_hdr(skb)->frag_off) & IP_OFFSET) * 8,
	};
}

static inline struct sk_buff *compat_ip_frag_next(struct sk_buff *skb,
						  struct compat_frag_state *state)
{
	unsigned int offset = state->offset;
	struct sk_buff *frag = compat_frag_cut(skb, state, 0);
	struct iphdr *ip;

	if (!frag)
		return ERR_PTR(-ENOMEM);
	ip = ip_hdr(frag);
	ip->tot_len = htons(frag->len);
	ip->frag_off = (ip->frag_off & htons(IP_MF)) |
		       htons(offset / 8 | (state->left ? IP_MF : 0));
	ip_send_check(ip);
	return frag;
}

static inline void compat_ip6_frag_init(struct sk_buff *skb, unsigned int hlen, unsigned int mtu,
					unsigned short tailroom, int headroom, u8 *chain,
					u8 nexthdr, __be32 frag_id, struct compat_frag_state *state)
{
	*state = (struct compat_frag_state) {
		.hlen = hlen, .mtu = mtu, .headroom = headroom,
		.ptr = hlen, .left = skb->len - hlen,
		.chain = chain - skb->data, .nexthdr = nexthdr, .frag_id = frag_id,
	};
}

static inline struct sk_buff *compat_ip6_frag_next(struct sk_buff *skb,
						   struct compat_frag_state *state)
{
	unsigned int offset = state->offset;
	struct sk_buff *frag = compat_frag_cut(skb, state, sizeof(struct frag_hdr));
	struct frag_hdr *header;

	if (!frag)
		return ERR_PTR(-ENOMEM);
	frag->data[state->chain] = NEXTHDR_FRAGMENT;
	ipv6_hdr(frag)->payload_len = htons(frag->len - sizeof(struct ipv6hdr));
	header = (struct frag_hdr *)(frag->data + state->hlen);
	header->nexthdr = state->nexthdr;
	header->frag_off = htons(offset | (state->left ? IP6_MF : 0));
	header->identification = state->frag_id;
	return frag;
}

#define ip_frag_state compat_frag_state
#define ip_frag_init compat_ip_frag_init
#define ip_frag_next compat_ip_frag_next
#define ip6_frag_state compat_frag_state
#define ip6_frag_init compat_ip6_frag_init
#define ip6_frag_next compat_ip6_frag_next
#endif

#endif
