/* SPDX-License-Identifier: GPL-2.0 */
/* The way of an outgoing packet, and the unicast peers that packets go to. */
#ifndef IPOIB_XMIT_H
#define IPOIB_XMIT_H

#include "cm.h"

struct seq_file;

netdev_tx_t ipoib_tx_xmit(struct sk_buff *skb, struct net_device *netdev);
netdev_features_t ipoib_tx_features_check(struct sk_buff *skb, struct net_device *netdev,
					  netdev_features_t features);
u16 ipoib_tx_select_queue(struct net_device *netdev, struct sk_buff *skb,
			  struct net_device *upper);
void ipoib_tx_resume(struct ipoib_dest *dest);
int ipoib_tx_create(struct ipoib_iface *iface);
void ipoib_tx_destroy(struct ipoib_iface *iface);

int ipoib_peer_module_init(void);
void ipoib_peer_module_exit(void);
struct ipoib_cm_peer *ipoib_peer_for_request(struct ipoib_iface *iface,
					     const struct ipoib_addr *key);
void ipoib_peer_heard(struct ipoib_iface *iface, const struct ipoib_addr *key, u32 lid);
void ipoib_peer_note_neighbour(struct ipoib_iface *iface, const struct ipoib_addr *key,
			       const struct in6_addr *ip, bool answered);
void ipoib_peer_probed(struct ipoib_iface *iface, const struct ipoib_addr *key, bool answered);
void ipoib_peer_claimed(struct ipoib_iface *iface, const struct ipoib_addr *key);
void ipoib_peer_remove_all(struct ipoib_iface *iface);
void ipoib_peers_show(struct ipoib_iface *iface, struct seq_file *file);
void ipoib_connections_show(struct ipoib_iface *iface, struct seq_file *file);

#endif
