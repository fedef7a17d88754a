// SPDX-License-Identifier: GPL-2.0
/* An outgoing packet's ties to its socket. */
#include "skb.h"

/*
 * Replaces @skb with a private copy in whole single pages. The core would
 * linearise instead, which at a large MTU is an order-5 atomic allocation.
 */
struct sk_buff *ipoib_skb_copy(struct sk_buff *skb)
{
	unsigned int offset = skb_headlen(skb);
	struct sk_buff *copy;
	skb_frag_t *frag;
	int i, err;

	copy = alloc_skb_with_frags(skb_headroom(skb) + offset, skb->data_len, 0, &err,
				    GFP_ATOMIC | __GFP_NOWARN);
	if (!copy)
		return NULL;
	skb_reserve(copy, skb_headroom(skb));
	skb_put_data(copy, skb->data, offset);
	for (i = 0; i < skb_shinfo(copy)->nr_frags; i++) {
		frag = &skb_shinfo(copy)->frags[i];
		skb_copy_bits(skb, offset, skb_frag_address(frag), skb_frag_size(frag));
		offset += skb_frag_size(frag);
	}
	copy->len = skb->len;
	copy->data_len = skb->data_len;
	skb_copy_header(copy, skb);
	skb_shinfo(copy)->tx_flags = skb_shinfo(skb)->tx_flags & SKBTX_ANY_TSTAMP;
	skb_shinfo(copy)->tskey = skb_shinfo(skb)->tskey;

	/* The socket stays charged, by the same amount, until the copy has left. */
	swap(copy->sk, skb->sk);
	swap(copy->destructor, skb->destructor);
	skb_shinfo(copy)->destructor_arg = skb_shinfo(skb)->destructor_arg;
	copy->truesize = skb->truesize;
	consume_skb(skb);
	return copy;
}
