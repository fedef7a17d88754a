// SPDX-License-Identifier: GPL-2.0
/* This uses the headers of every probe, and nothing that a supported kernel lacks. */
#include <linux/netdevice.h>
#include <net/rtnetlink.h>
#include <rdma/ib_sa.h>

static inline bool probe(const struct net_device *netdev, const struct sa_path_rec *path)
{
	return netdev->rtnl_link_ops->kind && path->reversible;
}
