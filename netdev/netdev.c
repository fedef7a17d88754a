// SPDX-License-Identifier: GPL-2.0
/* The net_device: its operations, its link header and its allocation. */
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>

#include "netdev.h"
#include "backend.h"
#include "config.h"
#include "enhanced.h"
#include "ethtool.h"
#include "log.h"
#include "mcast.h"
#include "mode.h"
#include "params.h"
#include "parts.h"
#include "priv.h"
#include "stats.h"
#include "xmit.h"

/* IPv4 needs 68 bytes, which are counted as the kernel's own driver counts them. */
#define IPOIB_MIN_MTU		(ETH_MIN_MTU + IPOIB_ENCAP_LEN)
#define IPOIB_WATCHDOG		(10 * HZ)

/* These are advertised on every HCA and in both modes. ipoib_csum.c decides who does the work. */
#define IPOIB_FEATURES (NETIF_F_SG | NETIF_F_IP_CSUM | NETIF_F_IPV6_CSUM | NETIF_F_RXCSUM | \
			NETIF_F_TSO | NETIF_F_TSO6 | NETIF_F_GSO_UDP_L4)

/* A bond borrows this function, so @netdev need not be one of ours. */
static int ipoib_header_create(struct sk_buff *skb, struct net_device *netdev,
			       unsigned short type, const void *daddr, const void *saddr,
			       unsigned int len)
{
	struct ipoib_header *header = skb_push(skb, IPOIB_HLEN);

	header->encap = (struct ipoib_encap) { .type = htons(type) };
	if (unlikely(!daddr)) {
		header->dest = (struct ipoib_addr) {};
		return -(int)IPOIB_HLEN;
	}
	memcpy(&header->dest, daddr, INFINIBAND_ALEN);
	return IPOIB_HLEN;
}

static const struct header_ops ipoib_header_ops = {
	.create = ipoib_header_create,
};

/* A child that fails to follow its parent up stays down. */
static int ipoib_netdev_open(struct net_device *netdev)
{
	struct ipoib_iface *iface = ipoib_iface(netdev), *child;
	int err;

	err = ipoib_link_up(iface);
	if (err)
		return err;
	ipoib_for_each_child(child, iface)
		dev_open(child->netdev, NULL);
	return 0;
}

static int ipoib_netdev_stop(struct net_device *netdev)
{
	struct ipoib_iface *iface = ipoib_iface(netdev), *child;

	ipoib_for_each_child(child, iface)
		ipoib_link_begin_down(child);
	ipoib_for_each_child(child, iface)
		dev_close(child->netdev);
	ipoib_link_down(iface);
	ipoib_backend_close(iface);
	return 0;
}

static int ipoib_netdev_get_iflink(const struct net_device *netdev)
{
	const struct ipoib_iface *parent = ipoib_parent(ipoib_iface(netdev));

	return READ_ONCE((parent ? parent->netdev : netdev)->ifindex);
}

/* Only the GUID is ours to choose. Children follow their parent. */
static int ipoib_netdev_set_address(struct net_device *netdev, void *address)
{
	struct ipoib_iface *iface = ipoib_iface(netdev), *child;
	const u8 *addr = address + offsetof(struct sockaddr, sa_data);
	__be64 guid;

	if (iface->port->ibdev->attrs.kernel_cap_flags & IBK_VIRTUAL_FUNCTION)
		return -EOPNOTSUPP;
	if (netif_running(netdev))
		return -EBUSY;
	memcpy(&guid, addr + INFINIBAND_ALEN - sizeof(guid), sizeof(guid));
	if (!guid || memcmp(addr, netdev->dev_addr, INFINIBAND_ALEN - sizeof(guid))) {
		netdev_warn(netdev, "only the last 8 bytes of the address can change, and not to 0\n");
		return -EINVAL;
	}

	ipoib_link_set_guid(iface, guid);
	ipoib_for_each_child(child, iface)
		ipoib_link_set_guid(child, guid);
	return 0;
}

/*
 * SR-IOV is the HCA's business, and the IB core refuses what it has no
 * operation for. A child, which a container may hold, sets nothing.
 */
static int ipoib_netdev_set_vf_link_state(struct net_device *netdev, int vf, int state)
{
	const struct ipoib_port *port = ipoib_iface(netdev)->port;

	if (ipoib_parent(ipoib_iface(netdev)))
		return -EOPNOTSUPP;
	return ib_set_vf_link_state(port->ibdev, vf, port->num, state);
}

static int ipoib_netdev_get_vf_config(struct net_device *netdev, int vf, struct ifla_vf_info *info)
{
	const struct ipoib_port *port = ipoib_iface(netdev)->port;
	int err;

	/* HCA drivers clear all of @info, and leave these two fields to us. */
	err = ib_get_vf_config(port->ibdev, vf, port->num, info);
	info->vf = vf;
	memcpy(info->mac, netdev->dev_addr, INFINIBAND_ALEN);
	return err;
}

static int ipoib_netdev_get_vf_stats(struct net_device *netdev, int vf, struct ifla_vf_stats *stats)
{
	const struct ipoib_port *port = ipoib_iface(netdev)->port;

	return ib_get_vf_stats(port->ibdev, vf, port->num, stats);
}

static int ipoib_netdev_get_vf_guid(struct net_device *netdev, int vf, struct ifla_vf_guid *node,
				    struct ifla_vf_guid *port_guid)
{
	const struct ipoib_port *port = ipoib_iface(netdev)->port;

	return ib_get_vf_guid(port->ibdev, vf, port->num, node, port_guid);
}

static int ipoib_netdev_set_vf_guid(struct net_device *netdev, int vf, u64 guid, int type)
{
	const struct ipoib_port *port = ipoib_iface(netdev)->port;

	if (ipoib_parent(ipoib_iface(netdev)))
		return -EOPNOTSUPP;
	return ib_set_vf_guid(port->ibdev, vf, port->num, guid, type);
}

static int ipoib_netdev_change_mtu(struct net_device *netdev, int mtu)
{
	return ipoib_mode_change_mtu(ipoib_iface(netdev), mtu);
}

static int ipoib_netdev_set_rx_mode(struct net_device *netdev, struct netdev_hw_addr_list *unicast,
				    struct netdev_hw_addr_list *multicast)
{
	ipoib_mcast_schedule_sync(ipoib_iface(netdev));
	return 0;
}

static void ipoib_netdev_tx_timeout(struct net_device *netdev, unsigned int queue)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	struct ipoib_ud *ud = READ_ONCE(iface->ud);

	ipoib_log_link(iface, IPOIB_ERROR "transmit queue %u timed out", queue);
	if (ud->ops->timed_out)
		ud->ops->timed_out(ud);
	ipoib_link_notify(iface, IPOIB_LINK_BROKEN);
}

/* The provider takes the HCA's checksum of each datagram for as long as RXCSUM is on. */
static netdev_features_t ipoib_netdev_fix_features(struct net_device *netdev,
						   netdev_features_t features)
{
	const struct ipoib_iface *iface = ipoib_iface(netdev);

	if (!ipoib_is_enhanced(iface))
		return features & ~NETIF_F_RXHASH;
	return iface->config.csum_mode == IPOIB_CSUM_SOFTWARE ? features & ~NETIF_F_RXCSUM :
								features;
}

static void ipoib_netdev_get_stats(struct net_device *netdev, struct rtnl_link_stats64 *stats)
{
	const struct ipoib_iface *iface = ipoib_iface(netdev);

	stats->rx_packets = ipoib_counter_read(iface, IPOIB_STAT_rx_packets);
	stats->tx_packets = ipoib_counter_read(iface, IPOIB_STAT_tx_packets);
	stats->rx_bytes = ipoib_counter_read(iface, IPOIB_STAT_rx_bytes);
	stats->tx_bytes = ipoib_counter_read(iface, IPOIB_STAT_tx_bytes);
	stats->rx_errors = ipoib_counter_read(iface, IPOIB_STAT_rx_wc_errors);
	stats->tx_errors = ipoib_counter_read(iface, IPOIB_STAT_tx_errors);
	stats->rx_dropped = ipoib_counter_read(iface, IPOIB_STAT_rx_dropped);
	stats->tx_dropped = ipoib_counter_read(iface, IPOIB_STAT_tx_dropped);
	stats->multicast = ipoib_counter_read(iface, IPOIB_STAT_multicast);
	if (iface->enhanced)
		ipoib_enhanced_add_stats(iface->enhanced, stats);
}

static int ipoib_netdev_init(struct net_device *netdev)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	struct ipoib_port_priv *port = ipoib_port_priv(iface->port);
	int err;

	err = ipoib_parts_create(iface);
	if (err)
		return err;
	if (ipoib_parent(iface))
		ipoib_config_inherit_rings(iface, ipoib_parent(iface));

	spin_lock(&port->lock);
	list_add_tail(&ipoib_priv(iface)->node, &port->ifaces);
	spin_unlock(&port->lock);
	/* The port may have had an event since the link read it. */
	ipoib_link_notify(iface, IPOIB_LINK_CHANGED);
	return 0;
}

static void ipoib_netdev_uninit(struct net_device *netdev)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	struct ipoib_port_priv *port = ipoib_port_priv(iface->port);

	spin_lock(&port->lock);
	list_del(&ipoib_priv(iface)->node);
	spin_unlock(&port->lock);

	ipoib_parts_destroy(iface);
}

static void ipoib_netdev_free(struct net_device *netdev)
{
	ipoib_parts_free(ipoib_iface(netdev));
}

static const struct net_device_ops ipoib_netdev_ops = {
	.ndo_init		= ipoib_netdev_init,
	.ndo_uninit		= ipoib_netdev_uninit,
	.ndo_open		= ipoib_netdev_open,
	.ndo_stop		= ipoib_netdev_stop,
	.ndo_start_xmit		= ipoib_tx_xmit,
	.ndo_select_queue	= ipoib_tx_select_queue,
	.ndo_features_check	= ipoib_tx_features_check,
	.ndo_fix_features	= ipoib_netdev_fix_features,
	.ndo_change_mtu		= ipoib_netdev_change_mtu,
	.ndo_set_rx_mode_async	= ipoib_netdev_set_rx_mode,
	.ndo_tx_timeout		= ipoib_netdev_tx_timeout,
	.ndo_get_stats64	= ipoib_netdev_get_stats,
	.ndo_get_iflink		= ipoib_netdev_get_iflink,
	.ndo_set_mac_address	= ipoib_netdev_set_address,
	.ndo_set_vf_link_state	= ipoib_netdev_set_vf_link_state,
	.ndo_get_vf_config	= ipoib_netdev_get_vf_config,
	.ndo_get_vf_stats	= ipoib_netdev_get_vf_stats,
	.ndo_get_vf_guid	= ipoib_netdev_get_vf_guid,
	.ndo_set_vf_guid	= ipoib_netdev_set_vf_guid,
};

bool ipoib_netdev_is_ours(const struct net_device *netdev)
{
	return netdev->netdev_ops->ndo_init == ipoib_netdev_init;
}

/*
 * An enhanced interface has the provider's operations for hardware timestamps. Which of them
 * exist depends on the provider's age, and decides which the core calls.
 */
void ipoib_netdev_set_ops(struct ipoib_iface *iface)
{
	struct net_device_ops *ops = &ipoib_priv(iface)->netdev_ops;
	const struct net_device_ops *provider;

	if (!ipoib_is_enhanced(iface)) {
		WRITE_ONCE(iface->netdev->netdev_ops, &ipoib_netdev_ops);
		return;
	}
	provider = ipoib_enhanced_netdev_ops(iface->enhanced);
	*ops = ipoib_netdev_ops;
	ops->ndo_eth_ioctl = provider->ndo_eth_ioctl;
	ops->ndo_hwtstamp_get = provider->ndo_hwtstamp_get;
	ops->ndo_hwtstamp_set = provider->ndo_hwtstamp_set;
	iface->netdev->netdev_ops = ops;
}

void ipoib_netdev_setup(struct net_device *netdev)
{
	netdev->netdev_ops = &ipoib_netdev_ops;
	netdev->header_ops = &ipoib_header_ops;
	netdev->ethtool_ops = &ipoib_ethtool_ops;
	netdev->priv_destructor = ipoib_netdev_free;
	netdev->needs_free_netdev = true;

	netdev->type = ARPHRD_INFINIBAND;
	netdev->flags = IFF_BROADCAST | IFF_MULTICAST;
	/* Netpoll writes Ethernet headers, and would enter the data path from any interrupt. */
	netdev->priv_flags |= IFF_DISABLE_NETPOLL;
	netdev->addr_len = INFINIBAND_ALEN;
	netdev->hard_header_len = IPOIB_HLEN;
	netdev->min_header_len = IPOIB_HLEN;
	netdev->min_mtu = IPOIB_MIN_MTU;
	netdev->max_mtu = IPOIB_CM_RECEIVE_MTU - IPOIB_ENCAP_LEN;
	netdev->tx_queue_len = 2 * ipoib_params.send_queue_size;
	netdev->watchdog_timeo = IPOIB_WATCHDOG;
	netdev->hw_features = IPOIB_FEATURES;
	netdev->features = IPOIB_FEATURES | NETIF_F_HIGHDMA | NETIF_F_VLAN_CHALLENGED;
	netif_set_tso_max_size(netdev, GSO_MAX_SIZE);
	/* We need a packet's route in order to lower its path MTU. */
	netif_keep_dst(netdev);
}

/* Puts our part of the private area after the first @before bytes. */
void ipoib_netdev_place(struct net_device *netdev, size_t before, unsigned int channels,
			const struct ipoib_port *sized_for)
{
	struct rdma_netdev *rn = netdev_priv(netdev);
	struct ipoib_priv *priv = (void *)rn + ipoib_netdev_priv_size(before) - sizeof(*priv);

	priv->sized_for = sized_for;
	priv->channel_room = channels;
	rn->clnt_priv = &priv->iface;
}

/**
 * ipoib_netdev_alloc - allocate a net_device, which unregistering frees
 * @name: its name, or a pattern
 * @assign_type: where @name comes from
 * @channels: the most channels that it can have
 * @enhanced: the port whose provider it should have room for, if that has one; or NULL
 *
 * The private area starts with a struct rdma_netdev or the provider's state, and ours follows.
 *
 * Return: the net_device, or NULL.
 */
struct net_device *ipoib_netdev_alloc(const char *name, unsigned char assign_type,
				      unsigned int channels, const struct ipoib_port *enhanced)
{
	struct rdma_netdev_alloc_params params;
	struct net_device *netdev;

	if (!enhanced || !ipoib_enhanced_is_offered(enhanced, &params)) {
		params = (struct rdma_netdev_alloc_params) {
			.sizeof_priv	= sizeof(struct rdma_netdev),
			.rxqs		= IPOIB_CHANNEL_QUEUE(channels),
		};
		enhanced = NULL;
	}
	netdev = alloc_netdev_mqs(ipoib_netdev_priv_size(params.sizeof_priv), name, assign_type,
				  ipoib_netdev_setup,
				  max(params.txqs, (enhanced ? params.rxqs : 1) + channels),
				  params.rxqs);
	if (netdev)
		ipoib_netdev_place(netdev, params.sizeof_priv, channels, enhanced);
	return netdev;
}

/* Puts a net_device that is not yet registered on a port, with default settings. */
void ipoib_netdev_bind(struct net_device *netdev, const struct ipoib_port *port)
{
	const struct ipoib_module *module = ipoib_port_priv(port)->module;
	struct ipoib_iface *iface = ipoib_iface(netdev);

	netdev->max_mtu = max(port->receive_mtu, port->max_ud_mtu + IPOIB_ENCAP_LEN) -
			  IPOIB_ENCAP_LEN;
	netdev->rtnl_link_ops = module->link_ops;
	netdev->sysfs_groups[0] = module->sysfs;
	netif_carrier_off(netdev);

	iface->netdev = netdev;
	iface->napi_dev = netdev;
	iface->port = port;
	ipoib_config_init(iface, ipoib_priv(iface)->channel_room);
	ipoib_mode_init(iface);
}

/* Registers the port's own interface. Only that one has a device, so udev renames no child. */
int ipoib_netdev_create(const struct ipoib_port *port)
{
	struct net_device *netdev;
	int err;

	netdev = ipoib_netdev_alloc(IPOIB_IFNAME, NET_NAME_ENUM, port->max_channels,
				    READ_ONCE(ipoib_params.enhanced) ? port : NULL);
	if (!netdev)
		return -ENOMEM;
	SET_NETDEV_DEV(netdev, port->ibdev->dev.parent);
	netdev->dev_id = port->num - 1;
	netdev->dev_port = port->num - 1;
	ipoib_netdev_bind(netdev, port);

	rtnl_lock();
	err = register_netdevice(netdev);
	if (!err && ipoib_is_enhanced(ipoib_iface(netdev)))
		ipoib_ethtool_preset_provider(netdev);
	rtnl_unlock();
	if (err)
		free_netdev(netdev);
	return err;
}

/* Adds an interface to a batch for unregister_netdevice_many(), whose links stop together. */
void ipoib_netdev_unregister_queue(struct net_device *netdev, struct list_head *list_kill)
{
	ipoib_link_begin_down(ipoib_iface(netdev));
	unregister_netdevice_queue(netdev, list_kill);
}
