// SPDX-License-Identifier: GPL-2.0
/* The counters: their names, their sums, and the one way to count a drop. */
#include "iface.h"
#include "trace.h"

const char ipoib_counter_names[IPOIB_NR_COUNTERS][ETH_GSTRING_LEN] = {
#define IPOIB_COUNTER(name) __stringify(name),
#include "counters.h"
#undef IPOIB_COUNTER
};

void ipoib_count_drop(struct ipoib_iface *iface, enum ipoib_counter total,
		      enum ipoib_counter reason)
{
	this_cpu_inc(iface->stats->count[total]);
	this_cpu_inc(iface->stats->count[reason]);
	trace_ipoib_drop(iface->netdev, reason);
}

u64 ipoib_queue_counter_read(const struct ipoib_iface *iface, unsigned int queue,
			     enum ipoib_counter counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(iface->stats, cpu)->queue[queue][counter]);
	return sum;
}

u64 ipoib_counter_read(const struct ipoib_iface *iface, enum ipoib_counter counter)
{
	unsigned int queue;
	u64 sum = 0;
	int cpu;

	if (counter < IPOIB_NR_QUEUE_COUNTERS) {
		for (queue = 0; queue <= iface->max_channels; queue++)
			sum += ipoib_queue_counter_read(iface, queue, counter);
		return sum;
	}
	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(iface->stats, cpu)->count[counter]);
	return sum;
}
