/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_SAMPLE_H
#define IPOIBCTL_SAMPLE_H

#include "kernel/neigh.h"
#include "lib/memory.h"

/**
 * struct sample - the counters at one moment
 * @drops: maps the sample_key() of each chosen interface to its read_drops()
 * @links: maps the same to its read_port_health(), and whether it had "carrier" at the start
 * @tables: the IPv4 and IPv6 neighbour tables
 */
struct sample {
	struct json_object *drops;
	struct json_object *links;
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

/* Returns the interface's member of @links at the start, or NULL if it has come since. */
static inline struct json_object *link_at_start(const struct watch *watch,
						const struct iface *iface)
{
	return get_member(watch->first.links, sample_key(iface));
}

void watch_counters(struct watch *watch, const char *name, double seconds);
void free_watch(struct watch *watch);

#endif
