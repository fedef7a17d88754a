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
static void describe_file(struct json_object *module, struct kmod_module *found, const char *tree)
{
	const char *path = kmod_module_get_path(found), *version;
	struct kmod_list *info = NULL;

	set_text(module, "file", path);
	if (!path && kmod_module_get_initstate(found) == KMOD_MODULE_BUILTIN)
		set_text(module, "driver", DRIVER_STOCK);
	if (!path || kmod_module_get_info(found, &info) < 0)
		return;
	version = find_info(info, "version");
	set_text(module, "driver",
		 driver_of(version, starts_with(path, format("%s/kernel/", tree))));
	set_text(module, "version", version);
	set_text(module, "srcversion", find_info(info, "srcversion"));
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

struct json_object *installed_module(const char *kernel, const char *name)
{
	const char *tree = format("/lib/modules/%s", kernel);
	struct kmod_ctx *kmod = check_alloc(kmod_new(tree, NULL));
	struct json_object *module = new_module();
	struct kmod_list *list = NULL;

	kmod_set_log_fn(kmod, NULL, NULL);
	if (!kmod_module_new_from_lookup(kmod, name, &list) && list) {
		struct kmod_module *found = kmod_module_get_module(list);

		describe_file(module, found, tree);
		describe_configuration(module, kmod, list, found);
		kmod_module_unref(found);
	}
	kmod_module_unref_list(list);
	kmod_unref(kmod);
	return module;
}

bool module_is(struct json_object *module, const char *driver)
{
	return streq(get_text(module, "driver"), driver);
}

/* Our module is labelled by its version, which already contains the project's name. */
const char *module_label(struct json_object *module)
{
	return get_text(module, module_is(module, IPOIB_PROJECT) ? "version" : "driver");
}
