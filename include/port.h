/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_PORT_H
#define IPOIB_PORT_H

#include <rdma/ib_sa.h>
#include <rdma/ib_verbs.h>

/* What the top of the module lends to every port. */
struct ipoib_module {
	struct ib_sa_client sa;
	const struct rtnl_link_ops *link_ops;
	const struct attribute_group *sysfs;
};

/**
 * struct ipoib_port - one InfiniBand port and the interfaces on it
 * @module: shared by all ports
 * @ibdev: the adapter
 * @num: the port's number on it
 * @pd: for everything on the port
 * @agent: for the requests of sa/mcmember.c
 * @offloads: IPOIB_OFFLOAD_* that its UD QPs can be trusted with
 * @max_ud_mtu: IP MTU of the largest datagram that the port can carry
 * @has_srq: the adapter has shared receive queues
 * @receive_mtu: what we offer in a handshake; 0 if there is no connected mode
 * @events: the adapter's
 * @lock: with rtnl, guards changes to @ifaces; either is enough to read it
 * @ifaces: its own interface, and then that one's children
 * @rtnl_work: takes rtnl on behalf of the interfaces' control threads and sysfs files
 * @node: in the adapter's list
 */
struct ipoib_port {
	struct ipoib_module *module;
	struct ib_device *ibdev;
	u32 num;
	struct ib_pd *pd;
	struct ib_mad_agent *agent;
	unsigned int offloads;
	unsigned int max_ud_mtu;
	bool has_srq;
	unsigned int receive_mtu;
	struct ib_event_handler events;
	spinlock_t lock;	/* see above */
	struct list_head ifaces;
	struct work_struct rtnl_work;
	struct list_head node;
};

static inline unsigned int ipoib_port_mbps(const struct ib_port_attr *attr)
{
	/* Per lane, by bit of the speed: SDR, DDR, QDR, FDR10, FDR, EDR, HDR, NDR, XDR. */
	static const unsigned int lane[] = {
		0, 2500, 5000, 10000, 10000, 14000, 25000, 50000, 100000, 200000,
	};
	unsigned int speed = fls(attr->active_speed);

	if (speed >= ARRAY_SIZE(lane))
		return 0;
	return lane[speed] * max(ib_width_enum_to_int(attr->active_width), 0);
}

struct ipoib_port *ipoib_port_create(struct ipoib_module *module, struct ib_device *ibdev,
				     u32 num);
void ipoib_port_destroy(struct ipoib_port *port);

#endif
