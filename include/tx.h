/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_TX_H
#define IPOIB_TX_H

#include <linux/netdevice.h>

struct ipoib_task;

netdev_tx_t ipoib_tx_xmit(struct sk_buff *skb, struct net_device *netdev);
netdev_features_t ipoib_tx_features_check(struct sk_buff *skb, struct net_device *netdev,
					  netdev_features_t features);
void ipoib_tx_release(struct ipoib_task *task);

#endif
