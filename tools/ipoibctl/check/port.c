// SPDX-License-Identifier: GPL-2.0
/* Reports a port that flaps or is slow, and a subnet manager that has gone since the link came. */
#include <stdlib.h>
#include <string.h>

#include "check/checks.h"
#include "check/problems.h"
#include "kernel/port.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "state/health.h"

/* A switch that reboots, or a cable that is moved, takes a link down once or twice. */
#define FLAPS_IN_TEN_MINUTES	3
#define FLAPS_IN_INTERVAL	2
/* Only the fastest links are meant to run on one lane. */
#define ONE_LANE_MBPS		100000
/* The kernel and the data sheets differ by less than this, as with 54.5 and 56 Gb/s for FDR. */
#define RATE_TOLERANCE		0.95

static void check_flaps(struct json_object *problems, const struct iface *iface,
			struct json_object *before, struct json_object *health)
{
	long long recent = get_number(health, "recent_downs");
	long long watched = get_number(health, "downs") - get_number(before, "downs");

	if (recent >= FLAPS_IN_TEN_MINUTES || (before && watched >= FLAPS_IN_INTERVAL))
		add_problem(problems, CAUSE_PORT_FLAPS, iface,
			    format("the link has gone down %lld times, %lld or more in 10 minutes",
				   get_number(health, "downs"), recent));
}

static void check_rate(struct json_object *problems, const struct iface *iface,
		       struct json_object *health, double wanted_gbps)
{
	const char *rate = port_read(find_port(iface), "rate") ?: "", *text = NULL;
	double gbps = strtod(rate, NULL), best = get_number(health, "best_mbps") / 1e3;

	if (gbps < wanted_gbps * RATE_TOLERANCE)
		text = format("below the %g Gb/s that are expected", wanted_gbps);
	else if (get_number(health, "mbps") < get_number(health, "best_mbps"))
		text = format("but it has run at %g Gb/s", best);
	else if (strstr(rate, "(1X") && gbps * 1e3 < ONE_LANE_MBPS)
		text = "on only one lane";
	if (text && gbps)
		add_problem(problems, CAUSE_SLOW_LINK, iface,
			    format("the link runs at %g Gb/s, %s", gbps, text));
}

/* @before is the port's health at the start of the interval, or NULL. */
void check_link(struct json_object *problems, const struct iface *iface, struct json_object *before,
		double wanted_gbps)
{
	struct json_object *health = read_port_health(iface);

	check_flaps(problems, iface, before, health);
	/* A link that has come up too slow for the broadcast group has no carrier. */
	if (ends_with(port_read(find_port(iface), "state"), "ACTIVE"))
		check_rate(problems, iface, health, wanted_gbps);
	json_object_put(health);
}

/* Reports the outcome of ask_subnet_manager(). */
void check_subnet_manager(struct json_object *problems, const struct iface *iface)
{
	struct json_object *health = read_port_health(iface);
	bool silent = has_text(health, "sa", "silent");

	if (subnet_manager_is_lost(health))
		add_problem(problems, silent ? CAUSE_SM_SILENT : CAUSE_SM_ABSENT, iface,
			    format("no subnet manager: %s LID %lld",
				   silent ? "no answer from" : "none runs any more at",
				   get_number(health, "sm_lid")));
	json_object_put(health);
}
