// SPDX-License-Identifier: GPL-2.0
/* Linux 5.10 and EL 8.10 have these, and there are no shims for them. */
#include <linux/ethtool.h>
#include <rdma/ib_verbs.h>

static inline bool probe(const struct ethtool_ops *ops, struct ib_device *ibdev,
			 struct netdev_nested_priv *priv)
{
	return ops->get_link_ext_state && ib_uses_virt_dma(ibdev) && priv->data;
}
