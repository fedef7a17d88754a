// SPDX-License-Identifier: GPL-2.0
/* An interface without carrier, and what to do about each reason. */
#include "check/checks.h"
#include "check/problems.h"
#include "kernel/iface.h"
#include "lib/compiler.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "lib/value.h"
#include "state/carrier.h"

static const struct {
	const char *reason;
	const char *remedy;
} remedies[] = {
	{ "port down",
	  "Check the cable, and that the port is enabled at both ends (ibstat, ibportstate)." },
	{ "no subnet manager",
	  "Start a subnet manager, such as opensm, on one host or switch of the fabric." },
	{ "P_Key",
	  "Add this port's GUID to the partition (OpenSM: partitions.conf, then SIGHUP), or correct the P_Key." },
	{ "GUID",
	  "Have the subnet manager assign that GUID, or set the interface's address back to the port's own." },
	{ "joining",
	  "The subnet manager has not answered yet. If this lasts, check it with sminfo and read its log." },
	{ "no broadcast group",
	  "Give the partition the ipoib flag (OpenSM: partitions.conf, then SIGHUP)." },
	{ "join refused",
	  "Lower the group's MTU or rate to the port's and restart the subnet manager, or repair a link that came up slow." },
	{ "not joined",
	  "Check that a subnet manager runs, that the partition has the ipoib flag, and that the port has the group's MTU and rate." },
};

static const char *remedy_for(const struct iface *iface, const char *reason)
{
	if (!iface->up)
		return format("Run: ip link set dev %s up", shell_word(iface->name));
	for (size_t i = 0; i < ARRAY_SIZE(remedies); i++)
		if (starts_with(reason, remedies[i].reason))
			return remedies[i].remedy;
	return "Look for the adapter's messages in dmesg.";
}

/* Many hosts have a second port that nobody uses, and network managers bring it up. */
static bool is_unused(const struct iface *iface, const char *reason)
{
	struct json_object *addresses = iface_addresses(iface);
	bool configured = iface->master || count_items(addresses);

	json_object_put(addresses);
	return !configured && (!iface->up || (starts_with(reason, "port down") && !iface->had_carrier));
}

void check_carrier(struct json_object *problems, const struct iface *iface, bool may_be_spare)
{
	const char *reason = carrier_reason(iface);

	if (streq(reason, "up") || (may_be_spare && is_unused(iface, reason)))
		return;
	add_problem(problems, "no-carrier", iface, format("no carrier: %s", reason),
		    remedy_for(iface, reason));
}
