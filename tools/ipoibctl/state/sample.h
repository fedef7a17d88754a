/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_SAMPLE_H
#define IPOIBCTL_SAMPLE_H

#include "kernel/neigh.h"
#include "lib/memory.h"

/**
 * struct sample - the counters at one moment
 * @drops: maps the sample_key() of each chosen interface to its read_drops()
 * @tables: the IPv4 and IPv6 neighbour tables
 */
struct sample {
	struct json_object *drops;
	struct neigh_table tables[2];
};

/* A watch holds a sample from the start, the middle and the end of the interval. */
struct watch {
	struct sample first, middle, last;
};

static inline const char *sample_key(const struct iface *iface)
{
	return format("%d", iface->index);
}

void watch_counters(struct watch *watch, const char *name, double seconds);
void free_watch(struct watch *watch);

#endif
