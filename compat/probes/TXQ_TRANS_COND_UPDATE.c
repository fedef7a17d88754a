// SPDX-License-Identifier: GPL-2.0
#include <linux/netdevice.h>

static inline void probe(struct netdev_queue *txq)
{
	txq_trans_cond_update(txq);
}
