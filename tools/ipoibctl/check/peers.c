// SPDX-License-Identifier: GPL-2.0
/*
 * Reports peers and groups that are not reached as they should be. All rows of a table
 * that share a cause make one problem.
 */
#include "check/advice.h"
#include "check/checks.h"
#include "check/problems.h"
#include "lib/compiler.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/text.h"
#include "lib/value.h"
#include "state/groups.h"
#include "state/peers.h"

#define RECENT_MS	60000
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
	return streq(get_text(peer, "why"), why);
}

static bool has_no_path(const struct iface *iface, struct json_object *peer)
{
	return has_reason(peer, "no-path") && get_member(peer, "error");
}

/* A peer that keeps failing shows as "connecting" during each new attempt. */
static bool cannot_connect(const struct iface *iface, struct json_object *peer)
{
	return has_reason(peer, "connect-failed") ||
	       (has_reason(peer, "connecting") && get_member(peer, "error"));
}

static bool has_one_way_path(const struct iface *iface, struct json_object *peer)
{
	return has_reason(peer, "no-reversible-path");
}

/* This check skips peers that use UD only for now, and those that another check reports. */
static bool takes_less(const struct iface *iface, struct json_object *peer)
{
	return (has_reason(peer, "connected") || has_reason(peer, "peer-datagram-only") ||
		has_reason(peer, "small-receive-mtu")) && get_number(peer, "mtu") < iface->mtu;
}

static bool has_narrow_path(const struct iface *iface, struct json_object *peer)
{
	long long room = get_number(peer, "path_mtu") - ENCAP_LEN;

	return streq(get_text(peer, "transport"), "ud") && room < get_number(peer, "mtu") &&
	       room < iface->mtu;
}

static const struct row_check peer_checks[] = {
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
	return streq(get_text(group, "role"), "listen") &&
	       streq(get_text(group, "state"), "failed");
}

static const struct row_check group_check = {
	CAUSE_JOIN_FAILS, cannot_listen, "error", "cannot join",
};

static const char *row_name(struct json_object *row)
{
	if (count_items(get_member(row, "addresses")))
		return as_text(get_member(row, "addresses"));
	return as_text(get_member(row, "gid") ?: get_member(row, "mgid"));
}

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

void check_peers(struct json_object *problems, const struct iface *iface)
{
	struct json_object *peers = read_peers(iface);

	for (size_t i = 0; i < ARRAY_SIZE(peer_checks); i++)
		check_rows(problems, iface, peers, &peer_checks[i]);
	json_object_put(peers);
}

void check_groups(struct json_object *problems, const struct iface *iface)
{
	struct json_object *groups = read_groups(iface);

	check_rows(problems, iface, groups, &group_check);
	json_object_put(groups);
}
