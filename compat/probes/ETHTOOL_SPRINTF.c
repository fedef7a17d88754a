// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>

static inline void probe(u8 **data)
{
	ethtool_sprintf(data, "%d", 0);
}
