/* SPDX-License-Identifier: GPL-2.0 */
/* The mode and the MTU of an interface. These functions run under rtnl. */
#ifndef IPOIB_MODE_H
#define IPOIB_MODE_H

#include "iface.h"

void ipoib_mode_init(struct ipoib_iface *iface);
unsigned int ipoib_mode_mtu(const struct ipoib_iface *iface);
int ipoib_mode_change_mtu(struct ipoib_iface *iface, unsigned int mtu);
int ipoib_mode_apply_mtu(struct ipoib_iface *iface);
int ipoib_mode_preset(struct ipoib_iface *iface, int mode, unsigned int mtu,
		      struct netlink_ext_ack *extack);
int ipoib_mode_set(struct ipoib_iface *iface, int mode, struct netlink_ext_ack *extack);

#endif
