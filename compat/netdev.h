/* SPDX-License-Identifier: GPL-2.0 */
/* Shims for the net_device, its operations and its queues. */
#ifndef IPOIB_COMPAT_NETDEV_H
#define IPOIB_COMPAT_NETDEV_H

#include <linux/netdevice.h>
#include <net/netdev_queues.h>
#include <net/netdev_rx_queue.h>

#ifndef HAVE_NETIF_TX_OWNED
#define netif_tx_owned compat_netif_tx_owned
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
#define netdev_xmit_set_more(value) __this_cpu_write(softnet_data.xmit.more, value)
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

#ifndef HAVE_NDO_ETH_IOCTL
#define ndo_eth_ioctl ndo_do_ioctl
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

/* Before Linux 5.19, neither has, and no limit lies above this one. */
#ifndef GRO_LEGACY_MAX_SIZE
#define GRO_LEGACY_MAX_SIZE UINT_MAX
#define gro_max_size gso_max_size
#endif

#ifndef TSO_LEGACY_MAX_SIZE
#define netif_set_tso_max_size netif_set_gso_max_size
#endif

#ifndef HAVE_NAPI_DEFAULT_WEIGHT
#undef netif_napi_add
#define netif_napi_add(...) netif_napi_add(__VA_ARGS__, NAPI_POLL_WEIGHT)
#endif

#ifndef HAVE_TXQ_TRANS_COND_UPDATE
#define txq_trans_cond_update(txq) WRITE_ONCE((txq)->trans_start, jiffies)
#endif

/* If this fails halfway, the RX queues have changed, which only RPS can see. */
#ifndef HAVE_SET_REAL_NUM_QUEUES
#define netif_set_real_num_queues compat_set_real_num_queues
static inline int netif_set_real_num_queues(struct net_device *netdev, unsigned int tx,
					    unsigned int rx)
{
	return netif_set_real_num_rx_queues(netdev, rx) ?: netif_set_real_num_tx_queues(netdev, tx);
}
#endif

/* @room is read again after each barrier. ipoib_verbs_sent() relies on the second one. */
#ifndef netif_txq_maybe_stop
#define netif_txq_maybe_stop(txq, room, stop_below, start_at)				\
	({										\
		int __running = (room) >= (stop_below);					\
											\
		if (unlikely(!__running)) {						\
			netif_tx_stop_queue(txq);					\
			/* Pairs with netif_txq_completed_wake(). */			\
			smp_mb__after_atomic();						\
			__running = (room) >= (start_at) ? -1 : 0;			\
			if (__running)							\
				netif_tx_start_queue(txq);				\
		}									\
		__running;								\
	})
#endif

#ifndef netif_txq_completed_wake
#define netif_txq_completed_wake(txq, packets, bytes, room, start_at)			\
	do {										\
		netdev_tx_completed_queue(txq, packets, bytes);				\
		/* Pairs with netif_txq_maybe_stop(). */				\
		smp_mb();								\
		if ((packets) && netif_tx_queue_stopped(txq) && (room) >= (start_at))	\
			netif_tx_wake_queue(txq);					\
	} while (0)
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

#ifndef HAVE_SELECT_QUEUE_WITHOUT_FALLBACK
#define ipoib_tx_select_queue(...) \
	ipoib_tx_select_queue(__VA_ARGS__, select_queue_fallback_t unused)
#endif

#endif
