/* SPDX-License-Identifier: GPL-2.0 */
/* Packets that fit the interface but not their destination. */
#ifndef IPOIB_PMTU_H
#define IPOIB_PMTU_H

#include <net/gso.h>

#include "iface.h"

static inline bool ipoib_pmtu_fits(const struct sk_buff *skb, unsigned int mtu)
{
	if (skb_is_gso(skb))
		return skb_gso_validate_network_len(skb, mtu);
	return skb->len - IPOIB_HLEN <= mtu;
}

int ipoib_pmtu_create(struct ipoib_iface *iface);
void ipoib_pmtu_destroy(struct ipoib_iface *iface);
bool ipoib_pmtu_split_tcp(struct sk_buff *skb, unsigned int mtu);
void ipoib_pmtu_too_big(struct ipoib_iface *iface, struct sk_buff *skb, unsigned int mtu);

#endif
