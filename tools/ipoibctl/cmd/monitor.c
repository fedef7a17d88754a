// SPDX-License-Identifier: GPL-2.0
/*
 * "ipoibctl monitor" prints the driver's events as they happen.
 *
 * It polls each interface's recent events. That costs the driver nothing while nobody watches,
 * holds no file open that would delay an unload, and works where tracing is locked down.
 */
#include <stdio.h>

#include "cmd/command.h"
#include "kernel/netns.h"
#include "lib/clock.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/program.h"
#include "lib/text.h"
#include "state/discover.h"
#include "state/events.h"
#include "state/peers.h"

#define POLL_SECONDS		0.2
/* Finding the namespaces takes a look at every process. */
#define ROUNDS_PER_SEARCH	5

/**
 * struct monitor - what lasts from one round to the next
 * @request: what the operator asked for
 * @index: the ifindex that the operator has named, or 0
 * @start: the wall-clock time before which events are not shown
 * @shown: how many have been
 * @before: for each interface of the last round, its names and the last event "seen"
 * @now: the same for this round
 */
struct monitor {
	const struct request *request;
	int index;
	double start;
	long shown;
	struct json_object *before;
	struct json_object *now;
};

static bool is_done(const struct monitor *monitor)
{
	return deferred_errors() || ferror(stdout) ||
	       (monitor->request->count && monitor->shown >= monitor->request->count);
}

static void show(struct monitor *monitor, struct json_object *event, const char *namespace)
{
	const char *subject = get_text(event, "subject") ?: "link";

	if (is_done(monitor) || !row_is_in(event, &monitor->request->address))
		return;
	monitor->shown++;
	if (namespace)
		set_text(event, "namespace", namespace);
	if (get_member(event, "gid") || get_member(event, "mgid"))
		subject = join(subject, " ", row_name(event));
	if (monitor->request->json)
		print_json(event, true);
	else
		printf("%s %s %s %s: %s\n", get_text(event, "time"), place_of(event),
		       get_text(event, "level"), subject, get_text(event, "event"));
}

/* Neither a name nor an ifindex tells an interface from its successor, but its QPN does too. */
static void poll_iface(struct monitor *monitor, const struct iface *iface, const char *namespace)
{
	const char *key = format("%s %d %s", namespace ?: "", iface->index,
				 hwaddr_qpn(&iface->address));
	long long seen = get_number(get_member(monitor->before, printable(key)), "seen");
	struct json_object *events = read_events(iface, &seen, monitor->start), *event;
	struct json_object *state = set_member(monitor->now, key, new_object());

	set_text(state, "interface", iface->name);
	set_text(state, "namespace", namespace);
	set_number(state, "seen", seen);
	for_each_item(event, events)
		show(monitor, event, namespace);
	json_object_put(events);
}

static void poll_namespace(struct monitor *monitor, const char *namespace)
{
	for (const struct iface *iface = list_ifaces(); iface; iface = iface->next)
		if (iface->ours && (!monitor->index || iface->index == monitor->index))
			poll_iface(monitor, iface, namespace);
}

/* The program must not stay in a container's namespace, which would keep that alive. */
static void poll_all_namespaces(struct monitor *monitor, struct json_object *namespaces)
{
	struct json_object_iter entry;

	json_object_object_foreachC(namespaces, entry)
		if (enter_namespace(get_text(entry.val, "path")))
			poll_namespace(monitor, get_text(entry.val, "name"));
	enter_first_namespace();
}

static void show_departures(struct monitor *monitor)
{
	struct json_object_iter state;
	struct json_object *event;

	json_object_object_foreachC(monitor->before, state) {
		if (get_member(monitor->now, state.key))
			continue;
		event = new_event(get_text(state.val, "interface"), clock_seconds(CLOCK_REALTIME),
				  "info", format("link: the interface has gone"));
		show(monitor, event, get_text(state.val, "namespace"));
		json_object_put(event);
	}
}

static int chosen_index(const char *name)
{
	const struct iface *iface = name ? next_chosen(find_ifaces(name)) : NULL;

	if (iface && !iface->ours)
		die("%s is not driven by " IPOIB_PROJECT ", and its driver shows no events", name);
	return iface ? iface->index : 0;
}

static void monitor_follow(const struct request *request)
{
	struct monitor monitor = {
		.request	= request,
		.index		= chosen_index(request->argument),
		.start		= clock_seconds(CLOCK_REALTIME),
		.before		= new_object(),
	};
	struct json_object *namespaces = NULL;
	const void *mark = memory_mark();

	for (unsigned int round = 0; !is_done(&monitor); round++) {
		pause_for(round ? POLL_SECONDS : 0);
		if (request->all_namespaces && !(round % ROUNDS_PER_SEARCH)) {
			json_object_put(namespaces);
			namespaces = find_namespaces();
		}
		monitor.now = new_object();
		if (namespaces)
			poll_all_namespaces(&monitor, namespaces);
		else
			poll_namespace(&monitor, NULL);
		show_departures(&monitor);
		json_object_put(monitor.before);
		monitor.before = monitor.now;
		fflush(stdout);
		memory_release(mark);
	}
	json_object_put(monitor.before);
	json_object_put(namespaces);
}

const struct command monitor_command = {
	.name		= "monitor",
	.argument	= "INTERFACE|ADDRESS",
	.summary	= "events, as they happen",
	.options	= OPTION_ALL_NAMESPACES | OPTION_COUNT,
	.takes_address	= true,
	.follow		= monitor_follow,
};
