/* SPDX-License-Identifier: GPL-2.0 */
/* Shims for packets and their sockets. */
#ifndef IPOIB_COMPAT_SKB_H
#define IPOIB_COMPAT_SKB_H

#include <linux/skbuff.h>

/* From Linux 6.7 on, <net/tcp.h> repeats this definition, which C allows. */
#define TCPOPT_AO 29

#ifndef HAVE_NAPI_BUILD_SKB
#define napi_build_skb build_skb
#endif

#ifndef HAVE_SKB_TCP_ALL_HEADERS
#include <linux/tcp.h>
#define skb_tcp_all_headers compat_tcp_all_headers
static inline int skb_tcp_all_headers(const struct sk_buff *skb)
{
	return skb_transport_offset(skb) + tcp_hdrlen(skb);
}
#endif

#ifndef HAVE_SK_IS_TCP
#include <net/sock.h>
#define sk_is_tcp compat_sk_is_tcp
static inline bool sk_is_tcp(const struct sock *sk)
{
	return (sk->sk_family == AF_INET || sk->sk_family == AF_INET6) &&
	       sk->sk_type == SOCK_STREAM && sk->sk_protocol == IPPROTO_TCP;
}
#endif

/* A kernel that lacks any of our reasons is told none. Its headers that name one come first. */
#ifndef HAVE_DROP_REASONS
#include <net/ip_tunnels.h>
#include <net/tcp.h>
#include <net/udp.h>
enum compat_drop_reason { COMPAT_DROPPED };
#define skb_drop_reason			compat_drop_reason
#define SKB_DROP_REASON_DEV_HDR		COMPAT_DROPPED
#define SKB_DROP_REASON_DEV_READY	COMPAT_DROPPED
#define SKB_DROP_REASON_FULL_RING	COMPAT_DROPPED
#define SKB_DROP_REASON_NEIGH_FAILED	COMPAT_DROPPED
#define SKB_DROP_REASON_NOMEM		COMPAT_DROPPED
#define SKB_DROP_REASON_NOT_SPECIFIED	COMPAT_DROPPED
#define SKB_DROP_REASON_PKT_TOO_BIG	COMPAT_DROPPED
#define SKB_DROP_REASON_SKB_CSUM	COMPAT_DROPPED
#define SKB_DROP_REASON_UNHANDLED_PROTO	COMPAT_DROPPED
#undef kfree_skb_reason
#define kfree_skb_reason(skb, reason) ((void)(reason), kfree_skb(skb))
#endif

#endif
