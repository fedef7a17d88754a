/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_NEIGH_H
#define IPOIBCTL_NEIGH_H

#include <linux/neighbour.h>

#include "kernel/iface.h"

struct neighbour {
	const char *ip;
	struct hwaddr address;
	long long idle_ms;
};

/**
 * struct neigh_table - the kernel's table of one family, which all namespaces share
 * @family: AF_INET or AF_INET6. The caller of read_neigh_table() sets it.
 * @entries: the number of entries that count against @limit
 * @limit: gc_thresh3, or 0 if the kernel has no table for @family
 * @overflows: the number of times that a new entry was refused
 */
struct neigh_table {
	int family;
	long long entries;
	long long limit;
	long long overflows;
};

void visit_neighbours(const struct iface *iface,
		      void (*visit)(const struct neighbour *neighbour, struct json_object *data),
		      struct json_object *data);
struct json_object *unresolved_neighbours(const struct iface *iface);
void read_neigh_table(struct neigh_table *table);

#endif
