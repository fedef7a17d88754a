// SPDX-License-Identifier: GPL-2.0
/* Reports an interface that has no carrier, with the cause that its reason points to. */
#include "check/advice.h"
#include "check/checks.h"
#include "check/problems.h"
#include "kernel/iface.h"
#include "kernel/port.h"
#include "lib/compiler.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "lib/value.h"
#include "state/carrier.h"

/* The first entry that matches the start of carrier_reason() gives the cause. */
static const struct {
	const char *prefix;
	enum cause cause;
} reasons[] = {
	{ "port down", CAUSE_PORT_DOWN },
	{ "no subnet manager", CAUSE_NO_SM },
	{ "P_Key", CAUSE_NO_PKEY },
	{ "GUID", CAUSE_NO_GUID },
	{ "joining", CAUSE_JOINING },
	{ "no broadcast group", CAUSE_NO_BROADCAST_GROUP },
	{ "join refused", CAUSE_JOIN_REFUSED },
	{ "not joined", CAUSE_NOT_JOINED },
};

static enum cause cause_of(const char *reason)
{
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (starts_with(reason, reasons[i].prefix))
			return reasons[i].cause;
	return CAUSE_OTHER_NO_CARRIER;
}

/* Many hosts have a second port that nobody uses, which a network manager brings up. */
static bool is_unused(const struct iface *iface, const char *reason)
{
	struct json_object *addresses = iface_addresses(iface);
	bool configured = iface->master || count_items(addresses);

	json_object_put(addresses);
	return !configured &&
	       (!iface->up || (starts_with(reason, "port down") && !iface->had_carrier));
}

/* Every interface goes through these when it is made, as each new container's does. */
bool carrier_is_coming(const struct iface *iface)
{
	enum cause cause = cause_of(carrier_reason(iface));

	return !iface->up || cause == CAUSE_JOINING || cause == CAUSE_NOT_JOINED;
}

/* If @may_be_spare is set, an interface that looks unused is not reported. */
void check_carrier(struct json_object *problems, const struct iface *iface, bool may_be_spare)
{
	const char *reason = carrier_reason(iface);
	const char *text = format("no carrier: %s", reason);

	if (streq(reason, "up") || (may_be_spare && is_unused(iface, reason)) ||
	    iface_is_gone(iface))
		return;
	if (iface->up)
		add_problem_about(problems, cause_of(reason), iface, text,
				  port_pkeys(find_port(iface)), NULL);
	else
		add_problem_about(problems, CAUSE_IFACE_DOWN, iface, text,
				  shell_word(iface->name), NULL);
}
