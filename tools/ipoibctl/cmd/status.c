// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl status" shows the loaded and the installed driver, and each interface. */
#include <stdio.h>

#include "cmd/command.h"
#include "kernel/hwaddr.h"
#include "kernel/iface.h"
#include "kernel/module.h"
#include "kernel/port.h"
#include "kernel/sysfs.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/text.h"
#include "lib/value.h"
#include "state/carrier.h"
#include "state/discover.h"
#include "state/drops.h"

static void describe(struct json_object *row, const struct iface *iface)
{
	const char *speed = iface->carrier ? sysfs_read(iface, "speed") : NULL;

	set_text(row, "interface", iface->name);
	set_text(row, "parent", sysfs_read(iface, "parent"));
	set_text(row, "driver", iface->driver);
	set_text(row, "version", iface->version);
	set_bool(row, "ours", iface->ours);
	set_text(row, "port", port_name(find_port(iface)));
	set_text(row, "pkey", format("0x%04x", iface->pkey));
	set_text(row, "membership", port_membership(find_port(iface), iface->pkey));
	set_text(row, "mode", iface->connected ? "connected" : "datagram");
	set_text(row, "backend", sysfs_read(iface, "ud_backend"));
	set_number(row, "mtu", iface->mtu);
	set_member(row, "mbps", new_token(speed));
	set_member(row, "addresses", iface_addresses(iface));
	set_text(row, "gid", hwaddr_gid(&iface->address));
	set_text(row, "qpn", hwaddr_qpn(&iface->address));
	set_bool(row, "carrier", iface->carrier);
	set_text(row, "state", carrier_reason(iface));
	set_member(row, "drops", read_drops(iface));
}

static void status_run(const struct request *request, struct json_object *result)
{
	const struct iface *list = find_ifaces(request->argument);
	struct json_object *rows;
	const struct iface *iface;

	set_member(result, "loaded", loaded_module(MODULE));
	set_member(result, "installed", installed_module(running_kernel(), MODULE));
	set_member(result, "trial", loaded_module(MODULE "_trial"));
	rows = set_member(result, "interfaces", new_array());
	for_each_chosen(iface, list)
		describe(append_item(rows, new_object()), iface);
}

/* These have lines of their own, since scripts count the table's columns. */
static void print_line(struct json_object *rows, const char *label, const char *key,
		       const char *usual)
{
	const char *line = NULL;
	struct json_object *row;

	for_each_item(row, rows)
		if (get_member(row, key) && !has_text(row, key, usual))
			line = join(line, ", ", join(place_of(row), " ", get_text(row, key)));
	if (line)
		printf("%-12s%s\n", label, line);
}

static void status_print(const struct request *request, struct json_object *result)
{
	printf("Loaded:     %s\n", module_label(get_member(result, "loaded")));
	printf("Installed:  %s\n", module_label(get_member(result, "installed")));
	if (!module_is(get_member(result, "trial"), DRIVER_NONE))
		printf("Trial:      %s\n", module_label(get_member(result, "trial")));
	print_line(get_member(result, "interfaces"), "Datagrams:", "backend", NULL);
	print_line(get_member(result, "interfaces"), "Membership:", "membership", "full");
	putchar('\n');
	if (count_items(get_member(result, "interfaces")))
		print_table(get_member(result, "interfaces"),
			    "interface driver port pkey mode mtu mbps addresses gid state");
	else
		puts("There is no IPoIB interface in this network namespace.");
}

const struct command status_command = {
	.name		= "status",
	.argument	= "INTERFACE",
	.summary	= "the driver in use, and each interface's state",
	.options	= OPTION_ALL_NAMESPACES,
	.run		= status_run,
	.print		= status_print,
};
