// SPDX-License-Identifier: GPL-2.0
/* One InfiniBand port: what it can do, its events, and its interfaces. */
#include <linux/rtnetlink.h>
#include <linux/wait_bit.h>

#include "port.h"
#include "backend.h"
#include "config.h"
#include "log.h"
#include "mcmember.h"
#include "netdev.h"
#include "params.h"
#include "port_state.h"
#include "priv.h"
#include "stats.h"

static void ipoib_port_notify(struct ipoib_iface *iface, enum ib_event_type event)
{
	switch (event) {
	case IB_EVENT_PORT_ERR:
		/* The port may be back before the link looks, and plugged in elsewhere. */
		ipoib_link_notify(iface, IPOIB_LINK_RESTART);
		break;
	case IB_EVENT_PORT_ACTIVE:
	case IB_EVENT_SM_CHANGE:
	case IB_EVENT_CLIENT_REREGISTER:
		ipoib_link_notify(iface, IPOIB_LINK_NEW_SM);
		break;
	case IB_EVENT_PKEY_CHANGE:
		/* This may be about another partition, so only a link that waits asks again. */
		ipoib_link_notify(iface, READ_ONCE(iface->link.ready) ? IPOIB_LINK_CHANGED :
				  IPOIB_LINK_NEW_SM);
		break;
	case IB_EVENT_LID_CHANGE:
	case IB_EVENT_GID_CHANGE:
		ipoib_link_notify(iface, IPOIB_LINK_CHANGED);
		break;
	default:
		break;
	}
}

/* The IB core calls this for every port of the HCA. */
static void ipoib_port_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct ipoib_port_priv *priv = container_of(handler, struct ipoib_port_priv, events);
	struct ipoib_priv *each;

	if (event->element.port_num != priv->port.num)
		return;
	spin_lock(&priv->lock);
	if (event->event == IB_EVENT_PORT_ERR)
		ipoib_health_port_down(&priv->health);
	list_for_each_entry(each, &priv->ifaces, node) {
		ipoib_log_link(&each->iface, "port event: %s", ib_event_msg(event->event));
		ipoib_port_notify(&each->iface, event->event);
	}
	spin_unlock(&priv->lock);
}

/* This is the only work that takes rtnl. Only the port's removal waits for it, outside rtnl. */
static void ipoib_port_rtnl_work(struct work_struct *work)
{
	struct ipoib_port_priv *priv = container_of(work, struct ipoib_port_priv, rtnl_work);
	struct ipoib_priv *each;
	LIST_HEAD(list_kill);

	rtnl_lock();
	list_for_each_entry(each, &priv->ifaces, node) {
		if (each->delete_pending) {
			ipoib_netdev_unregister_queue(each->iface.netdev, &list_kill);
			continue;
		}
		ipoib_backend_sync(&each->iface);
		ipoib_config_follow_rate(&each->iface);
		ipoib_link_publish(&each->iface);
	}
	unregister_netdevice_many(&list_kill);
	rtnl_unlock();
}

/* A receive buffer may be all single pages, so few scatter entries mean a smaller offer. */
static unsigned int ipoib_port_receive_mtu(const struct ipoib_port *port)
{
	const struct ib_device_attr *attrs = &port->ibdev->attrs;
	int entries = port->has_srq ? attrs->max_srq_sge : attrs->max_recv_sge;

	if (!port->has_srq && !ipoib_params.max_nonsrq_conn_qp)
		return 0;
	return min_t(u64, IPOIB_CM_RECEIVE_MTU, (u64)entries * PAGE_SIZE);
}

/* Each channel needs a TX queue from the start, and the link may not have trained yet. */
static unsigned int ipoib_port_max_channels(const struct ib_device *ibdev,
					    const struct ib_port_attr *attr)
{
	bool fast = attr->port_cap_flags2 & IB_PORT_LINK_SPEED_NDR_SUP ||
		    ipoib_port_mbps(attr) >= 400000;

	return min_t(u32, ibdev->num_comp_vectors, fast ? IPOIB_MAX_CHANNELS : IPOIB_CHANNELS);
}

static int ipoib_port_read_limits(struct ipoib_port *port)
{
	struct ib_device *ibdev = port->ibdev;
	struct ib_port_attr attr;
	int err;

	err = ib_query_port(ibdev, port->num, &attr);
	if (err)
		return err;
	/* mlx5 reports success even if the firmware did not tell it the MTU. */
	if (ib_mtu_enum_to_int(attr.max_mtu) < 0)
		return -EIO;
	port->max_ud_mtu = ib_mtu_enum_to_int(attr.max_mtu) - IPOIB_ENCAP_LEN;
	port->offloads = ipoib_csum_offloads(ibdev->ops.driver_id,
					     ibdev->attrs.device_cap_flags,
					     ibdev->attrs.kernel_cap_flags);
	port->max_channels = ipoib_port_max_channels(ibdev, &attr);
	port->has_srq = ibdev->ops.create_srq && ibdev->attrs.max_srq > 0;
	port->receive_mtu = ipoib_port_receive_mtu(port);
	return 0;
}

struct ipoib_port_priv *ipoib_port_create(struct ipoib_module *module, struct ib_device *ibdev,
					  u32 num)
{
	struct ipoib_port_priv *priv;
	struct ipoib_port *port;
	int err;

	priv = kzalloc(sizeof(*priv), GFP_KERNEL);
	if (!priv)
		return ERR_PTR(-ENOMEM);
	priv->module = module;
	spin_lock_init(&priv->lock);
	INIT_LIST_HEAD(&priv->ifaces);
	INIT_WORK(&priv->rtnl_work, ipoib_port_rtnl_work);
	port = &priv->port;
	port->ibdev = ibdev;
	port->num = num;
	port->sa_client = &module->sa;

	err = ipoib_port_read_limits(port);
	if (err)
		goto free;
	port->pd = ib_alloc_pd(ibdev, 0);
	err = PTR_ERR_OR_ZERO(port->pd);
	if (err)
		goto free;
	port->mad_agent = ipoib_mcmember_create_agent(ibdev, num);
	err = PTR_ERR_OR_ZERO(port->mad_agent);
	if (err)
		goto free_pd;
	INIT_IB_EVENT_HANDLER(&priv->events, ibdev, ipoib_port_event);
	ib_register_event_handler(&priv->events);

	err = ipoib_netdev_create(port);
	if (err) {
		ipoib_port_destroy(priv);
		return ERR_PTR(err);
	}
	return priv;

free_pd:
	ib_dealloc_pd(port->pd);
free:
	kfree(priv);
	return ERR_PTR(err);
}

/* The children go first. They point to the parent, and its closing would close them. */
static void ipoib_port_remove_children(struct ipoib_port_priv *priv)
{
	struct ipoib_priv *each;
	LIST_HEAD(list_kill);

	list_for_each_entry(each, &priv->ifaces, node)
		if (each->parent)
			ipoib_netdev_unregister_queue(each->iface.netdev, &list_kill);
	unregister_netdevice_many(&list_kill);
}

/*
 * Whoever releases rtnl may run a destructor, so the provider's are waited for. Those of the
 * children need the parent's resources, and all need the HCA.
 */
void ipoib_port_destroy(struct ipoib_port_priv *priv)
{
	struct ipoib_priv *parent;

	ib_unregister_event_handler(&priv->events);

	rtnl_lock();
	priv->removing = true;
	ipoib_port_remove_children(priv);
	rtnl_unlock();
	wait_var_event(&priv->providers, atomic_read(&priv->providers) <= 1);

	rtnl_lock();
	ipoib_port_remove_children(priv);
	parent = list_first_entry_or_null(&priv->ifaces, struct ipoib_priv, node);
	if (parent)
		unregister_netdevice(parent->iface.netdev);
	rtnl_unlock();
	wait_var_event(&priv->providers, !atomic_read(&priv->providers));

	cancel_work_sync(&priv->rtnl_work);
	ib_unregister_mad_agent(priv->port.mad_agent);
	ib_dealloc_pd(priv->port.pd);
	kfree(priv);
}
