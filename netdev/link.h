/* SPDX-License-Identifier: GPL-2.0 */
/* The link's state machine, which writes struct ipoib_link_attr. */
#ifndef IPOIB_LINK_H
#define IPOIB_LINK_H

#include "iface.h"
#include "limiter.h"

/**
 * struct ipoib_link - the link's own state; link.c writes it under the worker mutex
 * @up: the operator wants the link
 * @suspended: the link stays stopped while its back end is replaced
 * @guid: the GUID to use in place of the port's own, or 0; written under rtnl too
 * @guid_required: there is no carrier while the port lacks @guid
 * @version: grows when the net_device needs a new address or MTU
 * @published: the @version that the net_device shows; written under rtnl too
 * @shown_broadcast: the net_device's broadcast address as we last saw it; under rtnl alone
 * @backoff: the delay after a failure to start
 * @breaks: the delay after the HCA broke a link that had started
 */
struct ipoib_link {
	bool up;
	bool suspended;
	__be64 guid;
	bool guid_required;
	unsigned int version;
	unsigned int published;
	struct ipoib_addr shown_broadcast;
	struct ipoib_backoff backoff;
	struct ipoib_backoff breaks;
};

void ipoib_link_preset_pkey(struct ipoib_iface *iface, u16 pkey);
void ipoib_link_preset_guid(struct ipoib_iface *iface, __be64 guid, bool required);
int ipoib_link_create(struct ipoib_iface *iface);
void ipoib_link_destroy(struct ipoib_iface *iface);
int ipoib_link_up(struct ipoib_iface *iface);
void ipoib_link_begin_down(struct ipoib_iface *iface);
void ipoib_link_down(struct ipoib_iface *iface);
void ipoib_link_restart(struct ipoib_iface *iface);
void ipoib_link_suspend(struct ipoib_iface *iface);
void ipoib_link_resume(struct ipoib_iface *iface, bool failed);
void ipoib_link_publish(struct ipoib_iface *iface);
void ipoib_link_set_guid(struct ipoib_iface *iface, __be64 guid);
void ipoib_link_follow_broadcast(struct ipoib_iface *iface);

#endif
