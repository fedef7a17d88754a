/* SPDX-License-Identifier: GPL-2.0 */
/* Child interfaces. */
#ifndef IPOIB_CHILD_H
#define IPOIB_CHILD_H

#include <linux/netdevice.h>

struct ipoib_iface;

int ipoib_child_module_init(void);
void ipoib_child_module_exit(void);
int ipoib_child_prepare(struct net_device *netdev, struct ipoib_iface *parent, u16 pkey,
			struct netlink_ext_ack *extack);
int ipoib_child_create_sysfs(struct ipoib_iface *parent, u16 pkey, struct netlink_ext_ack *extack);
int ipoib_child_delete_sysfs(struct ipoib_iface *parent, u16 pkey);

#endif
