// SPDX-License-Identifier: GPL-2.0
/* Checks that the right driver is installed and loaded, and that it fits the RDMA stack. */
#include <string.h>

#include "check/advice.h"
#include "check/checks.h"
#include "check/problems.h"
#include "kernel/module.h"
#include "kernel/port.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/program.h"
#include "lib/text.h"
#include "lib/value.h"

#define OPT_IN "/etc/" IPOIB_PROJECT "/use-vendor-stack"
#define WRONG_SYMBOLS \
	"kernel %s will have no IPoIB driver: %s was built against another RDMA stack (%s)"

/* Returns the path of our module for @kernel, or NULL. modprobe may prefer another module. */
static const char *find_extra_module(const char *kernel)
{
	return *find_paths(format("/lib/modules/%s/{updates/" IPOIB_PROJECT
				  ",updates/dkms,updates,extra}/" MODULE ".ko*", kernel));
}

static bool has_source(void)
{
	return *find_paths("/usr/src/" IPOIB_PROJECT "-*/dkms.conf");
}

/* A prebuilt package for any kernel shows that the operator wants our driver. */
static bool project_is_installed(void)
{
	return has_source() || *find_paths("/lib/modules/*/updates/" IPOIB_PROJECT "/*.ko*");
}

static void explain_not_installed(struct json_object *problems, const char *kernel,
				  struct json_object *module)
{
	const char *driver = module_is(module, DRIVER_NONE) ? "no" :
			     format("the %s", module_label(module));
	const char *text = format("kernel %s loads %s IPoIB driver, not " IPOIB_PROJECT,
				  kernel, driver);
	const char *file = find_extra_module(kernel), *word = shell_word(kernel);

	if (module_is(module, DRIVER_VENDOR) && !path_exists(OPT_IN))
		add_problem_about(problems, CAUSE_VENDOR_DRIVER, NULL, text,
				  get_text(module, "file"), OPT_IN);
	else if (file && !streq(file, get_text(module, "file")))
		add_problem_about(problems, CAUSE_PASSED_OVER, NULL, text, file, word);
	else if (!project_is_installed())
		add_problem(problems, CAUSE_NO_PACKAGE, NULL, text);
	else if (!has_source())
		add_problem_about(problems, CAUSE_OTHER_KERNEL, NULL, text, word, NULL);
	else if (!path_exists(format("/lib/modules/%s/build", kernel)))
		add_problem_about(problems, CAUSE_NO_HEADERS, NULL, text, word, NULL);
	else
		add_problem_about(problems, CAUSE_NOT_BUILT, NULL, text, word, NULL);
}

/* Secure Boot turns on lockdown, which refuses unsigned modules as sig_enforce does. */
static bool signatures_are_enforced(void)
{
	const char *lockdown = read_file("/sys/kernel/security/lockdown");

	return streq(read_file("/sys/module/module/parameters/sig_enforce"), "Y") ||
	       (lockdown && !strstr(lockdown, "[none]"));
}

static void check_symbols(struct json_object *problems, const char *kernel,
			  struct json_object *module)
{
	struct json_object *core = installed_module(kernel, "ib_core");
	const char *symbol = mismatched_symbol(kernel, MODULE);

	if (get_number(module, "needs_vendor_stack") && module_is(core, DRIVER_STOCK))
		symbol = symbol ?: "mlx_compat";
	if (symbol)
		add_problem_about(problems, CAUSE_WRONG_SYMBOLS, NULL,
				  format(WRONG_SYMBOLS, kernel, get_text(module, "file"), symbol),
				  shell_word(kernel), NULL);
	json_object_put(core);
}

/* @module describes the module that @kernel would load. */
void check_installed_driver(struct json_object *problems, const char *kernel,
			    struct json_object *module)
{
	if (!module_is(module, IPOIB_PROJECT))
		explain_not_installed(problems, kernel, module);
	else if (!get_number(module, "signed") && signatures_are_enforced())
		add_problem(problems, CAUSE_UNSIGNED, NULL,
			    format("%s is not signed, and this host loads only signed modules",
				   get_text(module, "file")));
	check_symbols(problems, kernel, module);
	if (get_number(module, "blacklisted"))
		add_problem(problems, CAUSE_BLACKLISTED, NULL,
			    MODULE " is blacklisted, so no IPoIB driver is loaded at boot");
}

static bool is_other_build(struct json_object *loaded, struct json_object *installed)
{
	const char *have = get_text(loaded, "srcversion");
	const char *want = get_text(installed, "srcversion");

	return have && want && !streq(have, want);
}

static void compare_with_ours(struct json_object *problems, struct json_object *loaded,
			      struct json_object *installed)
{
	const char *have = module_label(loaded), *want = module_label(installed);
	enum cause cause = CAUSE_OTHER_VERSION;
	const char *text = NULL;

	if (!module_is(loaded, IPOIB_PROJECT)) {
		cause = CAUSE_STOCK_LOADED;
		text = format("the %s driver is loaded though %s is installed", have, want);
	} else if (!streq(have, want)) {
		text = format("%s is loaded but %s is installed", have, want);
	} else if (is_other_build(loaded, installed)) {
		text = format("the loaded %s was built from other source than the installed one",
			      have);
	}
	if (text)
		add_problem(problems, cause, NULL, text);
}

static void explain_no_interface(struct json_object *problems, struct json_object *loaded)
{
	if (!host_has_infiniband())
		add_problem(problems, CAUSE_NO_HCA, NULL, "no InfiniBand port is visible");
	else if (module_is(loaded, DRIVER_NONE) && !path_exists("/sys/module/" MODULE "_trial"))
		add_problem(problems, CAUSE_NOT_LOADED, NULL, "no IPoIB driver is loaded");
}

/* A host that has stock and nothing of ours is healthy, and so is one with no module tree. */
void check_loaded_driver(struct json_object *problems, bool has_interface)
{
	const char *kernel = running_kernel();
	struct json_object *installed = installed_module(kernel, MODULE);
	struct json_object *loaded = loaded_module(MODULE);

	if (!has_interface)
		explain_no_interface(problems, loaded);
	if (module_is(installed, IPOIB_PROJECT) && !module_is(loaded, DRIVER_NONE))
		compare_with_ours(problems, loaded, installed);
	if (module_is(installed, IPOIB_PROJECT) || project_is_installed() ||
	    (module_is(loaded, IPOIB_PROJECT) && !module_is(installed, DRIVER_NONE)))
		check_installed_driver(problems, kernel, installed);
	json_object_put(installed);
	json_object_put(loaded);
}

/* A vendor's stack is no problem where the operator has asked for it, or our module is for it. */
void check_core(struct json_object *problems, const char *kernel)
{
	struct json_object *installed = installed_module(kernel, "ib_core");
	struct json_object *driver = installed_module(kernel, MODULE);
	struct json_object *loaded = loaded_module("ib_core");
	const char *problem = NULL;

	if (module_is(installed, DRIVER_VENDOR))
		problem = format("ib_core is not the kernel's own: %s",
				 get_text(installed, "file"));
	else if (module_is(loaded, DRIVER_VENDOR) && streq(kernel, running_kernel()))
		problem = "the loaded ib_core is not the kernel's own";
	if (problem && !path_exists(OPT_IN) &&
	    !(module_is(driver, IPOIB_PROJECT) && get_number(driver, "needs_vendor_stack")))
		add_problem_about(problems, CAUSE_VENDOR_CORE, NULL, problem, OPT_IN, NULL);
	json_object_put(installed);
	json_object_put(driver);
	json_object_put(loaded);
}
