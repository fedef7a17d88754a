// SPDX-License-Identifier: GPL-2.0
/*
 * ethtool on an enhanced interface. It has every operation of the provider, with ours laid
 * over them. A setting that both have goes to both: the provider has the datagram queues, and
 * we have those of connections.
 */
#include <net/netdev_lock.h>

#include "config.h"
#include "enhanced.h"
#include "ethtool.h"
#include "params.h"
#include "priv.h"
#include "stats.h"

/* mlx5 refuses a shorter TX ring. */
#define IPOIB_PROVIDER_MIN_TX 64U

static const struct ethtool_ops *ipoib_provider(const struct net_device *netdev)
{
	return ipoib_enhanced_ethtool_ops(ipoib_iface(netdev)->enhanced);
}

/* Makes a call that may rebuild the provider's queues. */
#define ipoib_provider_set(netdev, op, ...)					\
	({									\
		struct ipoib_enhanced *__enhanced = ipoib_iface(netdev)->enhanced; \
		int __err;							\
										\
		ipoib_enhanced_pause(__enhanced);				\
		__err = ipoib_enhanced_ethtool_ops(__enhanced)->op(__VA_ARGS__);\
		ipoib_enhanced_resume(__enhanced);				\
		__err;								\
	})

static int ipoib_both_get_sset_count(struct net_device *netdev, int set)
{
	int count = ipoib_ethtool_ops.get_sset_count(netdev, set);

	if (set == ETH_SS_STATS)
		count += ipoib_provider(netdev)->get_sset_count(netdev, set);
	return count;
}

/* The provider's counters follow ours. One that has the name of ours gets a prefix. */
static void ipoib_both_get_strings(struct net_device *netdev, u32 set, u8 *data)
{
	const struct ethtool_ops *provider = ipoib_provider(netdev);
	char name[ETH_GSTRING_LEN];
	int left, i;

	ipoib_ethtool_ops.get_strings(netdev, set, data);
	if (set != ETH_SS_STATS)
		return;
	data += ipoib_ethtool_ops.get_sset_count(netdev, set) * ETH_GSTRING_LEN;
	provider->get_strings(netdev, set, data);
	for (left = provider->get_sset_count(netdev, set); left--; data += ETH_GSTRING_LEN) {
		for (i = 0; i < IPOIB_NR_COUNTERS; i++) {
			if (strncmp(data, ipoib_counter_names[i], ETH_GSTRING_LEN))
				continue;
			snprintf(name, sizeof(name), "ud_%.28s", ipoib_counter_names[i]);
			strscpy_pad(data, name, ETH_GSTRING_LEN);
		}
	}
}

static void ipoib_both_get_stats(struct net_device *netdev, struct ethtool_stats *stats, u64 *data)
{
	ipoib_ethtool_ops.get_ethtool_stats(netdev, stats, data);
	data += ipoib_ethtool_ops.get_sset_count(netdev, ETH_SS_STATS);
	ipoib_provider(netdev)->get_ethtool_stats(netdev, stats, data);
}

static void ipoib_both_get_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	ipoib_ethtool_ops.get_channels(netdev, channels);
	ipoib_provider(netdev)->get_channels(netdev, channels);
}

/* Connections get as many channels as datagrams, as far as they can have them. */
static int ipoib_both_set_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	int err;

	if (channels->other_count != 1)
		return -EINVAL;
	err = ipoib_provider_set(netdev, set_channels, netdev, channels);
	if (!err)
		return ipoib_config_set_channels(iface, min(channels->combined_count,
							    iface->config.max_channels));
	/* The provider may have taken our TX queues away before it failed. */
	iface->ud->ops->set_channels(iface->ud, iface->config.nr_channels);
	return err;
}

static void ipoib_both_get_ringparam(struct net_device *netdev, struct ethtool_ringparam *ring,
				     struct kernel_ethtool_ringparam *more,
				     struct netlink_ext_ack *extack)
{
	ipoib_ethtool_ops.get_ringparam(netdev, ring, more, extack);
	ipoib_provider(netdev)->get_ringparam(netdev, ring, more, extack);
}

/* A new tx also sets the send window of connections, as far as send_queue_size allows. */
static int ipoib_both_set_ringparam(struct net_device *netdev, struct ethtool_ringparam *ring,
				    struct kernel_ethtool_ringparam *more,
				    struct netlink_ext_ack *extack)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	unsigned int send_depth = iface->config.send_depth;
	struct kernel_ethtool_ringparam old_more = {};
	struct ethtool_ringparam its = *ring, old = {};
	int err;

	if (!ipoib_ethtool_rings_are_valid(ring, extack))
		return -EINVAL;
	ipoib_provider(netdev)->get_ringparam(netdev, &old, &old_more, extack);
	if (ring->tx_pending != old.tx_pending)
		send_depth = min_t(unsigned int, roundup_pow_of_two(ring->tx_pending),
				   iface->ud->max_send_depth);
	its.tx_pending = max(its.tx_pending, IPOIB_PROVIDER_MIN_TX);
	its.rx_jumbo_pending = 0;
	err = ipoib_provider_set(netdev, set_ringparam, netdev, &its, more, extack);
	if (!err)
		ipoib_config_set_rings(iface, send_depth, iface->config.recv_depth,
				       ring->rx_jumbo_pending);
	return err;
}

/*
 * A new rx-usecs or rx-frames holds for connections too. It also ends adaptive moderation, under
 * which the provider would ignore it, as it does in the call that ends that.
 */
static int ipoib_both_set_coalesce(struct net_device *netdev, struct ethtool_coalesce *coalesce,
				   struct kernel_ethtool_coalesce *more,
				   struct netlink_ext_ack *extack)
{
	struct kernel_ethtool_coalesce old_more = {};
	struct ethtool_coalesce old = {};
	bool fixed;
	int err;

	err = ipoib_provider(netdev)->get_coalesce(netdev, &old, &old_more, extack);
	if (err)
		return err;
	fixed = coalesce->rx_coalesce_usecs != old.rx_coalesce_usecs ||
		coalesce->rx_max_coalesced_frames != old.rx_max_coalesced_frames;
	if (fixed && old.use_adaptive_rx_coalesce) {
		coalesce->use_adaptive_rx_coalesce = false;
		err = ipoib_provider_set(netdev, set_coalesce, netdev, coalesce, more, extack);
	}
	err = err ?: ipoib_provider_set(netdev, set_coalesce, netdev, coalesce, more, extack);
	if (err || !fixed)
		return err;
	return ipoib_ethtool_ops.set_coalesce(netdev, coalesce, more, extack);
}

static int ipoib_both_get_ts_info(struct net_device *netdev, struct kernel_ethtool_ts_info *info)
{
	int err = ipoib_provider(netdev)->get_ts_info(netdev, info);

	info->so_timestamping |= SOF_TIMESTAMPING_TX_SOFTWARE | SOF_TIMESTAMPING_RX_SOFTWARE |
				 SOF_TIMESTAMPING_SOFTWARE;
	return err;
}

/* Gives the provider of a parent that has just been registered the module's defaults. */
void ipoib_ethtool_preset_provider(struct net_device *netdev)
{
	const struct ipoib_defaults *defaults = &ipoib_defaults;
	struct kernel_ethtool_coalesce more = {};
	struct ethtool_channels channels = {};
	struct ethtool_coalesce coalesce = {};
	struct netlink_ext_ack extack = {};

	netdev_lock_ops(netdev);
	ipoib_both_get_channels(netdev, &channels);
	channels.combined_count = min(defaults->channels, channels.max_combined);
	if (defaults->channels && ipoib_both_set_channels(netdev, &channels))
		netdev_warn(netdev, "the adapter's queues do not take default_channels\n");

	if ((defaults->rx_usecs || defaults->rx_frames) &&
	    !ipoib_provider(netdev)->get_coalesce(netdev, &coalesce, &more, &extack)) {
		coalesce.rx_coalesce_usecs = defaults->rx_usecs;
		coalesce.rx_max_coalesced_frames = defaults->rx_frames;
		if (netdev->ethtool_ops->set_coalesce(netdev, &coalesce, &more, &extack))
			netdev_warn(netdev, "the adapter's queues do not take default_rx_usecs\n");
	}
	netdev_unlock_ops(netdev);
}

/* A child's provider has hardly any operations, as the queues that matter are its parent's. */
void ipoib_ethtool_add_provider(struct ipoib_iface *iface)
{
	const struct ethtool_ops *its = ipoib_provider(iface->netdev), *ours = &ipoib_ethtool_ops;
	struct ethtool_ops *ops = &ipoib_priv(iface)->ethtool_ops;

	iface->netdev->ethtool_ops = ops;
	*ops = ipoib_parent(iface) ? *ours : *its;
	ops->get_ts_info = ipoib_both_get_ts_info;
	if (ipoib_parent(iface))
		return;
	ethtool_ops_add_rtnl_needs(ops, ours);
	ops->get_drvinfo = ours->get_drvinfo;
	ops->get_link_ext_state = ours->get_link_ext_state;
	ops->get_link_ksettings = ours->get_link_ksettings;
	ops->get_priv_flags = ours->get_priv_flags;
	ops->set_priv_flags = ours->set_priv_flags;
	ops->get_sset_count = ipoib_both_get_sset_count;
	ops->get_strings = ipoib_both_get_strings;
	ops->get_ethtool_stats = ipoib_both_get_stats;
	ops->get_channels = ipoib_both_get_channels;
	ops->set_channels = ipoib_both_set_channels;
	ops->get_ringparam = ipoib_both_get_ringparam;
	ops->set_ringparam = ipoib_both_set_ringparam;
	ops->set_coalesce = ipoib_both_set_coalesce;
}
