// SPDX-License-Identifier: GPL-2.0
/* The counters: their names, their totals, and the one way to count a drop. */
#include "stats.h"
#include "trace.h"

const char ipoib_counter_names[IPOIB_NR_COUNTERS][ETH_GSTRING_LEN] = {
#define IPOIB_COUNTER(name) __stringify(name),
#include "counters.h"
#undef IPOIB_COUNTER
};

int ipoib_stats_create(struct ipoib_iface *iface)
{
	iface->stats = netdev_alloc_pcpu_stats(struct ipoib_stats);
	return iface->stats ? 0 : -ENOMEM;
}

void ipoib_counter_add(struct ipoib_iface *iface, enum ipoib_counter counter, unsigned int n)
{
	struct ipoib_stats *stats = get_cpu_ptr(iface->stats);
	unsigned long flags;

	flags = u64_stats_update_begin_irqsave(&stats->syncp);
	u64_stats_add(&stats->count[counter], n);
	u64_stats_update_end_irqrestore(&stats->syncp, flags);
	put_cpu_ptr(iface->stats);
}

void ipoib_count_drop(struct ipoib_iface *iface, enum ipoib_counter total,
		      enum ipoib_counter reason)
{
	ipoib_counter_add(iface, total, 1);
	ipoib_counter_add(iface, reason, 1);
	trace_ipoib_drop(iface->netdev, reason);
}

/* The stack's nearest reason, for the kfree_skb tracepoint and the drop monitor. */
static enum skb_drop_reason ipoib_tx_drop_reason(enum ipoib_counter reason)
{
	switch (reason) {
	case IPOIB_STAT_tx_drop_header:
		return SKB_DROP_REASON_DEV_HDR;
	case IPOIB_STAT_tx_drop_type:
		return SKB_DROP_REASON_UNHANDLED_PROTO;
	case IPOIB_STAT_tx_drop_too_big:
		return SKB_DROP_REASON_PKT_TOO_BIG;
	case IPOIB_STAT_tx_drop_unresolved:
		return SKB_DROP_REASON_NEIGH_FAILED;
	case IPOIB_STAT_tx_drop_backlog:
		return SKB_DROP_REASON_FULL_RING;
	case IPOIB_STAT_tx_drop_nomem:
		return SKB_DROP_REASON_NOMEM;
	case IPOIB_STAT_tx_drop_down:
		return SKB_DROP_REASON_DEV_READY;
	default:
		return SKB_DROP_REASON_NOT_SPECIFIED;
	}
}

void __ipoib_tx_drop(struct ipoib_iface *iface, struct sk_buff *skb, enum ipoib_counter reason)
{
	ipoib_count_drop(iface, IPOIB_STAT_tx_dropped, reason);
	kfree_skb_reason(skb, ipoib_tx_drop_reason(reason));
}

/* @counter is one of the counters in @stats. */
static u64 ipoib_stats_read(const struct ipoib_stats *stats, const u64_stats_t *counter)
{
	unsigned int start;
	u64 value;

	do {
		start = u64_stats_fetch_begin(&stats->syncp);
		value = u64_stats_read(counter);
	} while (u64_stats_fetch_retry(&stats->syncp, start));
	return value;
}

u64 ipoib_queue_counter_read(const struct ipoib_iface *iface, unsigned int queue,
			     enum ipoib_counter counter)
{
	const struct ipoib_stats *stats;
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		stats = per_cpu_ptr(iface->stats, cpu);
		sum += ipoib_stats_read(stats, &stats->queue[queue][counter]);
	}
	return sum;
}

u64 ipoib_counter_read(const struct ipoib_iface *iface, enum ipoib_counter counter)
{
	const struct ipoib_stats *stats;
	unsigned int queue;
	u64 sum = 0;
	int cpu;

	if (counter < IPOIB_NR_QUEUE_COUNTERS) {
		for (queue = 0; queue < IPOIB_CHANNEL_QUEUE(iface->config.max_channels); queue++)
			sum += ipoib_queue_counter_read(iface, queue, counter);
		return sum;
	}
	for_each_possible_cpu(cpu) {
		stats = per_cpu_ptr(iface->stats, cpu);
		sum += ipoib_stats_read(stats, &stats->count[counter]);
	}
	return sum;
}
