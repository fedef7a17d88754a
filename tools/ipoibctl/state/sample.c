// SPDX-License-Identifier: GPL-2.0
/* Samples the counters over an interval, so that a check can tell which ones are rising. */
#include "state/sample.h"

#include "kernel/iface.h"
#include "kernel/neigh.h"
#include "lib/clock.h"
#include "lib/compiler.h"
#include "lib/value.h"
#include "state/discover.h"
#include "state/drops.h"
#include "state/health.h"

static struct sample take_sample(const struct iface *list)
{
	struct sample sample = {
		.drops	= new_object(),
		.links	= new_object(),
		.tables	= { { .family = AF_INET }, { .family = AF_INET6 } },
	};
	const struct iface *iface;

	for_each_chosen(iface, list) {
		struct json_object *link = read_port_health(iface) ?: new_object();

		set_bool(set_member(sample.links, sample_key(iface), link), "carrier",
			 iface->carrier);
		set_member(sample.drops, sample_key(iface), read_drops(iface));
	}
	for (size_t i = 0; i < ARRAY_SIZE(sample.tables); i++)
		read_neigh_table(&sample.tables[i]);
	return sample;
}

/* Watches the interface called @name, or all interfaces if @name is NULL. */
void watch_counters(struct watch *watch, const char *name, double seconds)
{
	const struct iface *list = find_ifaces(name);

	watch->first = take_sample(list);
	pause_for(seconds / 2);
	watch->middle = take_sample(list);
	pause_for(seconds / 2);
	watch->last = take_sample(list);
}

static void free_sample(struct sample *sample)
{
	json_object_put(sample->drops);
	json_object_put(sample->links);
}

void free_watch(struct watch *watch)
{
	free_sample(&watch->first);
	free_sample(&watch->middle);
	free_sample(&watch->last);
}
