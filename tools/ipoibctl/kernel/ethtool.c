// SPDX-License-Identifier: GPL-2.0
/* Reads what ethtool shows. It uses the ioctl, since netlink lacks driver info and counters. */
#include "kernel/ethtool.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/memory.h"
#include "lib/program.h"
#include "lib/text.h"
#include "lib/value.h"

/*
 * The kernel ignores our buffer's size and writes every counter that exists at the
 * time of the call. mlx5's count grows with its channels, but stays below this limit.
 */
#define MAX_COUNTERS 65536

static bool ethtool_ioctl(const struct iface *iface, void *command)
{
	struct ifreq request = { .ifr_data = command };
	int sock = socket(AF_INET, SOCK_DGRAM, 0);
	bool answered;

	if (sock < 0)
		die("cannot open a socket: %m");
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", iface->name);
	answered = !ioctl(sock, SIOCETHTOOL, &request);
	close(sock);
	return answered;
}

bool ethtool_identify(struct iface *iface)
{
	struct ethtool_drvinfo *info = allocate(sizeof(*info));

	info->cmd = ETHTOOL_GDRVINFO;
	if (!ethtool_ioctl(iface, info))
		return false;
	iface->driver = info->driver;
	iface->version = info->version;
	iface->firmware = info->fw_version;
	iface->bus = info->bus_info;
	iface->ours = ends_with(iface->version, "-" IPOIB_PROJECT);
	return true;
}

/* The returned names are valid until the next call. */
static const struct ethtool_gstrings *read_names(const struct iface *iface, int set)
{
	static struct ethtool_gstrings *names;

	if (!names)
		names = check_alloc(calloc(1, sizeof(*names) + MAX_COUNTERS * ETH_GSTRING_LEN));
	*names = (struct ethtool_gstrings) { .cmd = ETHTOOL_GSTRINGS, .string_set = set };
	return ethtool_ioctl(iface, names) ? names : NULL;
}

static const char *name_at(const struct ethtool_gstrings *names, unsigned int i)
{
	return format("%.*s", ETH_GSTRING_LEN, (const char *)names->data + i * ETH_GSTRING_LEN);
}

struct json_object *ethtool_counters(const struct iface *iface)
{
	const struct ethtool_gstrings *names = read_names(iface, ETH_SS_STATS);
	static struct ethtool_stats *stats;
	struct json_object *counters;

	if (!stats)
		stats = check_alloc(calloc(1, sizeof(*stats) + MAX_COUNTERS * sizeof(__u64)));
	*stats = (struct ethtool_stats) { .cmd = ETHTOOL_GSTATS };
	if (!names || !ethtool_ioctl(iface, stats) || stats->n_stats != names->len)
		return NULL;
	counters = new_object();
	for (unsigned int i = 0; i < names->len; i++)
		set_number(counters, name_at(names, i), stats->data[i]);
	return counters;
}

struct json_object *ethtool_flags(const struct iface *iface)
{
	const struct ethtool_gstrings *names = read_names(iface, ETH_SS_PRIV_FLAGS);
	struct ethtool_value bits = { .cmd = ETHTOOL_GPFLAGS };
	struct json_object *flags;

	if (!names || !ethtool_ioctl(iface, &bits))
		return NULL;
	flags = new_object();
	for (unsigned int i = 0; i < names->len; i++, bits.data >>= 1)
		set_bool(flags, name_at(names, i), bits.data & 1);
	return flags;
}

struct json_object *ethtool_channels(const struct iface *iface)
{
	struct ethtool_channels channels = { .cmd = ETHTOOL_GCHANNELS };
	struct json_object *values;

	if (!ethtool_ioctl(iface, &channels))
		return NULL;
	values = new_object();
	set_number(values, "combined", channels.combined_count);
	set_number(values, "combined-max", channels.max_combined);
	set_number(values, "other", channels.other_count);
	set_number(values, "other-max", channels.max_other);
	return values;
}

struct json_object *ethtool_rings(const struct iface *iface)
{
	struct ethtool_ringparam rings = { .cmd = ETHTOOL_GRINGPARAM };
	struct json_object *values;

	if (!ethtool_ioctl(iface, &rings))
		return NULL;
	values = new_object();
	set_number(values, "rx", rings.rx_pending);
	set_number(values, "rx-max", rings.rx_max_pending);
	set_number(values, "rx-jumbo", rings.rx_jumbo_pending);
	set_number(values, "rx-jumbo-max", rings.rx_jumbo_max_pending);
	set_number(values, "tx", rings.tx_pending);
	set_number(values, "tx-max", rings.tx_max_pending);
	return values;
}

struct json_object *ethtool_coalescing(const struct iface *iface)
{
	struct ethtool_coalesce coalescing = { .cmd = ETHTOOL_GCOALESCE };
	struct json_object *values;

	if (!ethtool_ioctl(iface, &coalescing))
		return NULL;
	values = new_object();
	set_number(values, "rx-usecs", coalescing.rx_coalesce_usecs);
	set_number(values, "rx-frames", coalescing.rx_max_coalesced_frames);
	return values;
}
