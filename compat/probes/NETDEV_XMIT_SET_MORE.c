// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static inline void probe(void)
{
	netdev_xmit_set_more(false);
}
