// SPDX-License-Identifier: GPL-2.0
/* Samples the counters over an interval, so that a check can tell which ones are rising. */
#include "state/sample.h"

#include <unistd.h>

#include "kernel/iface.h"
#include "kernel/neigh.h"
#include "lib/compiler.h"
#include "lib/value.h"
#include "state/discover.h"
#include "state/drops.h"

static struct sample take_sample(const struct iface *list)
{
	struct sample sample = {
		.drops	= new_object(),
		.tables	= { { .family = AF_INET }, { .family = AF_INET6 } },
	};
	const struct iface *iface;

	for_each_chosen(iface, list)
		set_member(sample.drops, sample_key(iface), read_drops(iface));
	for (size_t i = 0; i < ARRAY_SIZE(sample.tables); i++)
		read_neigh_table(&sample.tables[i]);
	return sample;
}

/* Watches the interface called @name, or all interfaces if @name is NULL. */
void watch_counters(struct watch *watch, const char *name, double seconds)
{
	const struct iface *list = find_ifaces(name);
	useconds_t half = seconds * 1e6 / 2;

	watch->first = take_sample(list);
	usleep(half);
	watch->middle = take_sample(list);
	usleep(half);
	watch->last = take_sample(list);
}

void free_watch(struct watch *watch)
{
	json_object_put(watch->first.drops);
	json_object_put(watch->middle.drops);
	json_object_put(watch->last.drops);
}
