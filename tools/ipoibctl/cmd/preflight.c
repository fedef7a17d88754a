// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl preflight" shows what booting another kernel would do to IPoIB. */
#include <stdio.h>
#include <string.h>

#include "check/checks.h"
#include "check/problems.h"
#include "check/settings.h"
#include "cmd/command.h"
#include "kernel/module.h"
#include "lib/compiler.h"
#include "lib/error.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/text.h"
#include "lib/value.h"
#include "state/discover.h"

/* People also give a kernel as its module directory, its image or its package. */
static const char *parse_kernel(const char *argument)
{
	static const char *const prefixes[] = {
		"vmlinuz-", "linux-image-", "kernel-core-", "kernel-",
	};
	char *path = format("%s", argument);
	const char *kernel;

	while (ends_with(path, "/"))
		*strrchr(path, '/') = '\0';
	kernel = basename(path);
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(kernel, prefixes[i]))
			kernel += strlen(prefixes[i]);
	if (!path_exists(format("/lib/modules/%s/modules.dep.bin", kernel)))
		die("kernel \"%s\" is not installed: /lib/modules/%s has no index of modules",
		    kernel, kernel);
	return kernel;
}

static void preflight_run(const struct request *request, struct json_object *result)
{
	const char *kernel = parse_kernel(request->argument ?: running_kernel());
	const struct iface *list = find_ifaces(NULL);
	struct json_object *module, *problems;

	set_text(result, "kernel", kernel);
	module = set_member(result, "module", installed_module(kernel, MODULE));
	problems = set_member(result, "problems", new_array());
	check_core(problems, kernel);
	check_installed_driver(problems, kernel, module);
	set_member(result, "settings", settings_at_risk(kernel, get_text(module, "options"), list));
	set_member(result, "enhanced", enhanced_changes(get_text(module, "options"), list));
}

static void preflight_print(const struct request *request, struct json_object *result)
{
	struct json_object *module = get_member(result, "module");
	struct json_object *settings = get_member(result, "settings");

	printf("Kernel:  %s\n", get_text(result, "kernel"));
	printf("Driver:  %s\n", module_label(module));
	printf("File:    %s\n", as_text(get_member(module, "file")));
	if (get_member(module, "install_command"))
		printf("Instead of loading it, modprobe runs: %s\n",
		       get_text(module, "install_command"));
	putchar('\n');
	print_problems(get_member(result, "problems"));
	if (count_items(get_member(result, "problems")))
		putchar('\n');
	if (count_items(get_member(result, "enhanced"))) {
		puts("Under ipoib-ng, these interfaces of enhanced stock change:");
		print_table(get_member(result, "enhanced"), "interface backend gains loses");
		putchar('\n');
	}
	if (!count_items(settings)) {
		puts("Stock would take all current settings.");
		return;
	}
	puts("Stock would not take these settings:");
	print_table(settings, "interface setting on_stock");
}

const struct command preflight_command = {
	.name		= "preflight",
	.argument	= "KERNEL",
	.summary	= "the driver that a kernel will load, and what stock would refuse",
	.run		= preflight_run,
	.print		= preflight_print,
};
