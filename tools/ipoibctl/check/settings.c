// SPDX-License-Identifier: GPL-2.0
/*
 * Lists the current settings that stock would refuse or ignore, leaving out defaults, and what
 * changes for an interface of enhanced stock under our driver.
 */
#include "check/settings.h"

#include <string.h>
#include <unistd.h>

#include "kernel/ethtool.h"
#include "kernel/iface.h"
#include "kernel/module.h"
#include "kernel/port.h"
#include "kernel/sysfs.h"
#include "lib/compiler.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "lib/value.h"

#define MAX_DATAGRAM_MTU	4092
#define PCI_CONNECT_IB		"0x1011"
#define PCI_CONNECT_IB_VF	"0x1012"

static const char *const stock_parameters[] = {
	"send_queue_size", "recv_queue_size", "max_nonsrq_conn_qp",
	"debug_level", "mcast_debug_level", "data_debug_level", "cm_data_debug_level",
};

static void add_setting(struct json_object *settings, const struct iface *iface,
			const char *setting, const char *effect)
{
	struct json_object *entry = append_item(settings, new_object());

	set_text(entry, "interface", iface ? iface->name : NULL);
	set_text(entry, "setting", setting);
	set_text(entry, "on_stock", effect);
}

static bool stock_has_parameter(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(stock_parameters); i++)
		if (streq(name, stock_parameters[i]))
			return true;
	return false;
}

static void add_options(struct json_object *settings, const char *options)
{
	char *rest = format("%s", options ?: ""), *option;

	while ((option = next_word(&rest)))
		if (!stock_has_parameter(parameter_name(option)))
			add_setting(settings, NULL, format("options " MODULE " %s", option),
				    "ignored: no such parameter");
}

/*
 * Stock uses enhanced IPoIB wherever it can, which is on mlx5 from ConnectX-4 on.
 * Distributions build it in, so only a configuration that says otherwise rules it out.
 */
static bool stock_is_enhanced(const char *kernel, const struct iface *iface)
{
	struct port port = find_port(iface);
	const char *device = hca_read(port, "device/device"), *config;

	if (!streq(hca_driver(port), "mlx5_core") || streq(device, PCI_CONNECT_IB) ||
	    streq(device, PCI_CONNECT_IB_VF))
		return false;
	config = read_file("/boot/config-%s", kernel);
	return !config || strstr(config, "CONFIG_MLX5_CORE_IPOIB=y");
}

static void add_mode(struct json_object *settings, const char *kernel, const struct iface *iface)
{
	if (!iface->connected || !stock_is_enhanced(kernel, iface))
		return;
	add_setting(settings, iface, "mode connected",
		    "refused: enhanced IPoIB has no connected mode, so a profile that asks for it fails");
	if (iface->mtu > MAX_DATAGRAM_MTU)
		add_setting(settings, iface, format("mtu %u", iface->mtu),
			    format("refused: datagram mode takes at most %d", MAX_DATAGRAM_MTU));
}

static bool is_enhanced(const struct iface *iface)
{
	return streq(sysfs_read(iface, "ud_backend"), "enhanced");
}

static void add_checksums(struct json_object *settings, const struct iface *iface)
{
	const char *mode = sysfs_read(iface, "csum_mode");

	if (mode && !streq(mode, "auto"))
		add_setting(settings, iface, format("csum_mode %s", mode), "refused: no such file");
}

static void add_flags(struct json_object *settings, const struct iface *iface)
{
	struct json_object *flags = ethtool_flags(iface) ?: new_object();
	struct json_object_iter flag;

	json_object_object_foreachC(flags, flag) {
		bool on = json_object_get_boolean(flag.val);
		bool usual = streq(flag.key, "rc-bundle") ||
			     (streq(flag.key, "ud-ipv6-offload") && is_enhanced(iface));

		if (on != usual)
			add_setting(settings, iface,
				    format("ethtool --set-priv-flags %s %s",
					   flag.key, on ? "on" : "off"),
				    "refused: no such flag");
	}
	json_object_put(flags);
}

/* The driver's default size is @wanted, or the HCA's limit if that is lower. */
static void add_size(struct json_object *settings, const struct iface *iface, const char *option,
		     struct json_object *sizes, const char *name, long long wanted)
{
	long long size = get_number(sizes, name), most = get_number(sizes, format("%s-max", name));

	if (size != (wanted < most ? wanted : most))
		add_setting(settings, iface, format("ethtool %s %s %lld", option, name, size),
			    "refused, or on enhanced IPoIB applied to other queues");
}

static void add_sizes(struct json_object *settings, const struct iface *iface)
{
	struct json_object *channels = ethtool_channels(iface), *rings = ethtool_rings(iface);
	struct json_object *module = loaded_module(iface->driver);
	struct json_object *parameters = get_member(module, "parameters");
	long long receive = get_number(parameters, "recv_queue_size");

	/* On an enhanced interface the others are mlx5's settings, which stock has too. */
	if (!is_enhanced(iface)) {
		add_size(settings, iface, "-L", channels, "combined",
			 sysconf(_SC_NPROCESSORS_ONLN));
		add_size(settings, iface, "-G", rings, "rx", receive);
	}
	add_size(settings, iface, "-G", rings, "rx-jumbo", 2 * receive);
	if (!is_enhanced(iface))
		add_size(settings, iface, "-G", rings, "tx",
			 get_number(parameters, "send_queue_size"));
	json_object_put(channels);
	json_object_put(rings);
	json_object_put(module);
}

/* @options holds the options that modprobe would pass to the module. */
struct json_object *settings_at_risk(const char *kernel, const char *options,
				     const struct iface *list)
{
	struct json_object *settings = new_array();
	const struct iface *iface;

	add_options(settings, options);
	for_each_chosen(iface, list) {
		if (!iface->ours)
			continue;
		add_mode(settings, kernel, iface);
		add_checksums(settings, iface);
		add_flags(settings, iface);
		add_sizes(settings, iface);
	}
	return settings;
}

/* The last value counts, and is read as the kernel's kstrtobool() reads it. */
static bool turns_enhanced_off(const char *options)
{
	char *rest = format("%s", options ?: ""), *option, *value;
	bool off = false;

	while ((option = next_word(&rest))) {
		value = strchr(option, '=');
		if (value && streq(parameter_name(option), "ipoib_enhanced"))
			off = value[1] && (strchr("0nNfF", value[1]) ||
					   !strncasecmp(value + 1, "of", 2));
	}
	return off;
}

struct json_object *enhanced_changes(const char *options, const struct iface *list)
{
	struct json_object *changes = new_array(), *entry;
	bool off = turns_enhanced_off(options);
	const struct iface *iface;

	for_each_chosen(iface, list) {
		if (!streq(iface->driver, "mlx5_core[" MODULE "]"))
			continue;
		entry = append_item(changes, new_object());
		set_text(entry, "interface", iface->name);
		set_text(entry, "backend", off ? "verbs" : "enhanced");
		set_text(entry, "gains", "connected mode");
		set_text(entry, "loses", off ?
			 "RSS, flow rules and hardware timestamps, because of ipoib_enhanced=0" :
			 "the name mlx5_core[" MODULE "] in ethtool -i");
	}
	return changes;
}
