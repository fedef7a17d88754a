// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>

static inline int probe(const struct ethtool_ops *ops)
{
	return ops->set_coalesce(NULL, NULL, NULL, NULL);
}
