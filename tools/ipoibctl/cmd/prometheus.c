// SPDX-License-Identifier: GPL-2.0
/* Prints the samples of "ipoibctl metrics" in Prometheus's text format. */
#include <stdio.h>

#include "cmd/command.h"
#include "lib/compiler.h"
#include "lib/error.h"
#include "lib/text.h"

/* Alert rules and dashboards rely on these names. A name that ends in _total is a counter's. */
static const char *const families[][2] = {
	{ "ipoib_driver_info", "The IPoIB driver that is loaded." },
	{ "ipoib_interface_info", "An interface's driver, port, partition, mode and back end." },
	{ "ipoib_carrier", "1 if the interface has carrier." },
	{ "ipoib_carrier_reason", "Why the interface has no carrier, or up." },
	{ "ipoib_mtu_bytes", "The interface's MTU." },
	{ "ipoib_rate_bytes_per_second", "The rate of the port's link." },
	{ "ipoib_best_rate_bytes_per_second", "The highest rate that the port has had." },
	{ "ipoib_link_downs_total", "How often the port has lost its link." },
	{ "ipoib_subnet_manager_up", "1 if the subnet manager answered when it was last asked." },
	{ "ipoib_peers", "Unicast destinations, by how they are reached." },
	{ "ipoib_connections", "Connections, by their state." },
	{ "ipoib_groups", "Multicast groups, by their state." },
	{ "ipoib_drops_total", "Lost packets, by each cause that has occurred." },
	{ "ipoib_findings", "How many problems ipoibctl doctor finds." },
	{ "ipoib_finding", "1 for each problem that ipoibctl doctor finds." },
	{ "ipoib_peer_info", "A peer's IP address, and how it is reached." },
	{ "ipoib_peer_transmit_bytes_total", "IP bytes sent to a peer." },
	{ "ipoib_peer_transmit_packets_total", "Packets sent to a peer." },
	{ "ipoib_peer_receive_bytes_total", "IP bytes from a peer; see rx_counted in its info." },
	{ "ipoib_peer_receive_packets_total", "Packets from a peer; see rx_counted in its info." },
	{ "ipoib_peer_drops_total", "Packets for a peer that were lost on this host." },
	{ "ipoib_peer_stalls_total", "How often a peer was late to take packets." },
	{ "ipoib_peer_reconnections_total", "How often a peer was connected to again." },
};

/* Values are printable already, so they hold no newline. */
static void print_label(const char **separator, const char *name, const char *value)
{
	if (!value)
		return;
	printf("%s%s=\"", *separator, name);
	for (; *value; value++)
		printf("%s%c", *value == '"' || *value == '\\' ? "\\" : "", *value);
	putchar('"');
	*separator = ",";
}

static void print_sample(struct json_object *sample)
{
	struct json_object_iter label;
	const char *separator = "{";

	fputs(get_text(sample, "name"), stdout);
	/* Kubernetes has a use of its own for the label "namespace". */
	print_label(&separator, "netns", get_text(sample, "namespace"));
	json_object_object_foreachC(get_member(sample, "labels"), label)
		print_label(&separator, label.key, json_object_get_string(label.val));
	printf("%s %lld\n", streq(separator, ",") ? "}" : "", get_number(sample, "value"));
}

static void print_heading(const char *name, const char *help)
{
	printf("# HELP %s %s\n# TYPE %s %s\n", name, help, name,
	       ends_with(name, "_total") ? "counter" : "gauge");
}

void print_prometheus(const struct request *request, struct json_object *result)
{
	struct json_object *sample;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		bool first = true;

		for_each_item(sample, get_member(result, "samples")) {
			if (!has_text(sample, "name", families[i][0]))
				continue;
			if (first)
				print_heading(families[i][0], families[i][1]);
			first = false;
			print_sample(sample);
		}
	}
	print_heading("ipoib_read_errors", "How many things ipoibctl could not read.");
	printf("ipoib_read_errors %zu\n", count_items(deferred_errors()));
}
