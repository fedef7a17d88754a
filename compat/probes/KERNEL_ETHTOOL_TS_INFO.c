// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>

static inline size_t probe(void)
{
	return sizeof(struct kernel_ethtool_ts_info);
}
