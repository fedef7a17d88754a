// SPDX-License-Identifier: GPL-2.0
/*
 * Reports peers and groups that are not reached as they should be. All rows of a table
 * that share a cause make one problem.
 */
#include "check/advice.h"
#include "check/checks.h"
#include "check/problems.h"
#include "kernel/neigh.h"
#include "kernel/port.h"
#include "kernel/route.h"
#include "lib/compiler.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/text.h"
#include "lib/value.h"
#include "state/groups.h"
#include "state/health.h"
#include "state/peers.h"

#define RECENT_MS	60000
#define SAME_TIME_MS	500
#define SLOW_MS		2000
#define NAMES_SHOWN	4
#define ENCAP_LEN	4

/**
 * struct row_check - a check on each row of the table of peers or groups
 * @cause: the cause to report if any row is affected
 * @affects: returns true if the row has the problem
 * @detail: the column whose value is shown beside each affected row
 * @problem: the text that precedes the list of affected rows
 */
struct row_check {
	enum cause cause;
	bool (*affects)(const struct iface *iface, struct json_object *row);
	const char *detail;
	const char *problem;
};

static bool has_reason(struct json_object *peer, const char *why)
{
	return has_text(peer, "why", why);
}

/* A peer that has come back with another QPN has taken its addresses to a new row. */
static bool is_in_use(struct json_object *peer)
{
	return count_items(get_member(peer, "addresses"));
}

/* check_peers() sets this member, and makes the row look as recently used as its address. */
static bool is_silent(const struct iface *iface, struct json_object *peer)
{
	return get_member(peer, "silent");
}

static bool is_slow(const struct iface *iface, struct json_object *peer)
{
	return get_number(peer, "stalled_ms") >= SLOW_MS && !is_silent(iface, peer);
}

static bool has_no_path(const struct iface *iface, struct json_object *peer)
{
	return has_reason(peer, "no-path") && get_member(peer, "error") && is_in_use(peer);
}

/* A peer that keeps failing shows as "connecting" during each new attempt. */
static bool cannot_connect(const struct iface *iface, struct json_object *peer)
{
	bool recent = get_member(peer, "error") && get_number(peer, "error_ms") <= RECENT_MS;

	return (has_reason(peer, "connect-failed") || (has_reason(peer, "connecting") && recent)) &&
	       is_in_use(peer) && !is_silent(iface, peer);
}

static bool has_one_way_path(const struct iface *iface, struct json_object *peer)
{
	return has_reason(peer, "no-reversible-path");
}

/* A link-local address has no route of its own, and carries no bulk beside another address. */
static bool routes_allow_more(const struct iface *iface, struct json_object *peer)
{
	struct json_object *addresses = get_member(peer, "addresses"), *item;
	struct address address;
	unsigned int mtu;

	for_each_item(item, addresses) {
		const char *text = json_object_get_string(item);

		if ((is_link_local(text) && count_items(addresses) > 1) ||
		    !parse_address(text, &address))
			continue;
		mtu = find_route(&address, iface_upper(iface)).mtu;
		if (!mtu || mtu > get_number(peer, "mtu"))
			return true;
	}
	return false;
}

/* This check skips peers that use UD only for now, and those that another check reports. */
static bool takes_less(const struct iface *iface, struct json_object *peer)
{
	return (has_reason(peer, "connected") || has_reason(peer, "peer-datagram-only") ||
		has_reason(peer, "small-receive-mtu")) && get_number(peer, "mtu") < iface->mtu &&
	       routes_allow_more(iface, peer);
}

static bool has_narrow_path(const struct iface *iface, struct json_object *peer)
{
	long long room = get_number(peer, "path_mtu") - ENCAP_LEN;

	return has_text(peer, "transport", "ud") && room < get_number(peer, "mtu") &&
	       room < iface->mtu;
}

static const struct row_check peer_checks[] = {
	{ CAUSE_SILENT_PEER, is_silent, "gid",
	  "no answer from" },
	{ CAUSE_SLOW_PEER, is_slow, "stalls",
	  "packets wait for seconds to be taken by" },
	{ CAUSE_NO_PATH, has_no_path, "error",
	  "the subnet manager gives no path to" },
	{ CAUSE_CONNECT_FAILS, cannot_connect, "error",
	  "stuck on datagrams, as connecting fails, to" },
	{ CAUSE_ONE_WAY_PATH, has_one_way_path, "why",
	  "stuck on datagrams to" },
	{ CAUSE_SMALL_PEER_MTU, takes_less, "mtu",
	  "the interface's MTU is more than can be sent to" },
	{ CAUSE_SMALL_PATH_MTU, has_narrow_path, "path_mtu",
	  "full-size datagrams do not fit the path to" },
};

/* A group that we only send to does not exist until someone listens, which is no fault. */
static bool cannot_listen(const struct iface *iface, struct json_object *group)
{
	return has_text(group, "role", "listen") && has_text(group, "state", "failed");
}

static const struct row_check group_check = {
	CAUSE_JOIN_FAILS, cannot_listen, "error", "cannot join",
};

/* A row keeps its last error, so only rows that were used recently are reported. */
static void check_rows(struct json_object *problems, const struct iface *iface,
		       struct json_object *rows, const struct row_check *check)
{
	const char *text = check->problem;
	struct json_object *row;
	int count = 0;

	for_each_item(row, rows) {
		if (get_number(row, "idle_ms") > RECENT_MS || !check->affects(iface, row))
			continue;
		if (++count <= NAMES_SHOWN)
			text = format("%s%s %s (%s %s)", text, count > 1 ? "," : "", row_name(row),
				      check->detail, as_text(get_member(row, check->detail)));
	}
	if (count > NAMES_SHOWN)
		text = format("%s and %d more", text, count - NAMES_SHOWN);
	if (count)
		add_problem(problems, check->cause, iface, text);
}

/* Looks for one cause in one row of the table of peers. */
void check_peer(struct json_object *problems, const struct iface *iface, struct json_object *peer,
		enum cause cause)
{
	struct json_object *rows = new_array();

	append_item(rows, json_object_get(peer));
	for (size_t i = 0; i < ARRAY_SIZE(peer_checks); i++)
		if (peer_checks[i].cause == cause)
			check_rows(problems, iface, rows, &peer_checks[i]);
	json_object_put(rows);
}

/*
 * Once a neighbour has failed, the stack only broadcasts for it, and its row lies idle. A peer
 * that has left fails too, after our last answer to it. So it must have been wanted since then.
 */
static void mark_silent(const struct iface *iface, struct json_object *peers)
{
	struct json_object *unresolved = unresolved_neighbours(iface), *peer, *idle;

	for_each_item(peer, peers) {
		idle = get_member(unresolved, get_text(peer, "last_ip") ?: "");
		if (!idle || !get_number(peer, "unanswered") ||
		    json_object_get_int64(idle) + SAME_TIME_MS > get_number(peer, "idle_ms"))
			continue;
		set_bool(peer, "silent", true);
		set_member(peer, "idle_ms", json_object_get(idle));
	}
	json_object_put(unresolved);
}

/* Without a subnet manager there are no paths, and that is no fault of any peer. */
void check_peers(struct json_object *problems, const struct iface *iface)
{
	struct json_object *peers = read_peers(iface), *health = read_port_health(iface);

	mark_silent(iface, peers);
	for (size_t i = 0; i < ARRAY_SIZE(peer_checks); i++)
		if (peer_checks[i].cause != CAUSE_NO_PATH || !subnet_manager_is_lost(health))
			check_rows(problems, iface, peers, &peer_checks[i]);
	json_object_put(peers);
	json_object_put(health);
}

/* Returns the addresses that were wanted recently and do not resolve, or NULL. */
static const char *list_unresolved(const struct iface *iface)
{
	struct json_object *unresolved = unresolved_neighbours(iface);
	struct json_object_iter entry;
	const char *list = NULL;
	int count = 0;

	json_object_object_foreachC(unresolved, entry)
		if (json_object_get_int64(entry.val) <= RECENT_MS && ++count <= NAMES_SHOWN)
			list = join(list, ", ", format("%s", entry.key));
	json_object_put(unresolved);
	return count > NAMES_SHOWN ? format("%s and %d more", list, count - NAMES_SHOWN) : list;
}

bool has_unresolved_neighbour(const struct iface *iface)
{
	return list_unresolved(iface);
}

/* Most clusters make their clients limited members on purpose, so that alone is no problem. */
void check_membership(struct json_object *problems, const struct iface *iface)
{
	const char *list = list_unresolved(iface);

	if (list && streq(port_membership(find_port(iface), iface->pkey), "limited"))
		add_problem(problems, CAUSE_LIMITED_MEMBER, iface,
			    format("as a limited member of partition 0x%04x, no answer from %s",
				   iface->pkey, list));
}

void check_groups(struct json_object *problems, const struct iface *iface)
{
	struct json_object *groups = read_groups(iface);

	check_rows(problems, iface, groups, &group_check);
	json_object_put(groups);
}
