// SPDX-License-Identifier: GPL-2.0
/*
 * An interface's settings: their defaults, and what has to follow when one changes. ethtool,
 * netlink and sysfs check the operator's input and then call in here.
 */
#include <net/netdev_lock.h>

#include "config.h"
#include "cm.h"
#include "cq.h"
#include "link.h"
#include "mcast.h"
#include "params.h"
#include "stats.h"
#include "ud.h"

/* A channel is taken to carry this much. */
#define IPOIB_CHANNEL_MBPS 25000

static unsigned int ipoib_config_default_channels(const struct ipoib_iface *iface)
{
	return min3(max(READ_ONCE(iface->link.mbps) / IPOIB_CHANNEL_MBPS, IPOIB_CHANNELS),
		    iface->config.max_channels, num_online_cpus());
}

static unsigned int ipoib_config_default_budget(const struct ipoib_iface *iface)
{
	return 2 * ipoib_params.recv_queue_size * ipoib_rate_scale(iface);
}

/* Gives an interface that is not yet registered the module's defaults, as far as its port can. */
void ipoib_config_init(struct ipoib_iface *iface, unsigned int channel_room)
{
	const struct ipoib_defaults *defaults = &ipoib_defaults;
	const struct ipoib_port *port = iface->port;
	int max_depth = rounddown_pow_of_two(port->ibdev->attrs.max_qp_wr);
	unsigned int flags = (IPOIB_EXT_BUNDLE & ~defaults->chosen_flags) | defaults->flags;
	unsigned int channels = min(port->max_channels, channel_room);

	iface->config = (struct ipoib_config) {
		.mode		= port->receive_mtu ? defaults->mode : IPOIB_MODE_DATAGRAM,
		.csum_mode	= defaults->csum_mode,
		.offloads	= flags & IPOIB_FLAG_IPV6_OFFLOAD ? IPOIB_OFFLOAD_IPV6 : 0,
		.umcast		= defaults->umcast,
		.all_routers	= flags & IPOIB_FLAG_ALL_ROUTERS,
		.rx_budget	= defaults->rx_jumbo ?: ipoib_config_default_budget(iface),
		.ipv6_chosen	= defaults->chosen_flags & IPOIB_FLAG_IPV6_OFFLOAD,
		.budget_chosen	= defaults->rx_jumbo,
		.channels_chosen = defaults->channels,
		.exts		= flags & IPOIB_EXTS_KNOWN,
		.max_channels	= channels,
		.first_vector	= ipoib_cq_next_vectors(port->ibdev, IPOIB_CHANNEL_QUEUE(channels)),
		.send_depth	= min(ipoib_params.send_queue_size, max_depth),
		.recv_depth	= min(ipoib_params.recv_queue_size, max_depth),
		.moderation	= { defaults->rx_frames, defaults->rx_usecs },
	};
	iface->config.nr_channels = min(defaults->channels, channels) ?:
				    ipoib_config_default_channels(iface);
}

/*
 * A new child takes over what only sysfs and ethtool can set, since whoever makes it through
 * netlink has no way to ask for that. Its rings follow once it has a back end.
 */
void ipoib_config_inherit(struct ipoib_iface *child, const struct ipoib_iface *parent)
{
	const struct ipoib_config *from = &parent->config;
	struct ipoib_config *config = &child->config;

	config->csum_mode = from->csum_mode;
	config->offloads = from->offloads;
	config->ipv6_chosen = from->ipv6_chosen;
	config->all_routers = from->all_routers;
	config->exts = from->exts;
	config->moderation = from->moderation;
	config->budget_chosen = from->budget_chosen;
	if (from->budget_chosen)
		config->rx_budget = from->rx_budget;
	config->channels_chosen = from->channels_chosen;
	if (from->channels_chosen)
		config->nr_channels = min(from->nr_channels, config->max_channels);
}

void ipoib_config_inherit_rings(struct ipoib_iface *child, const struct ipoib_iface *parent)
{
	child->config.send_depth = min(child->config.send_depth, parent->config.send_depth);
	child->config.recv_depth = min(child->config.recv_depth, parent->config.recv_depth);
}

/* A new back end has found out what the HCA can do, and how many sends it has room for. */
void ipoib_config_follow_backend(struct ipoib_iface *iface)
{
	unsigned int depth = iface->ud->max_send_depth, offloads = iface->ud->offloads;

	if (offloads && iface->config.ipv6_chosen)
		offloads = (offloads & ~IPOIB_OFFLOAD_IPV6) |
			   (iface->config.offloads & IPOIB_OFFLOAD_IPV6);
	WRITE_ONCE(iface->config.offloads, offloads);
	if (!offloads && iface->config.csum_mode == IPOIB_CSUM_HARDWARE)
		WRITE_ONCE(iface->config.csum_mode, IPOIB_CSUM_AUTO);
	if (depth < iface->config.send_depth)
		ibdev_warn(iface->port->ibdev,
			   "send_queue_size %d is too large for IPoIB on port %u; using %u\n",
			   ipoib_params.send_queue_size, iface->port->num, depth);
	iface->config.send_depth = depth;
}

/* This is for an interface that is not yet registered. */
void ipoib_config_preset_umcast(struct ipoib_iface *iface, bool on)
{
	iface->config.umcast = on;
}

void ipoib_config_set_umcast(struct ipoib_iface *iface, bool on)
{
	WRITE_ONCE(iface->config.umcast, on);
	ipoib_mcast_schedule_sync(iface);
}

void ipoib_config_set_all_routers(struct ipoib_iface *iface, bool on)
{
	ipoib_worker_lock(&iface->worker);
	if (iface->config.all_routers != on) {
		WRITE_ONCE(iface->config.all_routers, on);
		ipoib_mcast_retry(iface);
	}
	ipoib_worker_unlock(&iface->worker);
}

void ipoib_config_set_csum_mode(struct ipoib_iface *iface, enum ipoib_csum_mode mode)
{
	WRITE_ONCE(iface->config.csum_mode, mode);
	netdev_lock_ops(iface->netdev);
	netdev_update_features(iface->netdev);
	netdev_unlock_ops(iface->netdev);
}

void ipoib_config_set_ipv6_offload(struct ipoib_iface *iface, bool on)
{
	unsigned int offloads = iface->ud->offloads & ~IPOIB_OFFLOAD_IPV6;

	iface->config.ipv6_chosen |= on != !!(iface->config.offloads & IPOIB_OFFLOAD_IPV6);
	WRITE_ONCE(iface->config.offloads, offloads | (on ? IPOIB_OFFLOAD_IPV6 : 0));
}

/* A handshake fixes a connection's extensions and its channel, so a change takes new ones. */
static void ipoib_config_new_generation(struct ipoib_iface *iface)
{
	iface->config.generation++;
	iface->config.generation_start = jiffies;
	ipoib_cm_renew_all(iface);
}

void ipoib_config_set_exts(struct ipoib_iface *iface, unsigned int exts)
{
	ipoib_worker_lock(&iface->worker);
	if (iface->config.exts != exts) {
		WRITE_ONCE(iface->config.exts, exts);
		ipoib_config_new_generation(iface);
	}
	ipoib_worker_unlock(&iface->worker);
}

static int ipoib_config_change_channels(struct ipoib_iface *iface, unsigned int nr_channels)
{
	int err = iface->ud->ops->set_channels(iface->ud, nr_channels);

	if (err)
		return err;
	ipoib_worker_lock(&iface->worker);
	iface->config.nr_channels = nr_channels;
	ipoib_config_new_generation(iface);
	ipoib_worker_unlock(&iface->worker);
	return 0;
}

int ipoib_config_set_channels(struct ipoib_iface *iface, unsigned int nr_channels)
{
	int err = ipoib_config_change_channels(iface, nr_channels);

	iface->config.channels_chosen |= !err;
	return err;
}

/* Runs in the port's rtnl work. A slower link takes no channel away, since that renews them. */
void ipoib_config_follow_rate(struct ipoib_iface *iface)
{
	unsigned int channels = ipoib_config_default_channels(iface);

	if (!iface->config.budget_chosen)
		WRITE_ONCE(iface->config.rx_budget, ipoib_config_default_budget(iface));
	if (iface->config.channels_chosen || channels <= iface->config.nr_channels ||
	    channels <= IPOIB_CHANNELS)
		return;
	netdev_lock_ops(iface->netdev);
	ipoib_config_change_channels(iface, channels);
	netdev_unlock_ops(iface->netdev);
}

/* A new size of either datagram ring restarts the link. */
void ipoib_config_set_rings(struct ipoib_iface *iface, unsigned int send_depth,
			    unsigned int recv_depth, unsigned int rx_budget)
{
	struct ipoib_config *config = &iface->config;

	config->budget_chosen |= rx_budget != config->rx_budget;
	WRITE_ONCE(config->rx_budget, rx_budget);

	ipoib_worker_lock(&iface->worker);
	if (config->send_depth != send_depth || config->recv_depth != recv_depth) {
		config->send_depth = send_depth;
		config->recv_depth = recv_depth;
		ipoib_link_restart(iface);
	}
	ipoib_worker_unlock(&iface->worker);
}

static int ipoib_config_moderate_all(struct ipoib_iface *iface, struct ipoib_moderation moderation)
{
	return iface->ud->ops->set_moderation(iface->ud, moderation) ?:
	       ipoib_channels_moderate(iface, moderation);
}

/* If the HCA refuses the values for one CQ, all CQs get the old ones back. */
int ipoib_config_set_moderation(struct ipoib_iface *iface, struct ipoib_moderation moderation)
{
	int err;

	ipoib_worker_lock(&iface->worker);
	err = ipoib_config_moderate_all(iface, moderation);
	if (err)
		ipoib_config_moderate_all(iface, iface->config.moderation);
	else
		iface->config.moderation = moderation;
	ipoib_worker_unlock(&iface->worker);
	return err;
}
