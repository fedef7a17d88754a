// SPDX-License-Identifier: GPL-2.0
/* Tells which module is loaded, and which one modprobe would load. */
#include "kernel/module.h"

#include <libkmod.h>
#include <string.h>
#include <sys/utsname.h>

#include "lib/file.h"
#include "lib/memory.h"
#include "lib/program.h"
#include "lib/text.h"
#include "lib/value.h"

const char *running_kernel(void)
{
	struct utsname system;

	uname(&system);
	return format("%s", system.release);
}

static const char *driver_of(const char *version, bool in_tree)
{
	if (ends_with(version, "-" IPOIB_PROJECT))
		return IPOIB_PROJECT;
	return in_tree ? DRIVER_STOCK : DRIVER_VENDOR;
}

static struct json_object *new_module(void)
{
	struct json_object *module = new_object();

	set_text(module, "driver", DRIVER_NONE);
	set_text(module, "version", NULL);
	set_text(module, "srcversion", NULL);
	return module;
}

struct json_object *loaded_module(const char *name)
{
	const char *version = read_file("/sys/module/%s/version", name);
	const char *taint = read_file("/sys/module/%s/taint", name);
	struct json_object *module = new_module();
	struct json_object *parameters = set_member(module, "parameters", new_object());
	const char **path;

	if (!path_exists(format("/sys/module/%s", name)))
		return module;
	set_text(module, "driver", driver_of(version, !strchr(taint ?: "", 'O')));
	set_text(module, "version", version);
	set_text(module, "srcversion", read_file("/sys/module/%s/srcversion", name));
	for (path = find_paths(format("/sys/module/%s/parameters/*", name)); *path; path++)
		set_member(parameters, basename(*path), new_token(read_file("%s", *path)));
	return module;
}

static const char *find_info(struct kmod_list *info, const char *key)
{
	struct kmod_list *entry;

	kmod_list_foreach(entry, info)
		if (streq(kmod_module_info_get_key(entry), key))
			return kmod_module_info_get_value(entry);
	return NULL;
}

/* depmod's index may name a file that has gone, and then the driver stays "none". */
static void describe_file(struct json_object *module, struct kmod_module *found)
{
	const char *path = kmod_module_get_path(found), *version;
	struct kmod_list *info = NULL;

	set_text(module, "file", path);
	if (!path && kmod_module_get_initstate(found) == KMOD_MODULE_BUILTIN)
		set_text(module, "driver", DRIVER_STOCK);
	if (!path || kmod_module_get_info(found, &info) < 0)
		return;
	version = find_info(info, "version");
	set_text(module, "driver", driver_of(version, find_info(info, "intree")));
	set_text(module, "version", version);
	set_text(module, "srcversion", find_info(info, "srcversion"));
	set_bool(module, "needs_vendor_stack",
		 strstr(find_info(info, "depends") ?: "", "mlx_compat"));
	set_bool(module, "signed", find_info(info, "sig_id"));
	kmod_module_info_free_list(info);
}

/* The kernel splits options at any white space, such as the CR of a file from Windows. */
static const char *clean_options(const char *options)
{
	char *rest = format("%s", options ?: ""), *word;
	const char *clean = NULL;

	while ((word = next_word(&rest)))
		clean = clean ? format("%s %s", clean, word) : word;
	return clean;
}

static void describe_configuration(struct json_object *module, struct kmod_ctx *kmod,
				   struct kmod_list *list, struct kmod_module *found)
{
	struct kmod_list *allowed = NULL;

	kmod_module_apply_filter(kmod, KMOD_FILTER_BLACKLIST, list, &allowed);
	set_bool(module, "blacklisted", !allowed);
	kmod_module_unref_list(allowed);
	set_text(module, "options", clean_options(kmod_module_get_options(found)));
	set_text(module, "install_command", kmod_module_get_install_commands(found));
}

static struct kmod_ctx *open_modules(const char *kernel)
{
	struct kmod_ctx *kmod = check_alloc(kmod_new(format("/lib/modules/%s", kernel), NULL));

	kmod_set_log_fn(kmod, NULL, NULL);
	return kmod;
}

struct json_object *installed_module(const char *kernel, const char *name)
{
	struct kmod_ctx *kmod = open_modules(kernel);
	struct json_object *module = new_module();
	struct kmod_list *list = NULL;

	if (!kmod_module_new_from_lookup(kmod, name, &list) && list) {
		struct kmod_module *found = kmod_module_get_module(list);

		describe_file(module, found);
		describe_configuration(module, kmod, list, found);
		kmod_module_unref(found);
	}
	kmod_module_unref_list(list);
	kmod_unref(kmod);
	return module;
}

/* Adds the CRC of each symbol that the module @name exports. */
static void add_exports(struct json_object *crcs, struct kmod_ctx *kmod, const char *name)
{
	struct kmod_list *symbols = NULL, *entry;
	struct kmod_module *module;

	if (kmod_module_new_from_name(kmod, name, &module))
		return;
	kmod_module_get_symbols(module, &symbols);
	kmod_list_foreach(entry, symbols)
		set_number(crcs, kmod_module_symbol_get_symbol(entry),
			   (uint32_t)kmod_module_symbol_get_crc(entry));
	kmod_module_symbols_free_list(symbols);
	kmod_module_unref(module);
}

/* Returns a symbol that the RDMA stack of @kernel has in another version than @name wants. */
const char *mismatched_symbol(const char *kernel, const char *name)
{
	struct kmod_ctx *kmod = open_modules(kernel);
	struct kmod_list *wanted = NULL, *entry;
	struct json_object *crcs = new_object();
	const char *found = NULL, *symbol;
	struct kmod_module *module;

	add_exports(crcs, kmod, "ib_core");
	add_exports(crcs, kmod, "ib_cm");
	if (!kmod_module_new_from_name(kmod, name, &module)) {
		kmod_module_get_versions(module, &wanted);
		kmod_module_unref(module);
	}
	kmod_list_foreach(entry, wanted) {
		symbol = kmod_module_version_get_symbol(entry);
		if (get_number(crcs, symbol) &&
		    get_number(crcs, symbol) != (uint32_t)kmod_module_version_get_crc(entry))
			found = format("%s", symbol);
	}
	kmod_module_versions_free_list(wanted);
	json_object_put(crcs);
	kmod_unref(kmod);
	return found;
}

bool module_is(struct json_object *module, const char *driver)
{
	return has_text(module, "driver", driver);
}

/* Our module is labelled by its version, which already contains the project's name. */
const char *module_label(struct json_object *module)
{
	return get_text(module, module_is(module, IPOIB_PROJECT) ? "version" : "driver");
}

/* The kernel takes a dash in a parameter's name for an underscore. */
const char *parameter_name(const char *option)
{
	char *name = format("%.*s", (int)strcspn(option, "="), option), *dash;

	while ((dash = strchr(name, '-')))
		*dash = '_';
	return name;
}
