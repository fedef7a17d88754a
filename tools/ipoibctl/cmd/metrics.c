// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl metrics" turns the state and the doctor's findings into samples for Prometheus. */
#include "check/problems.h"
#include "cmd/command.h"
#include "lib/compiler.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/text.h"
#include "state/discover.h"
#include "state/groups.h"
#include "state/health.h"
#include "state/peers.h"

#define BYTES_PER_MEGABIT 125000

/* Returns the new sample's labels. "device" is node-exporter's name for an interface. */
static struct json_object *add_sample(struct json_object *samples, const char *name,
				      const char *device, long long value)
{
	struct json_object *sample = append_item(samples, new_object()), *labels;

	set_text(sample, "name", format("ipoib_%s", name));
	labels = set_member(sample, "labels", new_object());
	if (device)
		set_text(labels, "device", device);
	set_number(sample, "value", value);
	return labels;
}

/* @keys has spaces between its words. */
static void copy_labels(struct json_object *labels, struct json_object *row, const char *keys)
{
	char *rest = format("%s", keys), *key;

	while ((key = next_word(&rest)))
		if (get_member(row, key))
			copy_member(labels, row, key);
}

static void add_status(struct json_object *samples, struct json_object *row)
{
	const char *device = get_text(row, "interface");
	struct json_object_iter drop;

	copy_labels(add_sample(samples, "interface_info", device, 1), row,
		    "driver version port pkey membership mode backend");
	add_sample(samples, "carrier", device, get_number(row, "carrier"));
	set_text(add_sample(samples, "carrier_reason", device, 1), "reason",
		 get_text(row, "state"));
	add_sample(samples, "mtu_bytes", device, get_number(row, "mtu"));
	if (get_member(row, "mbps"))
		add_sample(samples, "rate_bytes_per_second", device,
			   get_number(row, "mbps") * BYTES_PER_MEGABIT);
	json_object_object_foreachC(get_member(row, "drops"), drop)
		set_text(add_sample(samples, "drops_total", device,
				    json_object_get_int64(drop.val)),
			 "cause", drop.key);
}

static void add_health(struct json_object *samples, const struct iface *iface)
{
	struct json_object *health = read_port_health(iface);

	if (!health)
		return;
	add_sample(samples, "link_downs_total", iface->name, get_number(health, "downs"));
	add_sample(samples, "best_rate_bytes_per_second", iface->name,
		   get_number(health, "best_mbps") * BYTES_PER_MEGABIT);
	if (iface->carrier && get_member(health, "sa"))
		add_sample(samples, "subnet_manager_up", iface->name,
			   !subnet_manager_is_lost(health));
	json_object_put(health);
}

/* Counts the @rows by their @column. The @usual values have a sample even while no row has them. */
static void add_counts(struct json_object *samples, const char *name, const struct iface *iface,
		       struct json_object *rows, const char *column, const char *usual)
{
	struct json_object *counts = new_object(), *row;
	char *rest = format("%s", usual), *word;
	struct json_object_iter count;

	while ((word = next_word(&rest)))
		set_number(counts, word, 0);
	for_each_item(row, rows) {
		const char *value = as_text(get_member(row, column));

		set_number(counts, value, get_number(counts, value) + 1);
	}
	json_object_object_foreachC(counts, count)
		set_text(add_sample(samples, name, iface->name, json_object_get_int64(count.val)),
			 column, count.key);
	json_object_put(counts);
	json_object_put(rows);
}

static void add_peer(struct json_object *samples, const struct iface *iface,
		     struct json_object *peer)
{
	static const char *const counters[][2] = {
		{ "tx_bytes", "transmit_bytes" }, { "tx_packets", "transmit_packets" },
		{ "rx_bytes", "receive_bytes" }, { "rx_packets", "receive_packets" },
		{ "drops", "drops" }, { "stalls", "stalls" }, { "reconnections", "reconnections" },
	};
	struct json_object *labels = add_sample(samples, "peer_info", iface->name, 1);

	copy_labels(labels, peer, "gid qpn transport rx_counted");
	set_text(labels, "address", row_name(peer));
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (get_member(peer, counters[i][0]))
			copy_labels(add_sample(samples, format("peer_%s_total", counters[i][1]),
					       iface->name, get_number(peer, counters[i][0])),
				    peer, "gid qpn");
}

static void add_tables(struct json_object *samples, const struct iface *iface, bool per_peer)
{
	struct json_object *peers = read_peers(iface), *peer;

	for_each_item(peer, per_peer ? peers : NULL)
		add_peer(samples, iface, peer);
	add_counts(samples, "peers", iface, peers, "transport", "rc ud none");
	add_counts(samples, "connections", iface, read_connections(iface), "state", "established");
	add_counts(samples, "groups", iface, read_groups(iface), "state", "joined failed");
}

/* Problems that share a name, a severity and an interface make one series. */
static void add_findings(struct json_object *samples, struct json_object *problems)
{
	struct json_object *done = new_object(), *problem;
	size_t critical = count_critical(problems);

	for_each_item(problem, problems) {
		const char *device = get_text(problem, "interface");
		const char *key = format("%s %s %s", get_text(problem, "check"),
					 get_text(problem, "severity"), device ?: "");

		if (!get_member(done, key))
			copy_labels(add_sample(samples, "finding", device, 1), problem,
				    "check severity");
		set_bool(done, key, true);
	}
	set_text(add_sample(samples, "findings", NULL, critical), "severity", "critical");
	set_text(add_sample(samples, "findings", NULL, count_items(problems) - critical),
		 "severity", "warning");
	json_object_put(done);
}

static void metrics_run(const struct request *request, struct json_object *result)
{
	struct json_object *samples = set_member(result, "samples", new_array());
	struct json_object *found = new_object(), *row;
	struct request frequent = *request;
	const struct iface *iface;

	frequent.frequent = true;
	doctor_command.run(&frequent, found);
	status_command.run(request, found);
	if (!request->visiting)
		copy_labels(add_sample(samples, "driver_info", NULL, 1),
			    get_member(found, "loaded"), "driver version");
	for_each_item(row, get_member(found, "interfaces"))
		add_status(samples, row);
	for_each_chosen(iface, find_ifaces(request->argument)) {
		add_health(samples, iface);
		if (iface->ours)
			add_tables(samples, iface, request->per_peer);
	}
	add_findings(samples, get_member(found, "problems"));
	json_object_put(found);
}

const struct command metrics_command = {
	.name		= "metrics",
	.argument	= "INTERFACE",
	.summary	= "the state and the problems, for Prometheus",
	.options	= OPTION_ALL_NAMESPACES | OPTION_MUTE | OPTION_RATE | OPTION_PER_PEER |
			  OPTION_OUTPUT,
	.partial	= true,
	.run		= metrics_run,
	.print		= print_prometheus,
};
