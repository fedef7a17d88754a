// SPDX-License-Identifier: GPL-2.0
#include <linux/skbuff.h>

static inline struct sk_buff *probe(void *data)
{
	return napi_build_skb(data, 0);
}
