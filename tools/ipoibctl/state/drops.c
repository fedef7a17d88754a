// SPDX-License-Identifier: GPL-2.0
/* Picks out the ethtool counters that count lost packets. */
#include "state/drops.h"

#include "kernel/ethtool.h"
#include "lib/text.h"
#include "lib/value.h"

/*
 * Our driver counts drops by cause. The echo of our own multicast packet is not a loss, and
 * neither is a bundle of rewritten pages, which TCP sends again.
 */
static bool counts_loss(const struct iface *iface, const char *name)
{
	if (!iface->ours)
		return streq(name, "rx_dropped") || streq(name, "tx_dropped") ||
		       streq(name, "tx_errors");
	if (starts_with(name, "rx_drop_"))
		return !streq(name, "rx_drop_echo") && !streq(name, "rx_drop_rewritten");
	return starts_with(name, "tx_drop_") || ends_with(name, "_wc_errors") ||
	       ends_with(name, "_post_errors");
}

/* Returns an object with each counter of lost packets that is not zero. */
struct json_object *read_drops(const struct iface *iface)
{
	struct json_object *counters = ethtool_counters(iface) ?: new_object();
	struct json_object *drops = new_object();
	struct json_object_iter counter;

	json_object_object_foreachC(counters, counter)
		if (counts_loss(iface, counter.key) && json_object_get_int64(counter.val))
			set_member(drops, counter.key, json_object_get(counter.val));
	json_object_put(counters);
	return drops;
}
