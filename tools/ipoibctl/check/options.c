// SPDX-License-Identifier: GPL-2.0
/* Reports module options that have not had the effect that the operator wanted. */
#include <string.h>

#include "check/checks.h"
#include "check/problems.h"
#include "kernel/module.h"
#include "kernel/netns.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/program.h"
#include "lib/text.h"

/* Only the loaded build of the module that is installed can tell which options that knows. */
static void check_names(struct json_object *problems, struct json_object *loaded)
{
	struct json_object *installed = installed_module(running_kernel(), MODULE);
	char *rest = format("%s", get_text(installed, "options") ?: ""), *option;
	struct json_object *parameters = get_member(loaded, "parameters");

	if (!has_text(installed, "srcversion", get_text(loaded, "srcversion")))
		rest = NULL;
	while ((option = next_word(&rest))) {
		const char *name = parameter_name(option);

		/* The kernel takes these for any module, and the first may hold spaces. */
		if (streq(name, "dyndbg"))
			break;
		if (!json_object_object_get_ex(parameters, name, NULL) &&
		    !streq(name, "async_probe"))
			add_problem(problems, CAUSE_BAD_OPTION, NULL,
				    format(MODULE " has no option %s", name));
	}
	json_object_put(installed);
}

void check_options(struct json_object *problems)
{
	struct json_object *loaded = loaded_module(MODULE);
	const char *ignored = get_text(get_member(loaded, "parameters"), "ignored_options");

	if (ignored && *ignored)
		add_problem(problems, CAUSE_BAD_OPTION, NULL,
			    format(MODULE " could not read the value of %s, and has ignored it",
				   ignored));
	if (module_is(loaded, IPOIB_PROJECT))
		check_names(problems, loaded);
	json_object_put(loaded);
}

/* A profile of NetworkManager that names no mode means datagram mode, and it sets that. */
void check_mode(struct json_object *problems, const struct iface *iface)
{
	const char *state = read_file("/run/NetworkManager/devices/%d", iface->index);

	if (!iface->connected && state && strstr(state, "connection-uuid=") &&
	    in_first_namespace() &&
	    streq(read_file("/sys/module/%s/parameters/default_mode", iface->driver), "connected"))
		add_problem(problems, CAUSE_MODE_RESET, iface,
			    "NetworkManager has set datagram mode, although default_mode is connected");
}
