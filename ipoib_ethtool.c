// SPDX-License-Identifier: GPL-2.0
/* ethtool: the driver's identity and its counters. */
#include "ethtool.h"
#include "iface.h"

static const char ipoib_counter_names[][ETH_GSTRING_LEN] = {
#define IPOIB_COUNTER(name) __stringify(name),
#include "counters.h"
#undef IPOIB_COUNTER
};

u64 ipoib_counter_read(const struct ipoib_iface *iface, enum ipoib_counter counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(iface->stats, cpu)->count[counter]);
	return sum;
}

static void ipoib_get_drvinfo(struct net_device *netdev, struct ethtool_drvinfo *info)
{
	struct ib_device *ibdev = ipoib_iface(netdev)->port->ibdev;

	BUILD_BUG_ON(sizeof(info->fw_version) < IB_FW_VERSION_NAME_MAX);

	strscpy(info->driver, KBUILD_MODNAME, sizeof(info->driver));
	ib_get_device_fw_str(ibdev, info->fw_version);
	if (ibdev->dev.parent)
		strscpy(info->bus_info, dev_name(ibdev->dev.parent), sizeof(info->bus_info));
}

static int ipoib_get_sset_count(struct net_device *netdev, int set)
{
	return set == ETH_SS_STATS ? IPOIB_NR_COUNTERS : -EOPNOTSUPP;
}

static void ipoib_get_strings(struct net_device *netdev, u32 set, u8 *data)
{
	if (set == ETH_SS_STATS)
		memcpy(data, ipoib_counter_names, sizeof(ipoib_counter_names));
}

static void ipoib_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats,
				    u64 *data)
{
	int i;

	for (i = 0; i < IPOIB_NR_COUNTERS; i++)
		data[i] = ipoib_counter_read(ipoib_iface(netdev), i);
}

const struct ethtool_ops ipoib_ethtool_ops = {
	.get_drvinfo		= ipoib_get_drvinfo,
	.get_link		= ethtool_op_get_link,
	.get_ts_info		= ethtool_op_get_ts_info,
	.get_sset_count		= ipoib_get_sset_count,
	.get_strings		= ipoib_get_strings,
	.get_ethtool_stats	= ipoib_get_ethtool_stats,
};
