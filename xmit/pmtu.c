// SPDX-License-Identifier: GPL-2.0
/*
 * Packets that fit the interface but not their destination (RFC 4755 section 7.2).
 *
 * TCP is cut into smaller segments. That needs no help from the sender, and
 * leaves no lowered path MTU behind once a connection is up. Any other sender
 * is told the destination's real MTU.
 */
#include <linux/icmpv6.h>
#include <net/dst_metadata.h>
#include <net/icmp.h>
#include <net/tcp.h>

#include "pmtu.h"
#include "stats.h"

#define IPOIB_MAX_TOO_BIG 64

/**
 * struct ipoib_pmtu - the ICMP errors that an interface has to send
 * @queue: the oversized packets whose senders have yet to be told
 * @task: tells them
 */
struct ipoib_pmtu {
	struct sk_buff_head queue;
	struct ipoib_task task;
};

/* A signature covers the whole segment, so a signed segment cannot be split. */
static bool ipoib_tcp_is_signed(const struct tcphdr *tcp)
{
	const u8 *option = (const u8 *)(tcp + 1), *end = (const u8 *)tcp + tcp->doff * 4;

	while (option < end && *option != TCPOPT_EOL) {
		if (*option == TCPOPT_MD5SIG || *option == TCPOPT_AO)
			return true;
		if (*option == TCPOPT_NOP)
			option++;
		else if (end - option >= 2 && option[1] >= 2)
			option += option[1];
		else
			break;
	}
	return false;
}

/*
 * Returns the GSO type if @skb is plain TCP with a partial checksum, else 0. A finished
 * checksum belongs to someone else's packet, and a new one would hide damage to it.
 */
static unsigned int ipoib_pmtu_tcp_type(struct sk_buff *skb)
{
	int offset = skb_checksum_start_offset(skb);

	if (skb->ip_summed != CHECKSUM_PARTIAL || skb->encapsulation ||
	    skb_network_offset(skb) != IPOIB_HLEN || !skb_transport_header_was_set(skb) ||
	    skb_transport_offset(skb) != offset || offset < IPOIB_HLEN + sizeof(struct iphdr) ||
	    !pskb_may_pull(skb, offset + sizeof(struct tcphdr)) ||
	    tcp_hdrlen(skb) < sizeof(struct tcphdr) ||
	    !pskb_may_pull(skb, skb_tcp_all_headers(skb)))
		return 0;

	if (skb->protocol == htons(ETH_P_IP) && ip_hdr(skb)->protocol == IPPROTO_TCP)
		return SKB_GSO_TCPV4;
	if (skb->protocol == htons(ETH_P_IPV6) && ipv6_hdr(skb)->nexthdr == IPPROTO_TCP)
		return SKB_GSO_TCPV6;
	return 0;
}

/* Turns an oversized TCP packet into a GSO packet whose segments fit @mtu. */
bool ipoib_pmtu_split_tcp(struct sk_buff *skb, unsigned int mtu)
{
	unsigned int type = ipoib_pmtu_tcp_type(skb), headers;
	struct skb_shared_info *shared;

	if (!type || tcp_hdr(skb)->syn || tcp_hdr(skb)->urg || ipoib_tcp_is_signed(tcp_hdr(skb)))
		return false;
	headers = skb_tcp_all_headers(skb) - IPOIB_HLEN;
	/* TCP keeps a clone for retransmission, and reads the GSO fields there. */
	if (headers >= mtu || skb_unclone(skb, GFP_ATOMIC))
		return false;

	shared = skb_shinfo(skb);
	shared->gso_type = (shared->gso_size ? shared->gso_type : 0) | type;
	if (tcp_hdr(skb)->cwr)
		shared->gso_type |= SKB_GSO_TCP_ECN;
	shared->gso_size = mtu - headers;
	shared->gso_segs = DIV_ROUND_UP(skb->len - IPOIB_HLEN - headers, shared->gso_size);
	return true;
}

static unsigned int *ipoib_pmtu_of(struct sk_buff *skb)
{
	return (unsigned int *)skb->cb;
}

/*
 * Consumes @skb. The ICMP error may leave through this very interface, whose TX
 * queue lock the caller holds, so the worker sends it.
 */
void ipoib_pmtu_too_big(struct ipoib_iface *iface, struct sk_buff *skb, unsigned int mtu)
{
	if (!skb_valid_dst(skb) || !ipoib_type_is_ip(skb->protocol) ||
	    skb_queue_len_lockless(&iface->pmtu->queue) >= IPOIB_MAX_TOO_BIG) {
		ipoib_tx_drop(iface, skb, too_big);
		return;
	}
	*ipoib_pmtu_of(skb) = mtu;
	skb_queue_tail(&iface->pmtu->queue, skb);
	ipoib_task_schedule(&iface->pmtu->task);
}

static void ipoib_pmtu_send_icmp(struct sk_buff *skb)
{
	unsigned int mtu = *ipoib_pmtu_of(skb);

	skb_pull(skb, skb_network_offset(skb));
	skb_dst_update_pmtu_no_confirm(skb, mtu);
	if (skb->protocol == htons(ETH_P_IP))
		icmp_ndo_send(skb, ICMP_DEST_UNREACH, ICMP_FRAG_NEEDED, htonl(mtu));
	else
		icmpv6_ndo_send(skb, ICMPV6_PKT_TOOBIG, 0, mtu);
}

static void ipoib_pmtu_run(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);
	struct sk_buff *skb = skb_dequeue(&iface->pmtu->queue);

	if (!skb)
		return;
	local_bh_disable();
	rcu_read_lock();
	ipoib_pmtu_send_icmp(skb);
	rcu_read_unlock();
	local_bh_enable();
	ipoib_tx_drop(iface, skb, too_big);
	ipoib_task_schedule(task);
}

int ipoib_pmtu_create(struct ipoib_iface *iface)
{
	iface->pmtu = kzalloc(sizeof(*iface->pmtu), GFP_KERNEL);
	if (!iface->pmtu)
		return -ENOMEM;
	skb_queue_head_init(&iface->pmtu->queue);
	ipoib_task_init(&iface->pmtu->task, &iface->worker, ipoib_pmtu_run);
	return 0;
}

void ipoib_pmtu_destroy(struct ipoib_iface *iface)
{
	ipoib_task_stop(&iface->pmtu->task);
	skb_queue_purge(&iface->pmtu->queue);
}
