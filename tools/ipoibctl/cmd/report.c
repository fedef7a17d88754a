// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl report" gathers the other commands' results, and what else a bug report needs. */
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cmd/command.h"
#include "kernel/ethtool.h"
#include "kernel/iface.h"
#include "kernel/klog.h"
#include "kernel/port.h"
#include "kernel/sysfs.h"
#include "lib/compiler.h"
#include "lib/error.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/program.h"
#include "lib/value.h"
#include "state/discover.h"
#include "state/health.h"

static const struct command *const parts[] = {
	&status_command, &doctor_command, &peers_command, &connections_command, &groups_command,
	&history_command,
};

static const char *distribution(void)
{
	char *name = strstr(read_file("/etc/os-release") ?: "", "PRETTY_NAME=");

	return name ? strtok(strchr(name, '=') + 1, "\"\n") : NULL;
}

static struct json_object *describe_host(void)
{
	struct json_object *host = new_object();
	struct utsname system;

	uname(&system);
	set_text(host, "ipoibctl", IPOIB_VERSION);
	set_text(host, "distribution", distribution());
	set_text(host, "kernel", format("%s %s", system.release, system.version));
	set_text(host, "machine", system.machine);
	set_number(host, "cpus", sysconf(_SC_NPROCESSORS_ONLN));
	set_number(host, "page_size", sysconf(_SC_PAGESIZE));
	set_member(host, "tainted", new_token(read_file("/proc/sys/kernel/tainted")));
	set_text(host, "lockdown", read_file("/sys/kernel/security/lockdown"));
	return host;
}

static struct json_object *describe_port(const struct iface *iface)
{
	static const char *const files[] = {
		"state", "phys_state", "rate", "lid", "lid_mask_count", "sm_lid",
		"gids/0", "pkeys/0",
	};
	struct port port = find_port(iface);
	struct json_object *facts = new_object();

	set_text(facts, "name", port_name(port));
	set_text(facts, "driver", hca_driver(port));
	set_text(facts, "model", hca_read(port, "hca_type"));
	set_text(facts, "board", hca_read(port, "board_id"));
	set_text(facts, "firmware", iface->firmware);
	set_text(facts, "bus", iface->bus);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		set_member(facts, files[i], new_token(port_read(port, files[i])));
	return facts;
}

static struct json_object *describe_iface(const struct iface *iface)
{
	static const char *const files[] = {
		"address", "broadcast", "csum_mode", "umcast", "tx_queue_len", "carrier_changes",
	};
	struct json_object *facts = new_object();

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		set_member(facts, files[i], new_token(sysfs_read(iface, files[i])));
	set_member(facts, "port", describe_port(iface));
	set_member(facts, "health", read_port_health(iface));
	set_member(facts, "private_flags", ethtool_flags(iface));
	set_member(facts, "channels", ethtool_channels(iface));
	set_member(facts, "rings", ethtool_rings(iface));
	set_member(facts, "coalescing", ethtool_coalescing(iface));
	set_member(facts, "counters", ethtool_counters(iface));
	return facts;
}

static void report_run(const struct request *request, struct json_object *result)
{
	const struct iface *list = find_ifaces(request->argument);
	struct request tolerant = *request;
	struct json_object *details;
	const struct iface *iface;

	tolerant.tolerant = true;
	set_member(result, "host", describe_host());
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i]->run(&tolerant, set_member(result, parts[i]->name, new_object()));
	details = set_member(result, "interfaces", new_object());
	for_each_chosen(iface, list)
		set_member(details, iface->name, describe_iface(iface));
	set_member(result, "kernel_log", read_kernel_log(list));
}

static void print_heading(const char *name)
{
	printf("\n== %s ==\n", name);
}

static void print_lines(const char *name, struct json_object *lines)
{
	struct json_object *line;

	print_heading(name);
	for_each_item(line, lines)
		puts(json_object_get_string(line));
}

static void report_print(const struct request *request, struct json_object *result)
{
	static const char *const modules[] = { "loaded", "installed", "trial" };

	print_tree(get_member(result, "host"), 0);
	if (deferred_errors())
		print_lines("missing from this report", deferred_errors());
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		print_heading(parts[i]->name);
		parts[i]->print(request, get_member(result, parts[i]->name));
	}
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
		print_heading(format("%s module", modules[i]));
		print_tree(get_member(get_member(result, "status"), modules[i]), 0);
	}
	print_heading("interfaces");
	print_tree(get_member(result, "interfaces"), 0);
	print_lines("kernel log", get_member(result, "kernel_log"));
}

const struct command report_command = {
	.name		= "report",
	.argument	= "INTERFACE",
	.summary	= "everything that a bug report needs",
	.options	= OPTION_MUTE | OPTION_RATE,
	.partial	= true,
	.run		= report_run,
	.print		= report_print,
};
