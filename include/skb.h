/* SPDX-License-Identifier: GPL-2.0 */
/* An outgoing packet's ties to its socket. */
#ifndef IPOIB_SKB_H
#define IPOIB_SKB_H

#include <linux/tcp.h>
#include <net/sock.h>
#include <net/tcp_states.h>

struct sk_buff *ipoib_skb_copy(struct sk_buff *skb);

/*
 * Uncharges the socket of a packet whose fate depends on one destination. A connected
 * socket stays charged and so throttles itself. Any other socket, such as the kernel's own
 * for ICMP, has more destinations, which this one must not block. A destructor other than
 * sock_wfree() may hand the packet's pages back to a program, and so is not run early.
 */
static inline void ipoib_skb_orphan_unconnected(struct sk_buff *skb)
{
	if (skb->destructor == sock_wfree && READ_ONCE(skb->sk->sk_state) == TCP_CLOSE)
		skb_orphan(skb);
}

static inline unsigned int ipoib_skb_lso_segments(const struct sk_buff *skb)
{
	return DIV_ROUND_UP(skb->len - skb_tcp_all_headers(skb), skb_shinfo(skb)->gso_size);
}

/* Most packets want no timestamp, and this spares them the search for a PHY's clock. */
static __always_inline void ipoib_skb_tx_timestamp(struct sk_buff *skb)
{
	if (unlikely(skb_shinfo(skb)->tx_flags))
		skb_tx_timestamp(skb);
}

#endif
