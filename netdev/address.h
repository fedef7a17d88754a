/* SPDX-License-Identifier: GPL-2.0 */
/* An interface's IP addresses in ARP and neighbour discovery. IPv4 addresses are IPv4-mapped. */
#ifndef IPOIB_ADDRESS_H
#define IPOIB_ADDRESS_H

#include <linux/netdevice.h>

#include "wire.h"

enum ipoib_address_state {
	IPOIB_ADDRESS_SILENT,		/* The interface lacks it, or does not answer for it. */
	IPOIB_ADDRESS_TENTATIVE,	/* The kernel's duplicate address detection is under way. */
	IPOIB_ADDRESS_IN_USE,		/* The interface answers for it. */
};

/* A packet's word that the IP address @ip is at the link address @owner. */
struct ipoib_claim {
	struct in6_addr ip;
	struct ipoib_addr owner;
};

void ipoib_address_for_each(struct net_device *netdev,
			    void (*fn)(struct net_device *netdev, const struct in6_addr *ip));
enum ipoib_address_state ipoib_address_state(struct net_device *netdev, const struct in6_addr *ip);
void ipoib_address_probe(struct net_device *netdev, const struct in6_addr *ip);
void ipoib_address_announce(struct net_device *netdev, const struct in6_addr *ip);
bool ipoib_address_read_claim(const struct sk_buff *skb, struct ipoib_claim *claim);

#endif
