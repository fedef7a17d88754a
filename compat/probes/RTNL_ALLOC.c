// SPDX-License-Identifier: GPL-2.0
#include <net/rtnetlink.h>

static inline bool probe(const struct rtnl_link_ops *ops)
{
	return ops->alloc;
}
