/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_CHECKS_H
#define IPOIBCTL_CHECKS_H

#include "check/problems.h"
#include "kernel/neigh.h"

/**
 * struct sample - the counters at one moment
 * @drops: read_drops() of each chosen interface, under its index in decimal
 * @tables: the IPv4 and IPv6 neighbour tables
 */
struct sample {
	struct json_object *drops;
	struct neigh_table tables[2];
};

/* The start, middle and end of the time for which the doctor watches. */
struct watch {
	struct sample first, middle, last;
};

static inline const char *sample_key(const struct iface *iface)
{
	return format("%d", iface->index);
}

/* Each adds what it finds to @problems. */
void check_loaded_driver(struct json_object *problems, bool has_interface);
void check_installed_driver(struct json_object *problems, const char *kernel, struct json_object *module);
void check_core(struct json_object *problems, const char *kernel);
void check_carrier(struct json_object *problems, const struct iface *iface, bool may_be_spare);
void check_peers(struct json_object *problems, const struct iface *iface);
void check_groups(struct json_object *problems, const struct iface *iface);
void check_drops(struct json_object *problems, const struct iface *iface, const struct watch *watch);
void check_neigh_tables(struct json_object *problems, const struct watch *watch);

#endif
