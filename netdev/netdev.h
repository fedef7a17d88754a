/* SPDX-License-Identifier: GPL-2.0 */
/* The net_device. */
#ifndef IPOIB_NETDEV_H
#define IPOIB_NETDEV_H

#include "iface.h"

bool ipoib_netdev_is_ours(const struct net_device *netdev);
void ipoib_netdev_set_ops(struct ipoib_iface *iface);
#define ipoib_netdev_priv_size(before) \
	(ALIGN(before, __alignof__(struct ipoib_priv)) + sizeof(struct ipoib_priv))

void ipoib_netdev_setup(struct net_device *netdev);
void ipoib_netdev_place(struct net_device *netdev, size_t before, unsigned int channels,
			const struct ipoib_port *sized_for);
struct net_device *ipoib_netdev_alloc(const char *name, unsigned char assign_type,
				      unsigned int channels, const struct ipoib_port *enhanced);
void ipoib_netdev_bind(struct net_device *netdev, const struct ipoib_port *port);
int ipoib_netdev_create(const struct ipoib_port *port);
void ipoib_netdev_unregister_queue(struct net_device *netdev, struct list_head *list_kill);

#endif
