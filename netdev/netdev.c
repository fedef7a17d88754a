// SPDX-License-Identifier: GPL-2.0
/* The net_device: its operations, its link header, and the making of an interface. */
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>

#include "ethtool.h"
#include "iface.h"
#include "netdev.h"
#include "peer.h"
#include "xmit.h"

/* The 68 bytes that IPv4 needs, counted as the kernel's own driver counts them. */
#define IPOIB_MIN_MTU		(ETH_MIN_MTU + IPOIB_ENCAP_LEN)
#define IPOIB_WATCHDOG		(10 * HZ)

/* On every adapter and in both modes; ipoib_csum.c decides who does the work. */
#define IPOIB_FEATURES (NETIF_F_SG | NETIF_F_IP_CSUM | NETIF_F_IPV6_CSUM | NETIF_F_RXCSUM | \
			NETIF_F_TSO | NETIF_F_TSO6 | NETIF_F_GSO_UDP_L4)

/* A bond borrows this, so @netdev need not be one of ours. */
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
		dev_close(child->netdev);
	ipoib_link_down(iface);
	return 0;
}

static int ipoib_netdev_get_iflink(const struct net_device *netdev)
{
	const struct ipoib_iface *parent = ipoib_iface(netdev)->parent;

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
 * SR-IOV is the adapter's business, and the IB core refuses what it has no
 * operation for. A child, which a container may hold, sets nothing.
 */
static int ipoib_netdev_set_vf_link_state(struct net_device *netdev, int vf, int state)
{
	const struct ipoib_port *port = ipoib_iface(netdev)->port;

	if (ipoib_iface(netdev)->parent)
		return -EOPNOTSUPP;
	return ib_set_vf_link_state(port->ibdev, vf, port->num, state);
}

static int ipoib_netdev_get_vf_config(struct net_device *netdev, int vf, struct ifla_vf_info *info)
{
	const struct ipoib_port *port = ipoib_iface(netdev)->port;
	int err;

	/* Adapters clear all of @info, and leave these two to us. */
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

	if (ipoib_iface(netdev)->parent)
		return -EOPNOTSUPP;
	return ib_set_vf_guid(port->ibdev, vf, port->num, guid, type);
}

static int ipoib_netdev_change_mtu(struct net_device *netdev, int mtu)
{
	return ipoib_link_change_mtu(ipoib_iface(netdev), mtu);
}

static void ipoib_netdev_set_rx_mode(struct net_device *netdev)
{
	ipoib_task_schedule(&ipoib_iface(netdev)->mcast.sync);
}

static void ipoib_netdev_tx_timeout(struct net_device *netdev, unsigned int queue)
{
	ipoib_link_log(ipoib_iface(netdev), "transmit queue %u timed out", queue);
	ipoib_link_notify(&ipoib_iface(netdev)->link, IPOIB_LINK_BROKEN);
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
}

/* Under the control mutex, so that no task runs on a half-made interface. */
static int ipoib_iface_create(struct ipoib_iface *iface)
{
	int i, err;

	ipoib_link_init(iface);
	ipoib_carrier_init(&iface->carrier);
	ipoib_announce_init(iface);
	ipoib_peers_init(iface);
	ipoib_pmtu_init(iface);
	ipoib_mcast_init(iface);
	ipoib_cm_init(iface, ipoib_peer_for_request);
	for (i = 0; i < iface->max_channels; i++)
		ipoib_channel_init(&iface->channels[i], iface, 1 + i);

	err = ipoib_dests_create(iface, ipoib_tx_resume);
	if (err)
		return err;
	err = ipoib_ud_create(iface);
	if (err)
		goto destroy_dests;
	err = ipoib_link_set_address(iface);
	if (err)
		goto destroy_ud;
	return 0;

destroy_ud:
	ipoib_ud_destroy(iface);
destroy_dests:
	ipoib_dests_destroy(iface);
	return err;
}

static void ipoib_iface_destroy(struct ipoib_iface *iface)
{
	struct ipoib_channel *channel;

	ipoib_mcast_destroy(iface);
	ipoib_ud_destroy(iface);
	ipoib_dests_destroy(iface);
	ipoib_for_each_channel(channel, iface)
		ipoib_channel_destroy(channel);
	ipoib_cm_destroy(iface);
	ipoib_pmtu_destroy(iface);
	ipoib_peers_destroy(iface);
	ipoib_announce_destroy(iface);
	ipoib_link_destroy(iface);
}

/* The counters are read until the very end of unregistration. */
static void ipoib_netdev_free(struct net_device *netdev)
{
	ipoib_history_destroy(&ipoib_iface(netdev)->history);
	free_percpu(ipoib_iface(netdev)->burst);
	free_percpu(ipoib_iface(netdev)->stats);
}

static int ipoib_netdev_init(struct net_device *netdev)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);
	struct ipoib_port *port = iface->port;
	int err;

	iface->stats = alloc_percpu(struct ipoib_stats);
	iface->burst = alloc_percpu(struct ipoib_burst);
	if (!iface->stats || !iface->burst || ipoib_history_create(&iface->history)) {
		ipoib_netdev_free(netdev);
		return -ENOMEM;
	}

	ipoib_worker_init(&iface->worker);
	ipoib_worker_lock(&iface->worker);
	err = ipoib_iface_create(iface);
	ipoib_worker_unlock(&iface->worker);
	if (err) {
		ipoib_worker_destroy(&iface->worker);
		ipoib_netdev_free(netdev);
		return err;
	}

	spin_lock(&port->lock);
	list_add_tail(&iface->node, &port->ifaces);
	spin_unlock(&port->lock);
	/* For any event since the address was read. */
	ipoib_task_schedule(&iface->link.task);
	return 0;
}

static void ipoib_netdev_uninit(struct net_device *netdev)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);

	spin_lock(&iface->port->lock);
	list_del(&iface->node);
	spin_unlock(&iface->port->lock);

	ipoib_worker_lock(&iface->worker);
	ipoib_iface_destroy(iface);
	ipoib_worker_unlock(&iface->worker);
	ipoib_worker_destroy(&iface->worker);
}

static const struct net_device_ops ipoib_netdev_ops = {
	.ndo_init		= ipoib_netdev_init,
	.ndo_uninit		= ipoib_netdev_uninit,
	.ndo_open		= ipoib_netdev_open,
	.ndo_stop		= ipoib_netdev_stop,
	.ndo_start_xmit		= ipoib_tx_xmit,
	.ndo_select_queue	= ipoib_tx_select_queue,
	.ndo_features_check	= ipoib_tx_features_check,
	.ndo_change_mtu		= ipoib_netdev_change_mtu,
	.ndo_set_rx_mode	= ipoib_netdev_set_rx_mode,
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
	return netdev->netdev_ops == &ipoib_netdev_ops;
}

static void ipoib_netdev_setup(struct net_device *netdev)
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
	/* To lower the path MTU of a destination. */
	netif_keep_dst(netdev);
}

/* Once it is registered, unregistering frees it. */
struct net_device *ipoib_netdev_alloc(const char *name, unsigned char assign_type,
				      unsigned int channels)
{
	struct ipoib_iface *iface;

	return alloc_netdev_mqs(struct_size(iface, channels, channels), name, assign_type,
				ipoib_netdev_setup, 1 + channels, 1);
}

static unsigned int ipoib_netdev_channels(const struct ipoib_port *port)
{
	return min_t(u32, port->ibdev->num_comp_vectors, IPOIB_MAX_CHANNELS);
}

/* Puts a net_device that is not yet registered on a port, with default settings. */
int ipoib_netdev_bind(struct net_device *netdev, struct ipoib_port *port)
{
	struct ipoib_iface *iface = ipoib_iface(netdev);

	netdev->max_mtu = max(port->receive_mtu, port->max_ud_mtu + IPOIB_ENCAP_LEN) -
			  IPOIB_ENCAP_LEN;
	netdev->rtnl_link_ops = port->module->link_ops;
	netdev->sysfs_groups[0] = port->module->sysfs;
	netif_carrier_off(netdev);

	iface->netdev = netdev;
	iface->port = port;
	iface->mode = port->receive_mtu ? ipoib_params.default_mode : IPOIB_MODE_DATAGRAM;
	iface->exts = IPOIB_EXT_BUNDLE;
	iface->offloads = port->offloads;
	iface->max_channels = ipoib_netdev_channels(port);
	iface->nr_channels = min(iface->max_channels, num_online_cpus());
	iface->rx_budget.limit = 2 * ipoib_params.recv_queue_size;
	return netif_set_real_num_tx_queues(netdev, 1 + iface->nr_channels);
}

/* Registers the port's own interface. Only that has a device, so udev renames no child. */
int ipoib_netdev_create(struct ipoib_port *port)
{
	struct net_device *netdev;
	int err;

	netdev = ipoib_netdev_alloc(IPOIB_IFNAME, NET_NAME_ENUM, ipoib_netdev_channels(port));
	if (!netdev)
		return -ENOMEM;
	SET_NETDEV_DEV(netdev, port->ibdev->dev.parent);
	netdev->dev_id = port->num - 1;
	netdev->dev_port = port->num - 1;

	err = ipoib_netdev_bind(netdev, port) ?: register_netdev(netdev);
	if (err)
		free_netdev(netdev);
	return err;
}
