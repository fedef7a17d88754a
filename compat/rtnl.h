/* SPDX-License-Identifier: GPL-2.0 */
/* Shims for the rtnetlink link type. */
#ifndef IPOIB_COMPAT_RTNL_H
#define IPOIB_COMPAT_RTNL_H

#include <net/rtnetlink.h>

/*
 * Before Linux 5.14 the core allocates a link itself, so a child that netlink makes has no room
 * for the adapter's queues. The first macro defines the operations that the second names.
 */
#ifdef HAVE_RTNL_ALLOC
#define RTNL_LINK_ALLOC(function) .alloc = (function),
#else
#define ipoib_alloc(...)								\
	compat_unused_alloc(__VA_ARGS__) __maybe_unused;				\
	static void compat_link_setup(struct net_device *netdev)			\
	{										\
		ipoib_netdev_setup(netdev);						\
		ipoib_netdev_place(netdev, sizeof(struct rdma_netdev), IPOIB_CHANNELS, NULL); \
	}										\
	static unsigned int compat_link_queues(void)					\
	{										\
		return IPOIB_CHANNEL_QUEUE(IPOIB_CHANNELS);				\
	}										\
	static struct net_device *compat_unused_alloc(__VA_ARGS__)
#define RTNL_LINK_ALLOC(function)							\
	.setup = compat_link_setup,							\
	.priv_size = ipoib_netdev_priv_size(sizeof(struct rdma_netdev)),		\
	.get_num_tx_queues = compat_link_queues,					\
	.get_num_rx_queues = compat_link_queues,
#endif

#ifndef HAVE_RTNL_NEWLINK_PARAMS
struct rtnl_newlink_params {
	struct net *src_net;
	struct nlattr **tb;
	struct nlattr **data;
};

static inline struct net *rtnl_newlink_link_net(struct rtnl_newlink_params *params)
{
	return params->src_net;
}

/* Where the core allocates the link, it lets the request choose the number of queues. */
static inline int compat_check_queues(const struct net_device *netdev, unsigned int queues,
				      struct netlink_ext_ack *extack)
{
	if (__is_defined(HAVE_RTNL_ALLOC) ||
	    min(netdev->num_tx_queues, netdev->num_rx_queues) >= queues)
		return 0;
	NL_SET_ERR_MSG(extack, "Too few queues; leave numtxqueues and numrxqueues out");
	return -EINVAL;
}

#define ipoib_newlink(...)								\
	compat_newlink(__VA_ARGS__);							\
	static int ipoib_newlink(struct net *net, struct net_device *netdev,		\
				 struct nlattr *tb[], struct nlattr *data[],		\
				 struct netlink_ext_ack *extack)			\
	{										\
		struct rtnl_newlink_params params = { net, tb, data };			\
											\
		return compat_check_queues(netdev, IPOIB_CHANNEL_QUEUE(IPOIB_CHANNELS), extack) ?: \
		       compat_newlink(netdev, &params, extack);				\
	}										\
	static int compat_newlink(__VA_ARGS__)
#endif

#endif
