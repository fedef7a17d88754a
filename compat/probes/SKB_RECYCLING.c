// SPDX-License-Identifier: GPL-2.0
#include <linux/skbuff.h>
#include <net/page_pool/helpers.h>

static inline struct page *probe(struct sk_buff *skb, struct page_pool *pool, unsigned int *offset)
{
	skb_mark_for_recycle(skb);
	return page_pool_dev_alloc_frag(pool, offset, 1);
}
