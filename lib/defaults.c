// SPDX-License-Identifier: GPL-2.0
/*
 * The module parameters that give new interfaces their settings.
 *
 * A node must not lose its network over a typo. So a value that cannot be read is logged and
 * ignored, and its parameter is named in ignored_options.
 */
#include <linux/module.h>

#include "params.h"

#define IPOIB_FLAGS_TEXT_SIZE 160

const char *const ipoib_mode_names[] = {
	[IPOIB_MODE_DATAGRAM]	= "datagram",
	[IPOIB_MODE_CONNECTED]	= "connected",
};

const char *const ipoib_csum_names[IPOIB_NR_CSUM_MODES] = {
	[IPOIB_CSUM_AUTO]	= "auto",
	[IPOIB_CSUM_SOFTWARE]	= "software",
	[IPOIB_CSUM_BYPASS]	= "bypass",
	[IPOIB_CSUM_HARDWARE]	= "hardware",
};

const char *const ipoib_flag_names[IPOIB_NR_FLAGS] = {
	"rc-bundle", "rc-defer-csum", "ud-ipv6-offload", "mcast-all-routers",
};

struct ipoib_defaults ipoib_defaults __read_mostly;

/**
 * struct ipoib_default - a parameter that is a word from a list, or a number
 * @value: where the number, or the word's index, goes
 * @words: the list, or NULL
 * @least: the smallest number other than 0, which leaves the choice to the driver
 * @most: the largest number or index
 * @hint: what to tell an operator who typed something else
 */
struct ipoib_default {
	unsigned int *value;
	const char *const *words;
	unsigned int least;
	unsigned int most;
	const char *hint;
};

static char ipoib_ignored[256];
module_param_string(ignored_options, ipoib_ignored, sizeof(ipoib_ignored), 0444);
MODULE_PARM_DESC(ignored_options, "Shows the parameters whose values could not be read");

/* Only the options at load are noted, since the operator who writes to sysfs is there to see. */
int ipoib_default_ignore(const struct kernel_param *param, const char *hint)
{
	size_t len = strlen(ipoib_ignored);

	pr_warn("%s must be %s; ignoring it\n", param->name, hint);
	if (THIS_MODULE->state != MODULE_STATE_COMING)
		return 0;
	snprintf(ipoib_ignored + len, sizeof(ipoib_ignored) - len, "%s%s", len ? "," : "",
		 param->name);
	return 0;
}

static int ipoib_default_set(const char *text, const struct kernel_param *param)
{
	const struct ipoib_default *spec = param->arg;
	unsigned int number;
	int index;

	if (!text)
		return ipoib_default_ignore(param, spec->hint);
	if (spec->words) {
		index = ipoib_match_word(spec->words, spec->most + 1, text);
		if (index < 0)
			return ipoib_default_ignore(param, spec->hint);
		number = index;
	} else if (ipoib_read_uint(text, &number) || number > spec->most ||
		   (number && number < spec->least)) {
		return ipoib_default_ignore(param, spec->hint);
	}
	*spec->value = number;
	return 0;
}

static int ipoib_default_get(char *buf, const struct kernel_param *param)
{
	const struct ipoib_default *spec = param->arg;

	if (spec->words)
		return sysfs_emit(buf, "%s\n", spec->words[*spec->value]);
	return sysfs_emit(buf, "%u\n", *spec->value);
}

static const struct kernel_param_ops ipoib_default_ops = {
	.flags	= KERNEL_PARAM_OPS_FL_NOARG,
	.set	= ipoib_default_set,
	.get	= ipoib_default_get,
};

#define IPOIB_DEFAULT(name, list, smallest, largest, values, meaning)			\
	static struct ipoib_default ipoib_default_##name = {				\
		&ipoib_defaults.name, list, smallest, largest, values			\
	};										\
	module_param_cb(default_##name, &ipoib_default_ops, &ipoib_default_##name, 0444); \
	MODULE_PARM_DESC(default_##name, meaning " of new interfaces: " values)

IPOIB_DEFAULT(mode, ipoib_mode_names, 0, IPOIB_MODE_CONNECTED, "datagram or connected", "Mode");
IPOIB_DEFAULT(csum_mode, ipoib_csum_names, 0, IPOIB_NR_CSUM_MODES - 1,
	      "auto, software, bypass or hardware", "csum_mode");
IPOIB_DEFAULT(mtu, NULL, 72, 65520, "72 to 65520", "MTU");
IPOIB_DEFAULT(umcast, NULL, 0, 1, "0 or 1", "umcast");
IPOIB_DEFAULT(scope, NULL, 2, 14, "2 to 14", "Multicast scope");
IPOIB_DEFAULT(channels, NULL, 1, 1024, "1 to 1024", "Channels");
IPOIB_DEFAULT(rx_jumbo, NULL, 1, IPOIB_MAX_RX_BUDGET, "1 to 65536", "rx-jumbo");
IPOIB_DEFAULT(rx_usecs, NULL, 0, U16_MAX, "0 to 65535", "rx-usecs");
IPOIB_DEFAULT(rx_frames, NULL, 0, U16_MAX, "0 to 65535", "rx-frames");

/* Reads a list such as "rc-defer-csum,rc-bundle=off". One bad item spoils them all. */
static int ipoib_default_flags_set(const char *text, const struct kernel_param *param)
{
	static const char hint[] = "private flags of ethtool, such as rc-defer-csum,rc-bundle=off";
	char list[IPOIB_FLAGS_TEXT_SIZE], *rest = list, *item;
	unsigned long chosen = 0, flags = 0;
	bool on;
	int bit;

	if (!text || strscpy(list, text, sizeof(list)) < 0)
		return ipoib_default_ignore(param, hint);
	strreplace(list, '_', '-');
	while ((item = strsep(&rest, ","))) {
		if (!*skip_spaces(item))
			continue;
		bit = ipoib_match_word(ipoib_flag_names, IPOIB_NR_FLAGS, strsep(&item, "="));
		on = true;
		if (bit < 0 || (item && kstrtobool(skip_spaces(item), &on)))
			return ipoib_default_ignore(param, hint);
		__set_bit(bit, &chosen);
		__assign_bit(bit, &flags, on);
	}
	ipoib_defaults.chosen_flags = chosen;
	ipoib_defaults.flags = flags;
	return 0;
}

static int ipoib_default_flags_get(char *buf, const struct kernel_param *param)
{
	int len = 0, bit;

	for (bit = 0; bit < IPOIB_NR_FLAGS; bit++)
		if (ipoib_defaults.chosen_flags & BIT(bit))
			len += scnprintf(buf + len, PAGE_SIZE - len, "%s%s=%s", len ? "," : "",
					 ipoib_flag_names[bit],
					 ipoib_defaults.flags & BIT(bit) ? "on" : "off");
	return len + scnprintf(buf + len, PAGE_SIZE - len, "\n");
}

static const struct kernel_param_ops ipoib_default_flags_ops = {
	.flags	= KERNEL_PARAM_OPS_FL_NOARG,
	.set	= ipoib_default_flags_set,
	.get	= ipoib_default_flags_get,
};

module_param_cb(default_flags, &ipoib_default_flags_ops, NULL, 0444);
MODULE_PARM_DESC(default_flags, "Private flags of new interfaces, such as rc-defer-csum,rc-bundle=off");
