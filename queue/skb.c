// SPDX-License-Identifier: GPL-2.0
/* An outgoing packet's ties to its socket. */
#include "skb.h"
#include "pool.h"

static struct page *ipoib_skb_page(void)
{
	unsigned int offset;

	return IPOIB_USE_POOLS ? ipoib_pool_alloc(PAGE_SIZE, &offset) :
				 alloc_page(GFP_ATOMIC | __GFP_NOWARN);
}

/*
 * Replaces @skb with a private copy in whole single pages. The core would linearise instead,
 * which at a large MTU is an order-5 atomic allocation. Runs with BHs off.
 */
struct sk_buff *ipoib_skb_copy(struct sk_buff *skb)
{
	unsigned int offset = skb_headlen(skb), len, i;
	struct sk_buff *copy;
	struct page *page;

	if (skb->data_len > MAX_SKB_FRAGS * PAGE_SIZE)
		return NULL;
	copy = alloc_skb(skb_headroom(skb) + offset, GFP_ATOMIC | __GFP_NOWARN);
	if (!copy)
		return NULL;
	skb_mark_for_recycle(copy);
	skb_reserve(copy, skb_headroom(skb));
	skb_put_data(copy, skb->data, offset);
	for (i = 0; offset < skb->len; i++, offset += len) {
		page = ipoib_skb_page();
		if (!page) {
			consume_skb(copy);
			return NULL;
		}
		len = min_t(unsigned int, skb->len - offset, PAGE_SIZE);
		skb_fill_page_desc(copy, i, page, 0, len);
		skb_copy_bits(skb, offset, page_address(page), len);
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
