// SPDX-License-Identifier: GPL-2.0
/* ethtool: identity, counters, and the settings of the data path. */
#include "ethtool.h"
#include "bundle.h"
#include "config.h"
#include "enhanced.h"
#include "params.h"
#include "priv.h"
#include "stats.h"
#include "ud.h"
#include "version.h"

#define IPOIB_MIN_SEND_DEPTH	4
#define IPOIB_MIN_RECV_DEPTH	2

static void ipoib_get_drvinfo(struct net_device *netdev, struct ethtool_drvinfo *info)
{
	struct ib_device *ibdev = ipoib_iface(netdev)->port->ibdev;

	BUILD_BUG_ON(sizeof(info->fw_version) < IB_FW_VERSION_NAME_MAX);

	strscpy(info->driver, KBUILD_MODNAME, sizeof(info->driver));
	strscpy(info->version, IPOIB_SHORT_VERSION, sizeof(info->version));
	ib_get_device_fw_str(ibdev, info->fw_version);
	if (ibdev->dev.parent)
		strscpy(info->bus_info, dev_name(ibdev->dev.parent), sizeof(info->bus_info));
}

static unsigned int ipoib_queues(const struct net_device *netdev)
{
	return IPOIB_CHANNEL_QUEUE(ipoib_iface(netdev)->config.max_channels);
}

static int ipoib_get_link_ksettings(struct net_device *netdev,
				    struct ethtool_link_ksettings *settings)
{
	const struct ipoib_link_attr *link = &ipoib_iface(netdev)->link;
	unsigned int mbps = netif_carrier_ok(netdev) ? READ_ONCE(link->mbps) : 0;

	settings->base.speed = mbps ?: SPEED_UNKNOWN;
	settings->base.duplex = mbps ? DUPLEX_FULL : DUPLEX_UNKNOWN;
	settings->base.autoneg = AUTONEG_ENABLE;
	settings->base.port = PORT_OTHER;
	settings->base.phy_address = 0xff;
	return 0;
}

/* ethtool has codes for the physical link alone; sysfs has the other reasons. */
static int ipoib_get_link_ext_state(struct net_device *netdev,
				    struct ethtool_link_ext_state_info *info)
{
	switch (READ_ONCE(ipoib_priv(ipoib_iface(netdev))->carrier.phys_state)) {
	case IB_PORT_PHYS_STATE_POLLING:
		info->link_ext_state = ETHTOOL_LINK_EXT_STATE_AUTONEG;
		info->autoneg = ETHTOOL_LINK_EXT_SUBSTATE_AN_NO_PARTNER_DETECTED;
		return 0;
	case IB_PORT_PHYS_STATE_PORT_CONFIGURATION_TRAINING:
		info->link_ext_state = ETHTOOL_LINK_EXT_STATE_LINK_TRAINING_FAILURE;
		return 0;
	default:
		return -ENODATA;
	}
}

/* Queues that are turned off are listed too, so that the total is always their sum. */
static int ipoib_get_sset_count(struct net_device *netdev, int set)
{
	if (set == ETH_SS_STATS)
		return IPOIB_NR_COUNTERS + ipoib_queues(netdev) * IPOIB_NR_QUEUE_COUNTERS;
	return set == ETH_SS_PRIV_FLAGS ? IPOIB_NR_FLAGS : -EOPNOTSUPP;
}

static void ipoib_get_strings(struct net_device *netdev, u32 set, u8 *data)
{
	unsigned int queue, i;

	for (i = 0; set == ETH_SS_PRIV_FLAGS && i < IPOIB_NR_FLAGS; i++)
		strscpy_pad(data + i * ETH_GSTRING_LEN, ipoib_flag_names[i], ETH_GSTRING_LEN);
	if (set != ETH_SS_STATS)
		return;
	memcpy(data, ipoib_counter_names, sizeof(ipoib_counter_names));
	data += sizeof(ipoib_counter_names);
	for (queue = 0; queue < ipoib_queues(netdev); queue++)
		for (i = 0; i < IPOIB_NR_QUEUE_COUNTERS; i++)
			ethtool_sprintf(&data, "%.2s_queue_%u_%s", ipoib_counter_names[i], queue,
					ipoib_counter_names[i] + strlen("rx_"));
}

static void ipoib_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats,
				    u64 *data)
{
	const struct ipoib_iface *iface = ipoib_iface(netdev);
	u64 *totals = data, *datagrams = data + IPOIB_NR_COUNTERS;
	struct rtnl_link_stats64 provider = {};
	unsigned int queue, i;

	for (i = 0; i < IPOIB_NR_COUNTERS; i++)
		*data++ = ipoib_counter_read(iface, i);
	for (queue = 0; queue < ipoib_queues(netdev); queue++)
		for (i = 0; i < IPOIB_NR_QUEUE_COUNTERS; i++)
			*data++ = ipoib_queue_counter_read(iface, queue, i);

	if (iface->enhanced)
		ipoib_enhanced_add_stats(iface->enhanced, &provider);
	totals[IPOIB_STAT_rx_packets] += provider.rx_packets;
	totals[IPOIB_STAT_rx_bytes] += provider.rx_bytes;
	totals[IPOIB_STAT_tx_dropped] += provider.tx_dropped;
	datagrams[IPOIB_STAT_rx_packets] += provider.rx_packets;
	datagrams[IPOIB_STAT_rx_bytes] += provider.rx_bytes;
}

static u32 ipoib_get_priv_flags(struct net_device *netdev)
{
	const struct ipoib_iface *iface = ipoib_iface(netdev);

	return iface->config.exts |
	       (iface->config.offloads & IPOIB_OFFLOAD_IPV6 ? IPOIB_FLAG_IPV6_OFFLOAD : 0) |
	       (iface->config.all_routers ? IPOIB_FLAG_ALL_ROUTERS : 0);
}

static int ipoib_set_priv_flags(struct net_device *netdev, u32 flags)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	bool ipv6 = flags & IPOIB_FLAG_IPV6_OFFLOAD;

	if (flags >> IPOIB_NR_FLAGS)
		return -EINVAL;
	if (ipv6 && !iface->ud->offloads) {
		netdev_warn(netdev, "ud-ipv6-offload: %s has no checksum offload\n",
			    dev_name(&iface->port->ibdev->dev));
		return -EOPNOTSUPP;
	}
	ipoib_config_set_ipv6_offload(iface, ipv6);
	ipoib_config_set_all_routers(iface, flags & IPOIB_FLAG_ALL_ROUTERS);
	ipoib_config_set_exts(iface, flags & IPOIB_EXTS_KNOWN);
	return 0;
}

/* The datagram queue is the "other" channel. */
static void ipoib_get_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	channels->max_combined = ipoib_iface(netdev)->config.max_channels;
	channels->combined_count = ipoib_iface(netdev)->config.nr_channels;
	channels->max_other = 1;
	channels->other_count = 1;
}

static int ipoib_set_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	if (!channels->combined_count || channels->other_count != 1)
		return -EINVAL;
	return ipoib_config_set_channels(ipoib_iface(netdev), channels->combined_count);
}

/*
 * The UD QP cannot be made anew without a new address, so its sizes bound rx and tx. The core
 * refuses more than a maximum without asking us. So the maxima are what a reload could give.
 */
static void ipoib_get_ringparam(struct net_device *netdev, struct ethtool_ringparam *ring,
				struct kernel_ethtool_ringparam *more,
				struct netlink_ext_ack *extack)
{
	const struct ipoib_iface *iface = ipoib_iface(netdev);

	ring->rx_max_pending = IPOIB_MAX_QUEUE_SIZE;
	ring->rx_pending = iface->config.recv_depth;
	ring->tx_max_pending = iface->ud->max_send_depth;
	if (ring->tx_max_pending == ipoib_params.send_queue_size)
		ring->tx_max_pending = IPOIB_MAX_QUEUE_SIZE;
	ring->tx_pending = iface->config.send_depth;
	ring->rx_jumbo_max_pending = IPOIB_MAX_RX_BUDGET;
	ring->rx_jumbo_pending = iface->config.rx_budget;
}

bool ipoib_ethtool_rings_are_valid(const struct ethtool_ringparam *ring,
				   struct netlink_ext_ack *extack)
{
	if (ring->tx_pending >= IPOIB_MIN_SEND_DEPTH && ring->rx_pending >= IPOIB_MIN_RECV_DEPTH)
		return true;
	NL_SET_ERR_MSG(extack, "The rings need at least tx 4 and rx 2");
	return false;
}

static int ipoib_set_ringparam(struct net_device *netdev, struct ethtool_ringparam *ring,
			       struct kernel_ethtool_ringparam *more,
			       struct netlink_ext_ack *extack)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	const struct ipoib_ud *ud = iface->ud;

	if (!ipoib_ethtool_rings_are_valid(ring, extack))
		return -EINVAL;
	/* Scripts ask for the maximum, and mean as many as there can be. */
	if (ring->rx_pending > ud->max_recv_depth) {
		NL_SET_ERR_MSG(extack, "rx is limited by the module parameter recv_queue_size");
		if (ring->rx_pending != IPOIB_MAX_QUEUE_SIZE)
			return -EINVAL;
	}
	if (ring->tx_pending > ud->max_send_depth) {
		NL_SET_ERR_MSG(extack, "tx is limited by the module parameter send_queue_size");
		if (ring->tx_pending != IPOIB_MAX_QUEUE_SIZE)
			return -EINVAL;
	}
	ipoib_config_set_rings(iface, roundup_pow_of_two(min(ring->tx_pending, ud->max_send_depth)),
			       min(ring->rx_pending, ud->max_recv_depth), ring->rx_jumbo_pending);
	return 0;
}

static int ipoib_get_coalesce(struct net_device *netdev, struct ethtool_coalesce *coalesce,
			      struct kernel_ethtool_coalesce *more, struct netlink_ext_ack *extack)
{
	coalesce->rx_coalesce_usecs = ipoib_iface(netdev)->config.moderation.usecs;
	coalesce->rx_max_coalesced_frames = ipoib_iface(netdev)->config.moderation.frames;
	return 0;
}

/* Sends complete on the same CQs, so the RX settings hold for them too. */
static int ipoib_set_coalesce(struct net_device *netdev, struct ethtool_coalesce *coalesce,
			      struct kernel_ethtool_coalesce *more, struct netlink_ext_ack *extack)
{
	struct ipoib_moderation moderation = {
		.frames	= coalesce->rx_max_coalesced_frames,
		.usecs	= coalesce->rx_coalesce_usecs,
	};
	int err;

	if (coalesce->rx_max_coalesced_frames > U16_MAX || coalesce->rx_coalesce_usecs > U16_MAX) {
		NL_SET_ERR_MSG(extack, "rx-usecs and rx-frames must be 65535 or less");
		return -EINVAL;
	}

	err = ipoib_config_set_moderation(ipoib_iface(netdev), moderation);
	if (err)
		NL_SET_ERR_MSG(extack, "The adapter refused these values");
	return err;
}

const struct ethtool_ops ipoib_ethtool_ops = {
	.supported_coalesce_params = ETHTOOL_COALESCE_RX_USECS | ETHTOOL_COALESCE_RX_MAX_FRAMES,
	ETHTOOL_OPS_NEED_RTNL(ETHTOOL_OP_NEEDS_RTNL_GLINK | ETHTOOL_OP_NEEDS_RTNL_SPFLAGS |
			      ETHTOOL_OP_NEEDS_RTNL_SCHANNELS | ETHTOOL_OP_NEEDS_RTNL_SCOALESCE |
			      ETHTOOL_OP_NEEDS_RTNL_SRINGPARAM)
	.get_drvinfo		= ipoib_get_drvinfo,
	.get_link		= ethtool_op_get_link,
	.get_link_ext_state	= ipoib_get_link_ext_state,
	.get_link_ksettings	= ipoib_get_link_ksettings,
	.get_ts_info		= ethtool_op_get_ts_info,
	.get_sset_count		= ipoib_get_sset_count,
	.get_strings		= ipoib_get_strings,
	.get_ethtool_stats	= ipoib_get_ethtool_stats,
	.get_priv_flags		= ipoib_get_priv_flags,
	.set_priv_flags		= ipoib_set_priv_flags,
	.get_channels		= ipoib_get_channels,
	.set_channels		= ipoib_set_channels,
	.get_ringparam		= ipoib_get_ringparam,
	.set_ringparam		= ipoib_set_ringparam,
	.get_coalesce		= ipoib_get_coalesce,
	.set_coalesce		= ipoib_set_coalesce,
};
