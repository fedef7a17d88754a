// SPDX-License-Identifier: GPL-2.0
/* Reports another host that has one of our IP addresses. */
#include <arpa/inet.h>
#include <stdlib.h>

#include "check/checks.h"
#include "check/problems.h"
#include "kernel/debugfs.h"
#include "kernel/probe.h"
#include "lib/memory.h"

/* Asks @probe->host, which may be the broadcast address, whether it has our address too. */
void check_claim(struct json_object *problems, struct probe *probe)
{
	if (probe_is_answered(probe))
		add_problem(problems, CAUSE_ADDRESS_CONFLICT, probe->iface,
			    format("%s is also in use at GID %s, QPN %s", address_text(&probe->ip),
				   hwaddr_gid(&probe->host), hwaddr_qpn(&probe->host)));
}

static bool parse_rival(struct json_object *row, struct probe *probe)
{
	uint32_t word = htonl(strtoul(get_text(row, "flags") ?: "", NULL, 0) << 24 |
			      strtoul(get_text(row, "qpn") ?: "", NULL, 0));

	memcpy(&probe->host, &word, sizeof(word));
	return inet_pton(AF_INET6, get_text(row, "gid") ?: "", probe->host.gid) == 1 &&
	       parse_address(get_text(row, "ip"), &probe->ip);
}

/* An address also moves on purpose, so only a host that still answers for it counts. */
static void check_rivals(struct json_object *problems, const struct iface *iface,
			 const struct iface *list)
{
	struct json_object *rivals = debugfs_table(iface, "rivals"), *row;
	struct probe probe = { .iface = iface, .own = list };

	for_each_item(row, rivals)
		if (parse_rival(row, &probe) && !is_link_local(get_text(row, "ip")) &&
		    iface_has_address(iface, &probe.ip))
			check_claim(problems, &probe);
	json_object_put(rivals);
}

/*
 * @list is that of all interfaces. Link-local addresses do not count: they come from the port's
 * GUID, so all containers on a port have the same one.
 */
void check_conflicts(struct json_object *problems, const struct iface *iface,
		     const struct iface *list)
{
	struct json_object *duplicates = iface_duplicate_addresses(iface), *item;

	for_each_item(item, duplicates)
		if (!is_link_local(json_object_get_string(item)))
			add_problem(problems, CAUSE_ADDRESS_CONFLICT, iface,
				    format("%s is not used, because another host has it",
					   json_object_get_string(item)));
	json_object_put(duplicates);
	if (iface->ours && !debugfs_lacks(iface, "rivals"))
		check_rivals(problems, iface, list);
}
