/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The enhanced back end: datagrams on the queues of the HCA's driver, the *provider*, which
 * shares our net_device (struct rdma_netdev). The functions here run under rtnl, except for
 * ipoib_enhanced_free() and ipoib_enhanced_add_stats(). Those from ipoib_enhanced_sync() to
 * ipoib_enhanced_resume() need netdev_lock_ops() too.
 */
#ifndef IPOIB_ENHANCED_H
#define IPOIB_ENHANCED_H

#include "ud.h"

bool ipoib_enhanced_is_offered(const struct ipoib_port *port,
			       struct rdma_netdev_alloc_params *params);
int ipoib_enhanced_create(struct ipoib_iface *iface, struct ipoib_iface *parent,
			  ipoib_heard_fn heard, const char **why);
void ipoib_enhanced_uninit(struct ipoib_enhanced *enhanced);
void ipoib_enhanced_free(struct ipoib_enhanced *enhanced);

const char *ipoib_enhanced_sync(struct ipoib_enhanced *enhanced);
void ipoib_enhanced_close(struct ipoib_enhanced *enhanced);
void ipoib_enhanced_pause(struct ipoib_enhanced *enhanced);
void ipoib_enhanced_resume(struct ipoib_enhanced *enhanced);

const struct net_device_ops *ipoib_enhanced_netdev_ops(const struct ipoib_enhanced *enhanced);
const struct ethtool_ops *ipoib_enhanced_ethtool_ops(const struct ipoib_enhanced *enhanced);
void ipoib_enhanced_add_stats(struct ipoib_enhanced *enhanced, struct rtnl_link_stats64 *stats);

static inline bool ipoib_is_enhanced(const struct ipoib_iface *iface)
{
	return READ_ONCE(iface->ud)->ops == &ipoib_enhanced_ops;
}

#endif
