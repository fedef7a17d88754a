// SPDX-License-Identifier: GPL-2.0
/* One InfiniBand port: what it can do, its events, and its interfaces. */
#include <linux/rtnetlink.h>

#include "iface.h"
#include "mcmember.h"
#include "netdev.h"

static void ipoib_port_notify(struct ipoib_link *link, enum ib_event_type event)
{
	switch (event) {
	case IB_EVENT_PORT_ERR:
		/* The port may be back before the link looks, and plugged in elsewhere. */
		ipoib_link_notify(link, IPOIB_LINK_RESTART);
		break;
	case IB_EVENT_PORT_ACTIVE:
	case IB_EVENT_SM_CHANGE:
	case IB_EVENT_CLIENT_REREGISTER:
	case IB_EVENT_PKEY_CHANGE:
		ipoib_link_notify(link, IPOIB_LINK_NEW_SM);
		break;
	case IB_EVENT_LID_CHANGE:
	case IB_EVENT_GID_CHANGE:
		ipoib_task_schedule(&link->task);
		break;
	default:
		break;
	}
}

/* Hears of every port of the adapter. */
static void ipoib_port_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct ipoib_port *port = container_of(handler, struct ipoib_port, events);
	struct ipoib_iface *iface;

	if (event->element.port_num != port->num)
		return;
	spin_lock(&port->lock);
	list_for_each_entry(iface, &port->ifaces, node) {
		ipoib_link_log(iface, "port event: %s", ib_event_msg(event->event));
		ipoib_port_notify(&iface->link, event->event);
	}
	spin_unlock(&port->lock);
}

/* The only work that takes rtnl. Only the port's removal waits for it, outside rtnl. */
static void ipoib_port_rtnl_work(struct work_struct *work)
{
	struct ipoib_port *port = container_of(work, struct ipoib_port, rtnl_work);
	struct ipoib_iface *iface;
	LIST_HEAD(list_kill);

	rtnl_lock();
	list_for_each_entry(iface, &port->ifaces, node) {
		if (iface->delete_pending) {
			unregister_netdevice_queue(iface->netdev, &list_kill);
		} else {
			ipoib_link_publish(iface);
			ipoib_announce_publish(iface);
		}
	}
	unregister_netdevice_many(&list_kill);
	rtnl_unlock();
}

/* A receive buffer is a list of single pages, so few scatter entries mean a smaller offer. */
static unsigned int ipoib_port_receive_mtu(const struct ipoib_port *port)
{
	const struct ib_device_attr *attrs = &port->ibdev->attrs;
	int entries = port->has_srq ? attrs->max_srq_sge : attrs->max_recv_sge;

	if (!port->has_srq && !ipoib_params.max_nonsrq_conn_qp)
		return 0;
	return min_t(u64, IPOIB_CM_RECEIVE_MTU, (u64)entries * PAGE_SIZE);
}

static int ipoib_port_read_limits(struct ipoib_port *port)
{
	struct ib_device *ibdev = port->ibdev;
	struct ib_port_attr attr;
	int err;

	err = ib_query_port(ibdev, port->num, &attr);
	if (err)
		return err;
	port->max_ud_mtu = ib_mtu_enum_to_int(attr.max_mtu) - IPOIB_ENCAP_LEN;
	port->offloads = ipoib_csum_offloads(ibdev->ops.driver_id, ibdev->attrs.device_cap_flags,
					     ibdev->attrs.kernel_cap_flags);
	port->has_srq = ibdev->ops.create_srq && ibdev->attrs.max_srq > 0;
	port->receive_mtu = ipoib_port_receive_mtu(port);
	return 0;
}

struct ipoib_port *ipoib_port_create(struct ipoib_module *module, struct ib_device *ibdev,
				     u32 num)
{
	struct ipoib_port *port;
	int err;

	port = kzalloc(sizeof(*port), GFP_KERNEL);
	if (!port)
		return ERR_PTR(-ENOMEM);
	port->module = module;
	port->ibdev = ibdev;
	port->num = num;
	spin_lock_init(&port->lock);
	INIT_LIST_HEAD(&port->ifaces);
	INIT_WORK(&port->rtnl_work, ipoib_port_rtnl_work);

	err = ipoib_port_read_limits(port);
	if (err)
		goto free;
	port->pd = ib_alloc_pd(ibdev, 0);
	err = PTR_ERR_OR_ZERO(port->pd);
	if (err)
		goto free;
	port->agent = ipoib_mcmember_create_agent(port);
	err = PTR_ERR_OR_ZERO(port->agent);
	if (err)
		goto free_pd;
	INIT_IB_EVENT_HANDLER(&port->events, ibdev, ipoib_port_event);
	ib_register_event_handler(&port->events);

	err = ipoib_netdev_create(port);
	if (err) {
		ipoib_port_destroy(port);
		return ERR_PTR(err);
	}
	return port;

free_pd:
	ib_dealloc_pd(port->pd);
free:
	kfree(port);
	return ERR_PTR(err);
}

void ipoib_port_destroy(struct ipoib_port *port)
{
	struct ipoib_iface *iface;
	LIST_HEAD(list_kill);

	ib_unregister_event_handler(&port->events);

	/* The children first: they point to the parent, and its closing would close them. */
	rtnl_lock();
	list_for_each_entry(iface, &port->ifaces, node)
		if (iface->parent)
			unregister_netdevice_queue(iface->netdev, &list_kill);
	unregister_netdevice_many(&list_kill);
	iface = list_first_entry_or_null(&port->ifaces, struct ipoib_iface, node);
	if (iface)
		unregister_netdevice(iface->netdev);
	rtnl_unlock();

	cancel_work_sync(&port->rtnl_work);
	ib_unregister_mad_agent(port->agent);
	ib_dealloc_pd(port->pd);
	kfree(port);
}
