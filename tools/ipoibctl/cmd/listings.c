// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl peers", "connections", "groups" and "history" each list one table. */
#include <stdio.h>

#include "cmd/command.h"
#include "kernel/iface.h"
#include "lib/error.h"
#include "lib/print.h"
#include "lib/program.h"
#include "lib/value.h"
#include "state/discover.h"
#include "state/groups.h"
#include "state/history.h"
#include "state/peers.h"

static void collect(const struct request *request, struct json_object *result, const char *key,
		    const struct iface *list,
		    struct json_object *(*read)(const struct iface *iface))
{
	struct json_object *all = set_member(result, key, new_array()), *row;
	const struct iface *iface;

	for_each_chosen(iface, list) {
		struct json_object *rows = read(iface);

		for_each_item(row, rows)
			if (row_is_in(row, &request->address))
				append_item(all, json_object_get(row));
		json_object_put(rows);
	}
}

/*
 * Fails if no chosen interface is ours. An empty table would claim that there is nothing
 * to list, when stock merely does not show it.
 */
static const struct iface *find_our_ifaces(const struct request *request, const char *table)
{
	const struct iface *list = find_ifaces(request->argument);
	const struct iface *iface;

	for_each_chosen(iface, list)
		if (iface->ours)
			return list;
	if (list && !request->tolerant)
		die("%s is not driven by " IPOIB_PROJECT ", and its driver shows no %s",
		    next_chosen(list)->name, table);
	return list;
}

static void peers_run(const struct request *request, struct json_object *result)
{
	collect(request, result, "peers", find_ifaces(request->argument), read_peers);
}

static void peers_print(const struct request *request, struct json_object *result)
{
	struct json_object *rows = get_member(result, "peers"), *row;
	bool partial = false;

	if (!request->stats) {
		print_table(rows, "interface addresses gid qpn lid transport why mtu error");
		return;
	}
	print_table(rows,
		    "interface addresses transport tx_bytes tx_packets rx_bytes rx_packets drops stalls reconnections connected_ms error error_ms");
	for_each_item(row, rows)
		partial |= has_text(row, "rx_counted", "partial");
	if (partial)
		puts("\n" PARTIAL_NOTE);
}

const struct command peers_command = {
	.name		= "peers",
	.argument	= "INTERFACE|ADDRESS",
	.summary	= "unicast destinations, and how each is reached",
	.options	= OPTION_ALL_NAMESPACES | OPTION_SORT | OPTION_STATS,
	.takes_address	= true,
	.run		= peers_run,
	.print		= peers_print,
};

static void connections_run(const struct request *request, struct json_object *result)
{
	collect(request, result, "connections", find_our_ifaces(request, "connections"),
		read_connections);
}

static void connections_print(const struct request *request, struct json_object *result)
{
	print_table(get_member(result, "connections"),
		    "interface addresses gid state service opener queue mtu features backlog idle_ms");
}

const struct command connections_command = {
	.name		= "connections",
	.argument	= "INTERFACE|ADDRESS",
	.summary	= "connections to and from peers",
	.options	= OPTION_ALL_NAMESPACES | OPTION_SORT,
	.takes_address	= true,
	.run		= connections_run,
	.print		= connections_print,
};

static void groups_run(const struct request *request, struct json_object *result)
{
	collect(request, result, "groups", find_ifaces(request->argument), read_groups);
}

static void groups_print(const struct request *request, struct json_object *result)
{
	print_table(get_member(result, "groups"),
		    "interface addresses mgid role state mlid failures error");
}

const struct command groups_command = {
	.name		= "groups",
	.argument	= "INTERFACE|ADDRESS",
	.summary	= "multicast groups",
	.options	= OPTION_ALL_NAMESPACES | OPTION_SORT,
	.takes_address	= true,
	.run		= groups_run,
	.print		= groups_print,
};

static void history_run(const struct request *request, struct json_object *result)
{
	collect(request, result, "history", find_our_ifaces(request, "history"), read_history);
}

static void history_print(const struct request *request, struct json_object *result)
{
	print_table(get_member(result, "history"), "interface time event");
}

const struct command history_command = {
	.name		= "history",
	.argument	= "INTERFACE",
	.summary	= "recent events, by the clock of dmesg",
	.options	= OPTION_ALL_NAMESPACES,
	.run		= history_run,
	.print		= history_print,
};
