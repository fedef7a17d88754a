/* SPDX-License-Identifier: GPL-2.0 */
/* The Internet checksum of a large packet. */
#ifndef IPOIB_SUM_H
#define IPOIB_SUM_H

#include <linux/skbuff.h>

/* Below this length, saving the vector registers costs more than they gain. */
#define IPOIB_VECTOR_MIN_LEN SZ_16K

__wsum ipoib_skb_sum(const struct sk_buff *skb, unsigned int offset, __wsum sum);

#endif
