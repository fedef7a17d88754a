/* SPDX-License-Identifier: GPL-2.0 */
/* IP fragmentation to one destination's MTU. */
#ifndef IPOIB_FRAG_H
#define IPOIB_FRAG_H

#include <linux/skbuff.h>

struct sk_buff *ipoib_fragment(struct sk_buff *skb, unsigned int mtu);

#endif
