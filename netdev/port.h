/* SPDX-License-Identifier: GPL-2.0 */
/* One InfiniBand port: its events and its interfaces. */
#ifndef IPOIB_PORT_H
#define IPOIB_PORT_H

#include <rdma/ib_sa.h>

#include "health.h"

/* What main.c lends to every port. */
struct ipoib_module {
	struct ib_sa_client sa;
	const struct rtnl_link_ops *link_ops;
	const struct attribute_group *sysfs;
};

/**
 * struct ipoib_port_priv - a port and the interfaces on it
 * @port: what the other layers see
 * @module: what all ports share
 * @events: the handler of the HCA's asynchronous events
 * @lock: guards @ifaces together with rtnl; either is enough for reading it
 * @ifaces: the port's own interface, and then its children
 * @health: the port's past, in health.c; under @lock
 * @rtnl_work: takes rtnl on behalf of the interfaces' workers and sysfs files
 * @providers: how many net_devices the provider has yet to destruct
 * @removing: the HCA is going, so no child may take on the provider; under rtnl
 * @node: the entry in the HCA's list of ports
 */
struct ipoib_port_priv {
	struct ipoib_port port;
	struct ipoib_module *module;
	struct ib_event_handler events;
	spinlock_t lock;	/* guards @ifaces and @health */
	struct list_head ifaces;
	struct ipoib_port_health health;
	struct work_struct rtnl_work;
	atomic_t providers;
	bool removing;
	struct list_head node;
};

static inline struct ipoib_port_priv *ipoib_port_priv(const struct ipoib_port *port)
{
	return container_of(port, struct ipoib_port_priv, port);
}

static inline void ipoib_port_schedule_rtnl_work(const struct ipoib_port *port)
{
	schedule_work(&ipoib_port_priv(port)->rtnl_work);
}

struct ipoib_port_priv *ipoib_port_create(struct ipoib_module *module, struct ib_device *ibdev,
					  u32 num);
void ipoib_port_destroy(struct ipoib_port_priv *priv);

#endif
