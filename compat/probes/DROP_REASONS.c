// SPDX-License-Identifier: GPL-2.0
#include <linux/skbuff.h>

static inline void probe(struct sk_buff *skb)
{
	kfree_skb_reason(skb, SKB_DROP_REASON_DEV_HDR | SKB_DROP_REASON_DEV_READY |
			 SKB_DROP_REASON_FULL_RING | SKB_DROP_REASON_NEIGH_FAILED |
			 SKB_DROP_REASON_NOMEM | SKB_DROP_REASON_PKT_TOO_BIG |
			 SKB_DROP_REASON_SKB_CSUM | SKB_DROP_REASON_UNHANDLED_PROTO);
}
