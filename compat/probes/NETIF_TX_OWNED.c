// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static inline bool probe(struct netdev_queue *txq)
{
	return netif_tx_owned(txq, 0);
}
