// SPDX-License-Identifier: GPL-2.0
/*
 * Taking on the provider, and the link's operations on it.
 *
 * The provider overwrites much of the net_device when it sets itself up. We keep its operations
 * and put ours back, so the stack only ever calls us, and connections share the interface.
 */
#include <net/netdev_lock.h>
#include <rdma/ib_pack.h>

#include "provider.h"

/* mlx5 gives its QP this Q_Key, whatever the partition's is. */
#define IPOIB_PROVIDER_QKEY	0xb1b
/* The provider is opened before the broadcast group is known. Most groups have this MTU. */
#define IPOIB_USUAL_MTU		(2048 - IPOIB_ENCAP_LEN)

/* hfi1 offers a provider too, but under another contract. */
bool ipoib_enhanced_is_offered(const struct ipoib_port *port,
			       struct rdma_netdev_alloc_params *params)
{
	struct ib_device *ibdev = port->ibdev;

	return ibdev->ops.driver_id == RDMA_DRIVER_MLX5 && ibdev->ops.rdma_netdev_get_params &&
	       !ibdev->ops.rdma_netdev_get_params(ibdev, port->num, RDMA_NETDEV_IPOIB, params);
}

static int ipoib_enhanced_start(struct ipoib_ud *ud)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);

	WRITE_ONCE(enhanced->wanted.pkey_index, enhanced->iface->link.pkey_index);
	WRITE_ONCE(enhanced->wanted.open, true);
	return ipoib_enhanced_check(enhanced) ?:
	       ipoib_listener_start(&enhanced->listener, IPOIB_PROVIDER_QKEY);
}

/* The provider stays open, so that a link comes back without rtnl and without new memory. */
static void ipoib_enhanced_stop(struct ipoib_ud *ud)
{
	ipoib_listener_stop(&to_enhanced(ud)->listener);
}

static int ipoib_enhanced_lost_pkey(struct ipoib_ud *ud)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);

	if (!READ_ONCE(enhanced->wanted.open))
		return 0;
	WRITE_ONCE(enhanced->wanted.open, false);
	return -EINPROGRESS;
}

static int ipoib_enhanced_set_link(struct ipoib_ud *ud, u32 qkey, unsigned int mtu)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);

	if (qkey != IPOIB_PROVIDER_QKEY) {
		WRITE_ONCE(enhanced->unfit, "the partition's Q_Key is not 0x0b1b");
		return -EINPROGRESS;
	}
	WRITE_ONCE(enhanced->wanted.mtu, mtu);
	return ipoib_enhanced_check(enhanced);
}

/* Attaching is also the only way to give the provider the Q_Key that it sends with. */
static int ipoib_enhanced_attach(struct ipoib_ud *ud, const struct ib_sa_mcmember_rec *rec)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);
	struct ipoib_iface *iface = enhanced->iface;
	u16 mlid = be16_to_cpu(rec->mlid);
	union ib_gid mgid = rec->mgid;
	int err;

	err = ipoib_listener_attach(&enhanced->listener, &mgid, mlid);
	if (err)
		return err;
	err = enhanced->rn->attach_mcast(iface->netdev, iface->port->ibdev, &mgid, mlid, true,
					 IPOIB_PROVIDER_QKEY);
	if (err)
		ipoib_listener_detach(&enhanced->listener, &mgid);
	return err;
}

static int ipoib_enhanced_detach(struct ipoib_ud *ud, union ib_gid mgid, u16 mlid)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);
	struct ipoib_iface *iface = enhanced->iface;
	int err;

	err = ipoib_listener_detach(&enhanced->listener, &mgid) ?:
	      enhanced->rn->detach_mcast(iface->netdev, iface->port->ibdev, &mgid, mlid);
	/* An attachment that stays may be put to use again. */
	if (err)
		ipoib_listener_attach(&enhanced->listener, &mgid, mlid);
	return err;
}

/* The provider copies a handle into each send. */
static bool ipoib_enhanced_ah_in_use(struct ipoib_ud *ud, const struct ipoib_ah *ah)
{
	return false;
}

/* The provider's queues are moderated through its own ethtool operations. */
static int ipoib_enhanced_set_moderation(struct ipoib_ud *ud, struct ipoib_moderation moderation)
{
	return 0;
}

static void ipoib_enhanced_timed_out(struct ipoib_ud *ud)
{
	WRITE_ONCE(to_enhanced(ud)->stuck, true);
}

/* The provider is closed. It keeps its part of the net_device for as long as that exists. */
static void ipoib_enhanced_destroy(struct ipoib_ud *ud)
{
	ipoib_listener_destroy(&to_enhanced(ud)->listener);
}

const struct ipoib_ud_ops ipoib_enhanced_ops = {
	.destroy	= ipoib_enhanced_destroy,
	.start		= ipoib_enhanced_start,
	.stop		= ipoib_enhanced_stop,
	.set_link	= ipoib_enhanced_set_link,
	.attach		= ipoib_enhanced_attach,
	.detach		= ipoib_enhanced_detach,
	.ah_in_use	= ipoib_enhanced_ah_in_use,
	.set_channels	= ipoib_enhanced_set_channels,
	.set_moderation	= ipoib_enhanced_set_moderation,
	.select_queue	= ipoib_enhanced_select_queue,
	.send		= ipoib_enhanced_send,
	.doorbell	= ipoib_enhanced_doorbell,
	.await_room	= ipoib_enhanced_await_room,
	.throttle	= ipoib_enhanced_throttle,
	.timed_out	= ipoib_enhanced_timed_out,
	.lost_pkey	= ipoib_enhanced_lost_pkey,
};

/* Lets the provider set itself up, and undoes what it does to our part of the net_device. */
static int ipoib_enhanced_adopt(struct ipoib_enhanced *enhanced)
{
	const struct ipoib_port *port = enhanced->iface->port;
	struct net_device *netdev = enhanced->iface->netdev;
	unsigned int min_mtu = netdev->min_mtu, max_mtu = netdev->max_mtu;
	static const u8 no_qpn[3];
	int err;

	enhanced->netdev_ops = netdev->netdev_ops;
	enhanced->ethtool_ops = netdev->ethtool_ops;
	enhanced->destructor = netdev->priv_destructor;
	/* Some firmware takes these bytes as a wish for a QP number. */
	dev_addr_mod(netdev, offsetof(struct ipoib_addr, qpn), no_qpn, sizeof(no_qpn));

	err = rdma_init_netdev(port->ibdev, port->num, RDMA_NETDEV_IPOIB, netdev->name,
			       netdev->name_assign_type, NULL, netdev);

	swap(enhanced->netdev_ops, netdev->netdev_ops);
	swap(enhanced->ethtool_ops, netdev->ethtool_ops);
	swap(enhanced->destructor, netdev->priv_destructor);
	netdev->min_mtu = min_mtu;
	netdev->max_mtu = max_mtu;
	return err;
}

/* Returns what makes the provider other than we expect, or NULL. */
static const char *ipoib_enhanced_surprise(const struct ipoib_enhanced *enhanced)
{
	const struct net_device *netdev = enhanced->iface->netdev;
	const struct net_device_ops *ops = enhanced->netdev_ops;
	unsigned int max_channels = enhanced->iface->config.max_channels;
	const struct rdma_netdev *rn = enhanced->rn;

	/* The first net_device of a PCI function has its RX queues, whichever module made it. */
	if (!enhanced->ethtool_ops->get_channels != !!enhanced->parent)
		return "another driver has the adapter's queues";
	/* A child counts what it receives by its parent's queue, in arrays sized for its own. */
	if (enhanced->parent && netdev->real_num_rx_queues < enhanced->parent->nr_queues)
		return "its parent has more queues than a child can have";
	if (!rn->send || !rn->set_id || !rn->attach_mcast || !rn->detach_mcast || !ops->ndo_init ||
	    !ops->ndo_uninit || !ops->ndo_open || !ops->ndo_stop || !ops->ndo_change_mtu ||
	    !ops->ndo_get_stats64 ||
	    netdev->num_tx_queues < ipoib_enhanced_channel_queue(enhanced, max_channels))
		return "the adapter's driver lacks something that we need";
	return NULL;
}

/*
 * A provider may have the core hold the net_device's own lock around our operations, which
 * wait for the worker. Starting and stopping NAPI takes that lock, so ours lives elsewhere.
 */
static int ipoib_enhanced_move_napi(struct ipoib_iface *iface)
{
	struct net_device *dummy;

	if (!netdev_need_ops_lock(iface->netdev))
		return 0;
	dummy = alloc_netdev_dummy(0);
	if (!dummy)
		return -ENOMEM;
	iface->napi_dev = dummy;
	return 0;
}

static void ipoib_enhanced_release(struct ipoib_enhanced *enhanced)
{
	struct ipoib_iface *iface = enhanced->iface;

	if (iface->napi_dev != iface->netdev)
		free_netdev(iface->napi_dev);
	iface->napi_dev = iface->netdev;
	free_percpu(enhanced->held);
	kfree(enhanced);
}

static int ipoib_enhanced_init(struct ipoib_enhanced *enhanced, ipoib_heard_fn heard)
{
	struct ipoib_iface *iface = enhanced->iface;
	struct net_device *netdev = iface->netdev;
	int err;

	err = ipoib_enhanced_move_napi(iface) ?: enhanced->netdev_ops->ndo_init(netdev);
	if (err)
		return err;
	enhanced->nr_queues = netdev->real_num_rx_queues;
	enhanced->ud = (struct ipoib_ud) {
		.ops		= &ipoib_enhanced_ops,
		.qpn		= ipoib_addr_qpn((const struct ipoib_addr *)netdev->dev_addr),
		.offloads	= IPOIB_OFFLOAD_CSUM | IPOIB_OFFLOAD_LSO | IPOIB_OFFLOAD_IPV6,
		.max_sge	= MAX_SKB_FRAGS + 1,
		.max_send_depth	= iface->config.send_depth,
		.max_recv_depth	= iface->config.recv_depth,
	};
	err = ipoib_enhanced_set_channels(&enhanced->ud, iface->config.nr_channels) ?:
	      ipoib_listener_create(&enhanced->listener, iface, heard);
	if (err)
		enhanced->netdev_ops->ndo_uninit(netdev);
	return err;
}

/**
 * ipoib_enhanced_create - make the enhanced back end of an interface that is being registered
 * @iface: the interface, whose net_device has the sizes that the provider asked for
 * @parent: for a child, its parent, which is enhanced and in the same namespace; else NULL
 * @heard: to be told of the senders of broadcasts
 * @why: set to the reason for a failure
 *
 * Return: 0 with iface->ud and iface->enhanced set, or an error that leaves the net_device
 * fit for the verbs back end.
 */
int ipoib_enhanced_create(struct ipoib_iface *iface, struct ipoib_iface *parent,
			  ipoib_heard_fn heard, const char **why)
{
	struct ipoib_enhanced *enhanced = kzalloc(sizeof(*enhanced), GFP_KERNEL);
	const char *surprise;
	int err = -ENOMEM;

	*why = "the adapter's queues cannot be set up";
	if (!enhanced)
		return err;
	enhanced->iface = iface;
	enhanced->rn = netdev_priv(iface->netdev);
	enhanced->parent = parent ? parent->enhanced : NULL;
	enhanced->wanted.mtu = min_t(unsigned int, IPOIB_USUAL_MTU, iface->port->max_ud_mtu);
	enhanced->refused_at = jiffies - 1;
	spin_lock_init(&enhanced->stats_lock);
	INIT_LIST_HEAD(&enhanced->children);
	INIT_LIST_HEAD(&enhanced->node);
	enhanced->held = alloc_percpu(struct ipoib_held);
	if (!enhanced->held)
		goto free;

	err = ipoib_enhanced_adopt(enhanced);
	if (err)
		goto free;
	surprise = ipoib_enhanced_surprise(enhanced);
	*why = surprise ?: *why;
	err = surprise ? -EOPNOTSUPP : ipoib_enhanced_init(enhanced, heard);
	if (err)
		goto destruct;

	if (parent)
		list_add(&enhanced->node, &enhanced->parent->children);
	iface->enhanced = enhanced;
	iface->ud = &enhanced->ud;
	return 0;

destruct:
	enhanced->destructor(iface->netdev);
free:
	netdev_forgo_ops_lock(iface->netdev);
	/* Busy polling may still see the listener's NAPI context. */
	synchronize_net();
	ipoib_enhanced_release(enhanced);
	return err;
}

/*
 * Runs after the back end has been destroyed: in ndo_uninit, and before that for a child that
 * has changed to verbs. Children go before their parent.
 */
void ipoib_enhanced_uninit(struct ipoib_enhanced *enhanced)
{
	if (enhanced->uninited)
		return;
	enhanced->uninited = true;
	list_del(&enhanced->node);
	enhanced->netdev_ops->ndo_uninit(enhanced->iface->netdev);
}

/* The provider's destructor talks to the firmware, so the HCA must still be there. */
void ipoib_enhanced_free(struct ipoib_enhanced *enhanced)
{
	enhanced->destructor(enhanced->iface->netdev);
	ipoib_enhanced_release(enhanced);
}

const struct net_device_ops *ipoib_enhanced_netdev_ops(const struct ipoib_enhanced *enhanced)
{
	return enhanced->netdev_ops;
}

const struct ethtool_ops *ipoib_enhanced_ethtool_ops(const struct ipoib_enhanced *enhanced)
{
	return enhanced->ethtool_ops;
}

/* Adds what only the provider sees: the datagrams that arrive, and those that it drops. */
void ipoib_enhanced_add_stats(struct ipoib_enhanced *enhanced, struct rtnl_link_stats64 *stats)
{
	struct rtnl_link_stats64 its = {};
	u64 headers;

	spin_lock_bh(&enhanced->stats_lock);
	enhanced->netdev_ops->ndo_get_stats64(enhanced->iface->netdev, &its);
	spin_unlock_bh(&enhanced->stats_lock);
	/* It counts the headers below IP too, and its two counters are not read at one time. */
	headers = its.rx_packets * (IB_GRH_BYTES + IPOIB_ENCAP_LEN);
	stats->rx_packets += its.rx_packets;
	stats->rx_bytes += its.rx_bytes - min(its.rx_bytes, headers);
	stats->tx_dropped += its.tx_dropped;
}
