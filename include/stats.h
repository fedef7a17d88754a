/* SPDX-License-Identifier: GPL-2.0 */
/* Per-CPU counters that live as long as the interface. */
#ifndef IPOIB_STATS_H
#define IPOIB_STATS_H

enum ipoib_counter {
#define IPOIB_COUNTER(name) IPOIB_STAT_##name,
#include "counters.h"
#undef IPOIB_COUNTER
	IPOIB_NR_COUNTERS
};

struct ipoib_stats {
	unsigned long count[IPOIB_NR_COUNTERS];
};

#define ipoib_count_add(iface, name, n) \
	this_cpu_add((iface)->stats->count[IPOIB_STAT_##name], n)
#define ipoib_count(iface, name) ipoib_count_add(iface, name, 1)

#endif
