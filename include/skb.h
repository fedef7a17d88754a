/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_SKB_H
#define IPOIB_SKB_H

#include <net/sock.h>
#include <net/tcp_states.h>

struct sk_buff *ipoib_skb_copy(struct sk_buff *skb);

/*
 * For a packet whose fate depends on one destination. A connected socket stays
 * charged and so throttles itself. Any other, such as the kernel's own for
 * ICMP, has more destinations, which this one must not block. Other destructors
 * than sock_wfree() may hand the packet's pages back to a program.
 */
static inline void ipoib_skb_orphan_unconnected(struct sk_buff *skb)
{
	if (skb->destructor == sock_wfree && READ_ONCE(skb->sk->sk_state) == TCP_CLOSE)
		skb_orphan(skb);
}

#endif
