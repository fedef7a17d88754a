/* SPDX-License-Identifier: GPL-2.0 */
/* Per-CPU counters that live as long as the interface. */
#ifndef IPOIB_STATS_H
#define IPOIB_STATS_H

/* Connected-mode queues at most. Queue 0, for datagrams, comes on top. */
#define IPOIB_MAX_CHANNELS 8U

/* Kept for each queue, and shown for each as well as in total. */
#define IPOIB_QUEUE_COUNTERS(X)	\
	X(rx_packets)		\
	X(tx_packets)		\
	X(rx_bytes)		\
	X(tx_bytes)

#define IPOIB_NR_QUEUE_COUNTERS 4

/* In the order of "ethtool -S"; Documentation/configuration.rst explains each. */
#define IPOIB_COUNTERS(X)	\
	IPOIB_QUEUE_COUNTERS(X)	\
	X(tx_errors)		\
	X(rx_dropped)		\
	X(tx_dropped)		\
	X(multicast)		\
	X(rx_drop_short)	\
	X(rx_drop_oversize)	\
	X(rx_drop_type)		\
	X(rx_drop_echo)		\
	X(rx_drop_nomem)	\
	X(rx_wc_errors)		\
	X(rx_csum_hw)		\
	X(rx_csum_bypass)	\
	X(rx_copybreak)		\
	X(rx_rc_packets)	\
	X(tx_rc_packets)	\
	X(tx_csum_hw)		\
	X(tx_csum_sw)		\
	X(tx_lso)		\
	X(tx_drop_header)	\
	X(tx_drop_type)		\
	X(tx_drop_too_big)	\
	X(tx_drop_unresolved)	\
	X(tx_drop_backlog)	\
	X(tx_drop_nomem)	\
	X(tx_drop_down)		\
	X(tx_wc_errors)		\
	X(path_queries)		\
	X(path_failures)	\
	X(join_failures)	\
	X(cm_req_sent)		\
	X(cm_req_received)	\
	X(cm_req_invalid)	\
	X(cm_rep_invalid)	\
	X(cm_crossed_won)	\
	X(cm_crossed_lost)	\
	X(cm_established)	\
	X(cm_failures)		\
	X(cm_closed)		\
	X(rx_bundles)		\
	X(tx_bundles)		\
	X(rx_csum_deferred)	\
	X(tx_csum_deferred)	\
	X(rx_drop_bundle)	\
	X(rx_drop_csum)		\
	X(tx_inline)		\
	X(tx_copied)

#define IPOIB_COUNTER_ID(name) IPOIB_STAT_##name,

enum ipoib_counter {
	IPOIB_COUNTERS(IPOIB_COUNTER_ID)
	IPOIB_NR_COUNTERS
};

struct ipoib_stats {
	unsigned long count[IPOIB_NR_COUNTERS];
	unsigned long queue[1 + IPOIB_MAX_CHANNELS][IPOIB_NR_QUEUE_COUNTERS];
};

#define ipoib_count_add(iface, name, n) \
	this_cpu_add((iface)->stats->count[IPOIB_STAT_##name], n)
#define ipoib_count(iface, name) ipoib_count_add(iface, name, 1)

/* @dir is rx or tx. */
#define ipoib_count_queue(iface, index, dir, packets, bytes)				\
	do {										\
		unsigned long __percpu *__count = (iface)->stats->queue[index];		\
											\
		this_cpu_add(__count[IPOIB_STAT_##dir##_packets], packets);		\
		this_cpu_add(__count[IPOIB_STAT_##dir##_bytes], bytes);			\
	} while (0)

#endif
