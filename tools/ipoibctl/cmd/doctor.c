// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl doctor" watches the counters for a moment, then runs every check. */
#include <stdio.h>

#include "check/checks.h"
#include "check/problems.h"
#include "cmd/command.h"
#include "kernel/iface.h"
#include "kernel/module.h"
#include "lib/error.h"
#include "lib/value.h"
#include "state/discover.h"
#include "state/sample.h"

static bool any_has_carrier(const struct iface *list)
{
	for (const struct iface *iface = list; iface; iface = iface->next)
		if (iface->carrier)
			return true;
	return false;
}

static void doctor_run(const struct request *request, struct json_object *result)
{
	struct json_object *problems = set_member(result, "problems", new_array());
	const struct iface *list, *iface;
	struct watch watch;

	watch_counters(&watch, request->argument, request->interval);
	list = find_ifaces(request->argument);

	check_core(problems, running_kernel());
	check_loaded_driver(problems, list);
	check_neigh_tables(problems, &watch);
	for_each_chosen(iface, list) {
		check_carrier(problems, iface, !request->argument && any_has_carrier(list));
		check_drops(problems, iface, &watch);
		if (iface->ours && iface->carrier) {
			check_peers(problems, iface);
			check_groups(problems, iface);
		}
	}
	free_watch(&watch);
}

static void doctor_print(struct json_object *result)
{
	print_problems(get_member(result, "problems"));
	if (!count_items(get_member(result, "problems")) && !deferred_errors())
		puts("No problems found.");
}

const struct command doctor_command = {
	.name		= "doctor",
	.argument	= "INTERFACE",
	.summary	= "find problems, and name their remedies",
	.partial	= true,
	.run		= doctor_run,
	.print		= doctor_print,
};
