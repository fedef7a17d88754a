// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl doctor" watches the counters for a moment, then runs every check. */
#include <stdio.h>

#include "check/checks.h"
#include "check/mute.h"
#include "check/problems.h"
#include "cmd/command.h"
#include "kernel/iface.h"
#include "kernel/module.h"
#include "kernel/port.h"
#include "lib/error.h"
#include "lib/print.h"
#include "lib/text.h"
#include "lib/value.h"
#include "state/discover.h"
#include "state/health.h"
#include "state/sample.h"

/* An answer of the subnet manager stands for this long. 10,000 nodes ask it 33 times a second. */
#define SPARING_SM_MS	300000
/* The same, if a person asks or an address does not resolve. */
#define ASKING_SM_MS	10000

static bool any_has_carrier(const struct iface *list)
{
	for (const struct iface *iface = list; iface; iface = iface->next)
		if (iface->carrier)
			return true;
	return false;
}

/* The ports of a host share nothing, but the interfaces of a port share its link and its SM. */
static void check_port(struct json_object *problems, const struct request *request,
		       const struct iface *iface, const struct watch *watch,
		       struct json_object *done)
{
	const char *port = port_name(find_port(iface)) ?: iface->name;
	const char *sm = join(port, " ", "SM");

	if (iface->up && !get_member(done, port)) {
		set_bool(done, port, true);
		check_link(problems, iface, link_at_start(watch, iface), request->gbps);
	}
	if (iface->carrier && !get_member(done, sm)) {
		bool spare = request->frequent && !has_unresolved_neighbour(iface);

		set_bool(done, sm, true);
		ask_subnet_manager(iface, spare ? SPARING_SM_MS : ASKING_SM_MS);
		check_subnet_manager(problems, iface);
	}
}

static bool is_starting(const struct iface *iface, const struct watch *watch)
{
	struct json_object *before = link_at_start(watch, iface);

	return (!before || (get_number(before, "carrier") && iface->up)) &&
	       carrier_is_coming(iface);
}

static void check_everything(const struct request *request, struct json_object *problems)
{
	struct json_object *ports_done = new_object();
	const struct iface *list, *iface;
	struct watch watch;

	watch_counters(&watch, request->argument, request->interval);
	list = find_ifaces(request->argument);

	if (!request->visiting) {
		check_core(problems, running_kernel());
		check_loaded_driver(problems, list);
		check_options(problems);
		check_neigh_tables(problems, &watch);
	}
	for_each_chosen(iface, list) {
		if (!is_starting(iface, &watch))
			check_carrier(problems, iface, !request->argument &&
				      (request->visiting || any_has_carrier(list)));
		check_port(problems, request, iface, &watch, ports_done);
		check_drops(problems, iface, &watch);
		if (!iface->carrier)
			continue;
		check_conflicts(problems, iface, list);
		check_membership(problems, iface);
		if (iface->ours) {
			check_peers(problems, iface);
			check_groups(problems, iface);
			check_mode(problems, iface);
		}
	}
	free_watch(&watch);
	json_object_put(ports_done);
}

static void doctor_run(const struct request *request, struct json_object *result)
{
	struct json_object *problems = set_member(result, "problems", new_array());

	if (request->address.family)
		trace_address(request, result);
	else
		check_everything(request, problems);
	mute_problems(result, request->mutes);
}

static void doctor_print(const struct request *request, struct json_object *result)
{
	struct json_object *problems = get_member(result, "problems");
	size_t muted = count_items(get_member(result, "muted"));

	if (request->brief) {
		print_problems_briefly(problems);
		return;
	}
	if (get_member(result, "steps")) {
		print_table(get_member(result, "steps"), "step outcome detail");
		putchar('\n');
	}
	print_problems(problems);
	if (!count_items(problems) && !deferred_errors())
		puts("No problems found.");
	if (muted)
		printf("Muted: %zu.\n", muted);
}

const struct command doctor_command = {
	.name		= "doctor",
	.argument	= "INTERFACE|ADDRESS",
	.summary	= "find problems, and name their remedies",
	.options	= OPTION_ALL_NAMESPACES | OPTION_MUTE | OPTION_SEVERITY | OPTION_BRIEF |
			  OPTION_RATE,
	.takes_address	= true,
	.partial	= true,
	.run		= doctor_run,
	.print		= doctor_print,
};
