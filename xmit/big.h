/* SPDX-License-Identifier: GPL-2.0 */
/* BIG TCP: packets that are longer than any message. */
#ifndef IPOIB_BIG_H
#define IPOIB_BIG_H

#include "bundle.h"

static inline bool ipoib_is_big(const struct sk_buff *skb)
{
	return unlikely(skb->len > IPOIB_HLEN + IPOIB_BUNDLE_MAX_LEN) && skb_is_gso(skb) &&
	       skb_is_gso_tcp(skb);
}

struct sk_buff *ipoib_big_split(struct sk_buff *skb);

#endif
