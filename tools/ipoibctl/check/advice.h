/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_ADVICE_H
#define IPOIBCTL_ADVICE_H

#include <stdbool.h>

/* Each cause has its own remedy, and an entry in the table in advice.c. */
enum cause {
	/* An interface has no carrier. */
	CAUSE_IFACE_DOWN,
	CAUSE_PORT_DOWN,
	CAUSE_NO_SM,
	CAUSE_NO_PKEY,
	CAUSE_NO_GUID,
	CAUSE_JOINING,
	CAUSE_NO_BROADCAST_GROUP,
	CAUSE_JOIN_REFUSED,
	CAUSE_NOT_JOINED,
	CAUSE_OTHER_NO_CARRIER,

	/* The port has carrier, and yet is not well. */
	CAUSE_SM_SILENT,
	CAUSE_SM_ABSENT,
	CAUSE_PORT_FLAPS,
	CAUSE_SLOW_LINK,
	CAUSE_LIMITED_MEMBER,
	CAUSE_ADDRESS_CONFLICT,

	/* A counter of lost packets is rising. */
	CAUSE_TOO_BIG,
	CAUSE_OVERSIZE,
	CAUSE_UNRESOLVED,
	CAUSE_BACKLOG,
	CAUSE_PEER_FULL,
	CAUSE_NO_ACK,
	CAUSE_NO_MEMORY,
	CAUSE_LINK_FLAPS,
	CAUSE_HCA_ERRORS,
	CAUSE_BAD_CHECKSUM,
	CAUSE_UNCLASSIFIED_DROPS,
	CAUSE_BAD_PACKETS,

	/* The kernel is running out of neighbour entries. */
	CAUSE_NEIGH_TABLE_FULL,

	/* Peers or groups are not reached as they should be. */
	CAUSE_NO_ROUTE,
	CAUSE_SILENT_PEER,
	CAUSE_SLOW_PEER,
	CAUSE_NO_PATH,
	CAUSE_CONNECT_FAILS,
	CAUSE_ONE_WAY_PATH,
	CAUSE_SMALL_PEER_MTU,
	CAUSE_SMALL_PATH_MTU,
	CAUSE_JOIN_FAILS,

	/* The wrong driver is installed or loaded. */
	CAUSE_VENDOR_DRIVER,
	CAUSE_PASSED_OVER,
	CAUSE_NO_PACKAGE,
	CAUSE_OTHER_KERNEL,
	CAUSE_WRONG_SYMBOLS,
	CAUSE_NO_HEADERS,
	CAUSE_NOT_BUILT,
	CAUSE_UNSIGNED,
	CAUSE_BLACKLISTED,
	CAUSE_STOCK_LOADED,
	CAUSE_OTHER_VERSION,
	CAUSE_NO_HCA,
	CAUSE_NOT_LOADED,
	CAUSE_VENDOR_CORE,

	/* A setting has not taken effect. */
	CAUSE_BAD_OPTION,
	CAUSE_MODE_RESET,
};

enum severity {
	/* Draining this node would not help: the fault lies elsewhere, or in its next boot. */
	WARNING,
	/* This node cannot be trusted with work. */
	CRITICAL,
};

/**
 * struct advice - what the operator is told about one cause
 * @check: the problem's name in the output. Programs match it, so it never changes.
 *	Several causes may share a name.
 * @severity: whether the node should be drained
 * @remedy: what the operator should do. It is a format with at most two conversions,
 *	both "%s", which stand for the subjects given to add_problem_about().
 */
struct advice {
	const char *check;
	enum severity severity;
	const char *remedy;
};

const struct advice *advice_for(enum cause cause);
bool is_check(const char *name);

#endif
