/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_LINK_H
#define IPOIB_LINK_H

#include <linux/netlink.h>

#include "worker.h"
#include "wire.h"

struct ipoib_iface;

/* News for the link that looking at the port would not reveal. */
enum ipoib_link_event {
	IPOIB_LINK_RESTART,	/* nothing we hold can be trusted */
	IPOIB_LINK_BROKEN,	/* the same, by a fault of the adapter that may recur */
	IPOIB_LINK_NEW_SM,	/* paths may have moved; failed requests may now work */
};

/**
 * struct ipoib_link - where the interface sits on the fabric
 * @ready: packets may be sent; read by the data path
 * @addr: our link address
 * @broadcast: the broadcast group's
 * @pkey: with the full-membership bit set
 * @pkey_index: of @pkey in the port's table
 * @gid_index: of the GID in @addr, in the port's table
 * @lid: the port's
 * @sm_lid: where the SA is
 * @sm_sl: and the service level to it
 * @mbps: the port's rate; read at any time
 * @guid: to use in place of the port's own, or 0; written under rtnl too
 * @guid_required: there is no carrier while the port lacks @guid
 * @up: the operator wants the link
 * @started: the UD QP runs and groups are being joined
 * @version: grows when the net_device needs a new address or MTU
 * @published: the version that it has
 * @wanted_mtu: the operator's MTU, or 0 to follow the broadcast group; under rtnl
 * @backoff: after a failure to start
 * @breaks: after the adapter broke a link that had started
 * @events: bitmap of enum ipoib_link_event; set from any context
 * @task: compares what is wanted with what is
 *
 * Written under the control mutex. @addr to @lid change only while not
 * @started, so the data path reads them freely.
 */
struct ipoib_link {
	bool ready;
	struct ipoib_addr addr;
	struct ipoib_addr broadcast;
	u16 pkey;
	u16 pkey_index;
	u8 gid_index;
	u32 lid;
	u32 sm_lid;
	u8 sm_sl;
	unsigned int mbps;
	__be64 guid;
	bool guid_required;
	bool up;
	bool started;
	unsigned int version;
	unsigned int published;
	unsigned int wanted_mtu;
	struct ipoib_backoff backoff;
	struct ipoib_backoff breaks;
	unsigned long events;
	struct ipoib_task task;
};

static inline void ipoib_link_notify(struct ipoib_link *link, enum ipoib_link_event event)
{
	set_bit(event, &link->events);
	ipoib_task_schedule(&link->task);
}

void ipoib_link_init(struct ipoib_iface *iface);
void ipoib_link_destroy(struct ipoib_iface *iface);
int ipoib_link_set_address(struct ipoib_iface *iface);
int ipoib_link_up(struct ipoib_iface *iface);
void ipoib_link_restart(struct ipoib_iface *iface);
void ipoib_link_down(struct ipoib_iface *iface);
void ipoib_link_publish(struct ipoib_iface *iface);
void ipoib_link_set_guid(struct ipoib_iface *iface, __be64 guid);
int ipoib_link_change_mtu(struct ipoib_iface *iface, unsigned int mtu);
int ipoib_link_preset(struct ipoib_iface *iface, int mode, unsigned int mtu,
		      struct netlink_ext_ack *extack);
int ipoib_link_set_mode(struct ipoib_iface *iface, int mode, struct netlink_ext_ack *extack);

#endif
