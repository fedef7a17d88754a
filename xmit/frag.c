// SPDX-License-Identifier: GPL-2.0
/*
 * IP fragmentation to one destination's MTU. The stack would use the interface's,
 * which in connected mode is far above what multicast and some peers take.
 */
#include <net/ip.h>
#include <net/ipv6.h>

#include "frag.h"
#include "wire.h"

/* The state of the stack's fragmenters. The IPv6 one forgets that more fragments may follow. */
struct ipoib_frag_state {
	union {
		struct ip_frag_state v4;
		struct ip6_frag_state v6;
	};
	bool more_follow;
};

/* A socket that discovers the path MTU sets DF, yet wants fragments if need be. */
static int ipoib_frag_begin_v4(struct ipoib_frag_state *cut, struct sk_buff *skb,
			       unsigned int mtu)
{
	unsigned int header;

	if (!pskb_may_pull(skb, sizeof(struct iphdr)))
		return -EMSGSIZE;
	header = ip_hdrlen(skb);
	if ((ip_hdr(skb)->frag_off & htons(IP_DF) && !skb->ignore_df) ||
	    header < sizeof(struct iphdr) || !pskb_may_pull(skb, header))
		return -EMSGSIZE;
	ip_frag_init(skb, header, NET_SKB_PAD + IPOIB_HLEN, mtu - header, false, &cut->v4);
	return 0;
}

/* Only its source may fragment an IPv6 packet, or cut a fragment of one again. */
static int ipoib_frag_begin_v6(struct ipoib_frag_state *cut, struct sk_buff *skb,
			       unsigned int mtu)
{
	struct ip6_frag_state *state = &cut->v6;
	const struct frag_hdr *old;
	u8 *next;
	int header;

	/* The headers that every fragment repeats must leave room in it for data. */
	if (skb->skb_iif || mtu < IPV6_MIN_MTU || !pskb_may_pull(skb, mtu))
		return -EMSGSIZE;
	header = ip6_find_1stfragopt(skb, &next);
	if (header < 0 || header > mtu / 2 || (*next != NEXTHDR_FRAGMENT && !skb->ignore_df))
		return -EMSGSIZE;

	ip6_frag_init(skb, header, mtu - header - sizeof(*old), 0, NET_SKB_PAD + IPOIB_HLEN, next,
		      *next, ipv6_select_ident(dev_net(skb->dev), &ipv6_hdr(skb)->daddr,
					       &ipv6_hdr(skb)->saddr), state);
	if (*next != NEXTHDR_FRAGMENT)
		return 0;

	old = (const struct frag_hdr *)(skb->data + header);
	state->nexthdr = old->nexthdr;
	state->frag_id = old->identification;
	state->offset = ntohs(old->frag_off) & IP6_OFFSET;
	state->ptr += sizeof(*old);
	state->left -= sizeof(*old);
	cut->more_follow = old->frag_off & htons(IP6_MF);
	return 0;
}

static bool ipoib_frag_is_v6(const struct sk_buff *skb)
{
	return IS_ENABLED(CONFIG_IPV6) && skb->protocol == htons(ETH_P_IPV6);
}

/* Only a datagram's first fragment keeps the options that are not marked for copying. */
static void ipoib_frag_strip_options(struct iphdr *ip)
{
	u8 *option = (u8 *)(ip + 1), *end = (u8 *)ip + ip->ihl * 4;
	unsigned int len;

	for (; option < end && *option != IPOPT_END; option += len) {
		len = 1;
		if (*option == IPOPT_NOOP)
			continue;
		if (end - option < 2 || option[1] < 2 || option[1] > end - option)
			break;
		len = option[1];
		if (!IPOPT_COPIED(*option))
			memset(option, IPOPT_NOOP, len);
	}
	ip_send_check(ip);
}

static struct sk_buff *ipoib_frag_next_v4(struct ip_frag_state *state, struct sk_buff *skb)
{
	struct sk_buff *frag = state->left ? ip_frag_next(skb, state) : NULL;

	if (!IS_ERR_OR_NULL(frag) && ip_hdr(frag)->frag_off & htons(IP_OFFSET))
		ipoib_frag_strip_options(ip_hdr(frag));
	return frag;
}

/* Returns NULL after the last fragment. */
static struct sk_buff *ipoib_frag_next(struct ipoib_frag_state *cut, struct sk_buff *skb)
{
	struct sk_buff *frag;

	if (!ipoib_frag_is_v6(skb))
		return ipoib_frag_next_v4(&cut->v4, skb);
	if (!cut->v6.left)
		return NULL;
	frag = ip6_frag_next(skb, &cut->v6);
	if (!IS_ERR(frag) && cut->more_follow)
		((struct frag_hdr *)(frag->data + cut->v6.hlen))->frag_off |= htons(IP6_MF);
	return frag;
}

/* @skb starts at its IP header, and each fragment at a copy of @link. */
static struct sk_buff *ipoib_frag_split(struct sk_buff *skb, const struct ipoib_header *link,
					unsigned int mtu)
{
	struct sk_buff *first = NULL, **end = &first, *frag;
	struct ipoib_frag_state cut = {};
	int err;

	err = ipoib_frag_is_v6(skb) ? ipoib_frag_begin_v6(&cut, skb, mtu) :
				      ipoib_frag_begin_v4(&cut, skb, mtu);
	if (err)
		return ERR_PTR(err);
	while ((frag = ipoib_frag_next(&cut, skb))) {
		if (IS_ERR(frag)) {
			kfree_skb_list(first);
			return frag;
		}
		memcpy(skb_push(frag, IPOIB_HLEN), link, IPOIB_HLEN);
		skb_reset_mac_header(frag);
		*end = frag;
		end = &frag->next;
	}
	return first;
}

/**
 * ipoib_fragment - cut an IP packet into fragments, if it allows that
 * @skb: the packet, which starts with a struct ipoib_header and is not consumed
 * @mtu: the most IP bytes in a fragment, which is less than @skb has
 *
 * Return: a list of fragments, -EMSGSIZE if there must be none, or -ENOMEM.
 */
struct sk_buff *ipoib_fragment(struct sk_buff *skb, unsigned int mtu)
{
	struct ipoib_header link = *(struct ipoib_header *)skb->data;
	struct sk_buff *frags;

	if (skb_is_gso(skb) || skb_network_offset(skb) != IPOIB_HLEN ||
	    skb->protocol != link.encap.type ||
	    (skb->protocol != htons(ETH_P_IP) && !ipoib_frag_is_v6(skb)))
		return ERR_PTR(-EMSGSIZE);
	if (skb->ip_summed == CHECKSUM_PARTIAL && skb_checksum_help(skb))
		return ERR_PTR(-ENOMEM);

	__skb_pull(skb, IPOIB_HLEN);
	frags = ipoib_frag_split(skb, &link, mtu);
	__skb_push(skb, IPOIB_HLEN);
	return frags;
}
