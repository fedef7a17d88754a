// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl doctor ADDRESS" follows one peer from its route to its MTU, and says where it stops. */
#include <net/if.h>
#include <string.h>

#include "check/checks.h"
#include "check/problems.h"
#include "cmd/command.h"
#include "kernel/neigh.h"
#include "kernel/port.h"
#include "kernel/route.h"
#include "kernel/sysfs.h"
#include "lib/clock.h"
#include "lib/compiler.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/text.h"
#include "state/discover.h"
#include "state/health.h"
#include "state/peers.h"

/* The stack gives up on a neighbour after 3 s. The driver takes longer over paths and REQs. */
#define NEIGHBOUR_SECONDS	4
#define DRIVER_SECONDS		20
#define POLL_SECONDS		0.1

/**
 * struct trace - how far a peer has been followed
 * @problems: takes what stops it
 * @target: the address that the operator has named
 * @route: the route to it
 * @probe: names the interface and the next hop, and its link address once that is known
 * @peer: its row of the table of peers, or NULL
 */
struct trace {
	struct json_object *problems;
	struct address target;
	struct route route;
	struct probe probe;
	struct json_object *peer;
};

/* Of a bond's members, only the active one carries packets. */
static const struct iface *find_way_out(const struct trace *trace)
{
	const struct iface *iface, *found = NULL;

	for_each_chosen(iface, trace->probe.own)
		if (trace->route.local ? iface_has_address(iface, &trace->target) :
					 iface_covers(iface, trace->route.index))
			if (!found || streq(sysfs_read(iface, "bonding_slave/state"), "active"))
				found = iface;
	return found;
}

/* Each step adds what is wrong to the problems, and returns what it has seen. */
static const char *follow_route(struct trace *trace)
{
	const char *zone = trace->target.zone, *ip = address_text(&trace->target), *text;
	char name[IF_NAMESIZE] = "";

	trace->probe.own = find_ifaces(zone);
	trace->route = find_route(&trace->target, zone ? if_nametoindex(zone) : 0);
	trace->probe.ip = trace->route.next_hop;
	trace->probe.iface = trace->route.error ? NULL : find_way_out(trace);
	if_indextoname(trace->route.index, name);
	if (trace->probe.iface && trace->route.local)
		return format("%s is this host's address on %s", ip, trace->probe.iface->name);
	if (trace->probe.iface)
		return format("to %s on %s", address_text(&trace->probe.ip), name);

	text = trace->route.error ? format("no route to %s: %s", ip, strerror(trace->route.error)) :
	       format("the route to %s is through %s, which is not IPoIB", ip, name);
	add_problem(trace->problems, CAUSE_NO_ROUTE, NULL, text);
	return text;
}

static const char *follow_partition(struct trace *trace)
{
	const struct iface *iface = trace->probe.iface;
	struct port port = find_port(iface);
	const char *membership = port_membership(port, iface->pkey);

	check_carrier(trace->problems, iface, false);
	return format("P_Key 0x%04x on %s, %s member, %s carrier", iface->pkey,
		      port_name(port) ?: "its port", membership ?: "no",
		      iface->carrier ? "with" : "no");
}

static void index_link_address(const struct neighbour *neighbour, struct json_object *index)
{
	set_member(index, neighbour->ip,
		   check_alloc(json_object_new_string_len((const char *)&neighbour->address,
							  sizeof(neighbour->address))));
}

static bool is_resolved(struct trace *trace)
{
	struct json_object *index = new_object();
	const char *bytes;

	visit_neighbours(trace->probe.iface, index_link_address, index);
	bytes = get_text(index, address_text(&trace->probe.ip));
	if (bytes)
		memcpy(&trace->probe.host, bytes, sizeof(trace->probe.host));
	json_object_put(index);
	return bytes;
}

static bool await(struct trace *trace, double seconds, bool (*done)(struct trace *trace))
{
	double deadline = uptime() + seconds;

	while (!done(trace)) {
		if (uptime() >= deadline)
			return false;
		pause_for(POLL_SECONDS);
	}
	return true;
}

/* A peer needs a path to answer, so a lost subnet manager looks like a silent peer. */
static bool blame_subnet_manager(struct trace *trace)
{
	ask_subnet_manager(trace->probe.iface, 0);
	check_subnet_manager(trace->problems, trace->probe.iface);
	return count_items(trace->problems);
}

static const char *explain_silence(struct trace *trace)
{
	const char *text = format("no answer from %s", address_text(&trace->probe.ip));

	if (!blame_subnet_manager(trace)) {
		check_membership(trace->problems, trace->probe.iface);
		add_problem(trace->problems, CAUSE_SILENT_PEER, trace->probe.iface, text);
	}
	return text;
}

static const char *follow_neighbour(struct trace *trace)
{
	poke(trace->probe.iface, &trace->probe.ip);
	if (!await(trace, NEIGHBOUR_SECONDS, is_resolved))
		return explain_silence(trace);
	return format("GID %s, QPN %s", hwaddr_gid(&trace->probe.host),
		      hwaddr_qpn(&trace->probe.host));
}

static void read_peer(struct trace *trace)
{
	struct json_object *peers = read_peers(trace->probe.iface), *row;

	for_each_item(row, peers) {
		if (has_text(row, "gid", hwaddr_gid(&trace->probe.host)) &&
		    has_text(row, "qpn", hwaddr_qpn(&trace->probe.host))) {
			json_object_put(trace->peer);
			trace->peer = json_object_get(row);
		}
	}
	json_object_put(peers);
}

static bool path_is_settled(struct trace *trace)
{
	read_peer(trace);
	return get_member(trace->peer, "lid") || deferred_errors() ||
	       (has_text(trace->peer, "why", "no-path") && get_member(trace->peer, "error"));
}

static const char *follow_path(struct trace *trace)
{
	struct json_object *peer;

	await(trace, DRIVER_SECONDS, path_is_settled);
	peer = trace->peer;
	if (get_member(peer, "lid"))
		return format("LID %lld, SL %lld, %g Gb/s, MTU %lld", get_number(peer, "lid"),
			      get_number(peer, "sl"), get_number(peer, "rate_mbps") / 1e3,
			      get_number(peer, "path_mtu"));
	if (!deferred_errors() && !blame_subnet_manager(trace))
		add_problem(trace->problems, CAUSE_NO_PATH, trace->probe.iface,
			    format("the subnet manager gives no path to %s",
				   address_text(&trace->probe.ip)));
	return format("none (error %s)", as_text(get_member(peer, "error")));
}

/* The neighbour and the path may both be older than the peer's failure. */
static const char *follow_answer(struct trace *trace)
{
	struct probe probe = trace->probe;

	probe.own = NULL;
	return probe_is_answered(&probe) ? "the peer answers a probe" : explain_silence(trace);
}

static bool connection_is_settled(struct trace *trace)
{
	read_peer(trace);
	return !has_text(trace->peer, "why", "connecting");
}

static const char *follow_connection(struct trace *trace)
{
	const struct iface *iface = trace->probe.iface;
	bool settled = await(trace, DRIVER_SECONDS, connection_is_settled);

	check_peer(trace->problems, iface, trace->peer, CAUSE_CONNECT_FAILS);
	if (!settled && !count_items(trace->problems))
		add_problem(trace->problems, CAUSE_CONNECT_FAILS, iface,
			    format("%s does not answer the request for a connection",
				   address_text(&trace->probe.ip)));
	check_peer(trace->problems, iface, trace->peer, CAUSE_ONE_WAY_PATH);
	check_peer(trace->problems, iface, trace->peer, CAUSE_SLOW_PEER);
	return format("%s (%s)", as_text(get_member(trace->peer, "transport")),
		      as_text(get_member(trace->peer, "why")));
}

static const char *follow_mtu(struct trace *trace)
{
	const struct iface *iface = trace->probe.iface;

	check_peer(trace->problems, iface, trace->peer, CAUSE_SMALL_PEER_MTU);
	check_peer(trace->problems, iface, trace->peer, CAUSE_SMALL_PATH_MTU);
	return format("the route has %u, and the peer takes %lld", trace->route.mtu ?: iface->mtu,
		      get_number(trace->peer, "mtu"));
}

/* For an address of this host, the question is whether another host has it too. */
static const char *follow_own_address(struct trace *trace)
{
	trace->probe.host = trace->probe.iface->broadcast;
	if (trace->target.family == AF_INET)
		check_claim(trace->problems, &trace->probe);
	else
		check_conflicts(trace->problems, trace->probe.iface, trace->probe.own);
	return count_items(trace->problems) ? "another host has it" : "no other host has answered";
}

enum step_scope { ALWAYS, OWN_ADDRESS, ANY_PEER, PEER_OF_OURS };

static const struct step {
	const char *name;
	enum step_scope scope;
	const char *(*follow)(struct trace *trace);
} steps[] = {
	{ "route", ALWAYS, follow_route },
	{ "partition", ALWAYS, follow_partition },
	{ "address", OWN_ADDRESS, follow_own_address },
	{ "neighbour", ANY_PEER, follow_neighbour },
	{ "path", PEER_OF_OURS, follow_path },
	{ "answer", ANY_PEER, follow_answer },
	{ "connection", PEER_OF_OURS, follow_connection },
	{ "mtu", PEER_OF_OURS, follow_mtu },
};

/* Stock shows nothing of its paths and connections. */
static bool step_applies(const struct step *step, const struct trace *trace)
{
	if (step->scope == ALWAYS)
		return true;
	if (trace->route.local)
		return step->scope == OWN_ADDRESS;
	return step->scope == ANY_PEER || (step->scope == PEER_OF_OURS && trace->probe.iface->ours);
}

void trace_address(const struct request *request, struct json_object *result)
{
	struct trace trace = { get_member(result, "problems"), .target = request->address };
	struct json_object *rows = set_member(result, "steps", new_array()), *row;
	const char *stop = NULL, *detail;

	/* People paste an address from "ip address", with its prefix length. */
	trace.target.length = 8 * address_size(&trace.target);
	for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++) {
		if (stop || deferred_errors() || !step_applies(step, &trace))
			continue;
		detail = step->follow(&trace);
		stop = count_items(trace.problems) ? step->name : NULL;
		row = append_item(rows, new_object());
		set_text(row, "step", step->name);
		set_text(row, "outcome", stop ? "stops" : deferred_errors() ? "unknown" : "ok");
		set_text(row, "detail", detail);
	}
	set_text(result, "stops_at", stop);
	json_object_put(trace.peer);
}
