/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver is written for the newest kernel. This header, which Kbuild includes in
 * every file, makes older kernels look like that one. No other file tests a version.
 */
#ifndef IPOIB_COMPAT_H
#define IPOIB_COMPAT_H

#include <linux/ethtool.h>
#include <linux/local_lock.h>
#include <linux/netdevice.h>
#include <net/netdev_rx_queue.h>
#include <net/page_pool/helpers.h>
#include <net/rtnetlink.h>

/* From Linux 6.7 on, <net/tcp.h> repeats this definition, which C allows. */
#define TCPOPT_AO 29

#ifndef HAVE_NETIF_TX_OWNED
static inline bool netif_tx_owned(struct netdev_queue *txq, unsigned int cpu)
{
#ifdef CONFIG_PREEMPT_RT
	/* The lock's holder may be another task on this CPU. Bit 0 says that there are waiters. */
	return ((unsigned long)READ_ONCE(txq->_xmit_lock.lock.owner) & ~1UL) ==
	       (unsigned long)current;
#else
	return READ_ONCE(txq->xmit_lock_owner) == cpu;
#endif
}
#endif

#ifndef HAVE_NETDEV_XMIT_SET_MORE
static inline void netdev_xmit_set_more(bool more)
{
	__this_cpu_write(softnet_data.xmit.more, more);
}
#endif

/* Before Linux 6.15, rtnl alone guards the operations of a net_device. */
#ifdef HAVE_NETDEV_OPS_LOCK
#define netdev_forgo_ops_lock(netdev) ((netdev)->request_ops_lock = false)
#else
#define netdev_forgo_ops_lock(netdev) do { } while (0)
#define netdev_need_ops_lock(netdev) false
#define netdev_lock_ops(netdev) do { } while (0)
#define netdev_unlock_ops(netdev) do { } while (0)
#define alloc_netdev_dummy(size) NULL
#endif

/* Where ethtool always holds rtnl, the field that asks for it becomes one that we leave 0. */
#ifndef ETHTOOL_OP_NEEDS_RTNL_GLINK
#define op_needs_rtnl supported_ring_params
#define ETHTOOL_OP_NEEDS_RTNL_GLINK		0
#define ETHTOOL_OP_NEEDS_RTNL_SCHANNELS		0
#define ETHTOOL_OP_NEEDS_RTNL_SCOALESCE		0
#define ETHTOOL_OP_NEEDS_RTNL_SPFLAGS		0
#define ETHTOOL_OP_NEEDS_RTNL_SRINGPARAM	0
#endif

/* Before Linux 6.6, one operation did the work of these two. */
#ifndef HAVE_NDO_HWTSTAMP
#define ndo_hwtstamp_get ndo_eth_ioctl
#define ndo_hwtstamp_set ndo_eth_ioctl
#endif

/* Before Linux 6.3, only IPv6 has BIG TCP. */
#ifndef HAVE_GRO_IPV4_MAX_SIZE
#define gro_ipv4_max_size gro_max_size
#endif

#ifdef CONFIG_X86_64
#include <asm/fpu/api.h>
#define avx2_usable() \
	(boot_cpu_has(X86_FEATURE_AVX) && boot_cpu_has(X86_FEATURE_AVX2) && irq_fpu_usable())
#else
#define avx2_usable() false
#define kernel_fpu_begin() do { } while (0)
#define kernel_fpu_end() do { } while (0)
#endif

/* Tells whether RPS or RFS is set up for an RX queue. */
static inline bool netdev_rx_queue_steers(const struct netdev_rx_queue *rxq)
{
#ifdef CONFIG_RPS
	return rcu_access_pointer(rxq->rps_map) || READ_ONCE(rxq->rps_flow_table);
#else
	return false;
#endif
}

#ifndef HAVE_KERNEL_ETHTOOL_TS_INFO
#define kernel_ethtool_ts_info ethtool_ts_info
#endif

/* Before Linux 6.11, disabling BHs excludes the CPU's other tasks even on PREEMPT_RT. */
#ifndef local_lock_nested_bh
#define local_lock_nested_bh(lock) lockdep_assert_in_softirq()
#define local_unlock_nested_bh(lock) do { } while (0)
#endif

/*
 * Before Linux 6.7, a page pool hands out either whole pages or fragments, and a flag
 * says which. The driver takes fragments from the pools that no device writes to.
 */
#ifdef PP_FLAG_PAGE_FRAG
static inline struct page_pool *compat_page_pool_create(const struct page_pool_params *params)
{
	struct page_pool_params copy = *params;

	if (!copy.max_len)
		copy.flags |= PP_FLAG_PAGE_FRAG;
	return page_pool_create(&copy);
}

#define page_pool_create compat_page_pool_create
#endif

/* Older page pools unmap a page only when it returns, which may be after its device has gone. */
#ifdef HAVE_PAGE_POOL_DMA_MAPPED
#define PAGE_POOL_UNMAPS_ON_DESTROY true
#else
#define PAGE_POOL_UNMAPS_ON_DESTROY false
#endif

/*
 * The next three shims adapt a callback of the driver to an older prototype. A macro with
 * parameters expands where the function is defined, and not where its address is taken.
 */
#ifndef HAVE_UNSIGNED_PATH_COUNT
#define ipoib_path_answered(status, rec, count, context) \
	ipoib_path_answered(status, rec, int signed_count, context)
#endif

#ifndef HAVE_NDO_SET_RX_MODE_ASYNC
#define ndo_set_rx_mode_async ndo_set_rx_mode
#define ipoib_netdev_set_rx_mode(...)							\
	compat_set_rx_mode(__VA_ARGS__);						\
	static void ipoib_netdev_set_rx_mode(struct net_device *netdev)			\
	{										\
		compat_set_rx_mode(netdev, NULL, NULL);					\
	}										\
	static int compat_set_rx_mode(__VA_ARGS__)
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

#define ipoib_newlink(...)								\
	compat_newlink(__VA_ARGS__);							\
	static int ipoib_newlink(struct net *net, struct net_device *netdev,		\
				 struct nlattr *tb[], struct nlattr *data[],		\
				 struct netlink_ext_ack *extack)			\
	{										\
		struct rtnl_newlink_params params = { net, tb, data };			\
											\
		return compat_newlink(netdev, &params, extack);				\
	}										\
	static int compat_newlink(__VA_ARGS__)
#endif

#endif
