/* SPDX-License-Identifier: GPL-2.0 */
/* Per-CPU counters that live as long as the interface. */
#ifndef IPOIB_STATS_H
#define IPOIB_STATS_H

#include <linux/ethtool.h>
#include <linux/u64_stats_sync.h>

#include "iface.h"

/* Only the parent interface of a port that can reach 400 Gb/s may have more than the first. */
#define IPOIB_CHANNELS		8U
#define IPOIB_MAX_CHANNELS	16U

/* ethtool and debugfs number the queues this way, whatever TX queues the stack uses. */
#define IPOIB_UD_QUEUE			0
#define IPOIB_CHANNEL_QUEUE(index)	(1 + (index))

/* The first few counters are kept for each queue, and shown for each as well as in total. */
#define IPOIB_NR_QUEUE_COUNTERS 4

enum ipoib_counter {
#define IPOIB_COUNTER(name) IPOIB_STAT_##name,
#include "counters.h"
#undef IPOIB_COUNTER
	IPOIB_NR_COUNTERS
};

struct ipoib_stats {
	u64_stats_t count[IPOIB_NR_COUNTERS];
	u64_stats_t queue[IPOIB_CHANNEL_QUEUE(IPOIB_MAX_CHANNELS)][IPOIB_NR_QUEUE_COUNTERS];
	struct u64_stats_sync syncp;
};

extern const char ipoib_counter_names[IPOIB_NR_COUNTERS][ETH_GSTRING_LEN];

int ipoib_stats_create(struct ipoib_iface *iface);
u64 ipoib_counter_read(const struct ipoib_iface *iface, enum ipoib_counter counter);
u64 ipoib_queue_counter_read(const struct ipoib_iface *iface, unsigned int queue,
			     enum ipoib_counter counter);
void ipoib_counter_add(struct ipoib_iface *iface, enum ipoib_counter counter, unsigned int n);
void ipoib_count_drop(struct ipoib_iface *iface, enum ipoib_counter total,
		      enum ipoib_counter reason);
void __ipoib_tx_drop(struct ipoib_iface *iface, struct sk_buff *skb, enum ipoib_counter reason);

static inline void ipoib_counter_add_bh(struct ipoib_iface *iface, enum ipoib_counter counter,
					unsigned int n)
{
	struct ipoib_stats *stats = this_cpu_ptr(iface->stats);

	u64_stats_update_begin(&stats->syncp);
	u64_stats_add(&stats->count[counter], n);
	u64_stats_update_end(&stats->syncp);
}

static inline void __ipoib_count_queue(struct ipoib_iface *iface, unsigned int queue,
				       enum ipoib_counter packet_counter, unsigned int packets,
				       enum ipoib_counter byte_counter, unsigned int bytes)
{
	struct ipoib_stats *stats = this_cpu_ptr(iface->stats);

	u64_stats_update_begin(&stats->syncp);
	u64_stats_add(&stats->queue[queue][packet_counter], packets);
	u64_stats_add(&stats->queue[queue][byte_counter], bytes);
	u64_stats_update_end(&stats->syncp);
}

/* These may be used in any context but hard IRQ. */
#define ipoib_count(iface, name) ipoib_counter_add(iface, IPOIB_STAT_##name, 1)
#define ipoib_tx_drop(iface, skb, reason) __ipoib_tx_drop(iface, skb, IPOIB_STAT_tx_drop_##reason)
#define ipoib_rx_drop(iface, reason) \
	ipoib_count_drop(iface, IPOIB_STAT_rx_dropped, IPOIB_STAT_rx_drop_##reason)

/* These are for the data path, which runs with BHs off. @dir is rx or tx. */
#define ipoib_count_bh(iface, name, n) ipoib_counter_add_bh(iface, IPOIB_STAT_##name, n)
#define ipoib_count_queue(iface, queue, dir, nr_packets, nr_bytes)			\
	__ipoib_count_queue(iface, queue, IPOIB_STAT_##dir##_packets, nr_packets,	\
			    IPOIB_STAT_##dir##_bytes, nr_bytes)

#endif
