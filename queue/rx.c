// SPDX-License-Identifier: GPL-2.0
/*
 * A received frame's way into the stack. A small packet is copied. A large one
 * takes the pages that it reached, and only its headers are copied.
 *
 * A socket is charged for the whole of each page that a packet takes. TCP compacts its queue
 * when that is full, but other sockets drop, so their packets are copied where that saves much.
 */
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ipv6.h>
#include <net/tcp.h>
#include <rdma/ib_pack.h>

#include "rx.h"
#include "bundle.h"
#include "pool.h"
#include "rxbuf.h"
#include "stats.h"

/* Packets up to this size are copied. It is also the room for the headers of a larger one. */
#define IPOIB_COPYBREAK		256
/* With 64 KiB pages, three packets would fill a socket, so any up to this size is copied. */
#define IPOIB_PAGE_COPYBREAK	(PAGE_SHIFT > 12 ? PAGE_SIZE / 4 : 0)
/* The most room that a first fragment gets for the rest of its datagram. */
#define IPOIB_REASSEMBLY_ROOM	(SKB_WITH_OVERHEAD(SZ_8K) - NET_SKB_PAD - NET_IP_ALIGN - IPOIB_HLEN)

/* Returns an skb for a link header and @room bytes more. */
static struct sk_buff *ipoib_rx_alloc_linear(struct ipoib_rxring *rxring, unsigned int room)
{
	struct sk_buff *skb = napi_alloc_skb(&rxring->attr.cq->napi, IPOIB_HLEN + room);

	if (unlikely(!skb))
		return NULL;
	/* The core merges only skbs that agree in this. */
	skb_mark_for_recycle(skb);
	/* Unlike Ethernet's, our link header leaves the IP header aligned. */
	skb_reserve(skb, -NET_IP_ALIGN);
	return skb;
}

/* The same, from the CPU's pool, for a @room of IPOIB_COPYBREAK at most. */
static __always_inline struct sk_buff *ipoib_rx_alloc_skb(struct ipoib_rxring *rxring,
							  unsigned int room)
{
	unsigned int size = SKB_DATA_ALIGN(NET_SKB_PAD + IPOIB_HLEN + room) +
			    SKB_DATA_ALIGN(sizeof(struct skb_shared_info));
	unsigned int offset;
	struct sk_buff *skb;
	struct page *page;

	if (!IPOIB_USE_POOLS)
		return ipoib_rx_alloc_linear(rxring, room);

	page = ipoib_pool_alloc(size, &offset);
	if (unlikely(!page))
		return NULL;
	skb = napi_build_skb(page_address(page) + offset, size);
	if (unlikely(!skb)) {
		ipoib_pool_put(page);
		return NULL;
	}
	skb_mark_for_recycle(skb);
	skb_reserve(skb, NET_SKB_PAD);
	return skb;
}

/* For the first fragment of a UDP datagram, returns the length of the reassembled packet. */
static unsigned int ipoib_rx_reassembled_len(__be16 type, const void *packet)
{
	const struct frag_hdr *frag = packet + sizeof(struct ipv6hdr);
	const struct ipv6hdr *ip6 = packet;
	const struct iphdr *ip = packet;
	const struct udphdr *udp;

	if (type == htons(ETH_P_IP) && ip->protocol == IPPROTO_UDP &&
	    (ip->frag_off & htons(IP_OFFSET | IP_MF)) == htons(IP_MF))
		udp = packet + ip->ihl * 4;
	else if (type == htons(ETH_P_IPV6) && ip6->nexthdr == NEXTHDR_FRAGMENT &&
		 frag->nexthdr == IPPROTO_UDP && !(frag->frag_off & htons(IP6_OFFSET)))
		udp = (const void *)(frag + 1);
	else
		return 0;
	return (const void *)udp - packet + ntohs(udp->len);
}

/* Returns the room for a copy of a packet that is not TCP, or 0 if it should keep its page. */
static unsigned int ipoib_rx_copy_room(const struct ipoib_rxring *rxring, __be16 type,
				       const void *packet, unsigned int len)
{
	unsigned int total;

	/* On this port, no datagram fills even half of its page. */
	if (rxring->attr.datagram && rxring->iface->port->max_ud_mtu < PAGE_SIZE / 2)
		return len;

	/* Reassembly copies the next fragments into the tailroom, and frees their pages. */
	total = ipoib_rx_reassembled_len(type, packet);
	if (total <= len || min(total, 2 * len) > IPOIB_REASSEMBLY_ROOM)
		return 0;
	return min_t(unsigned int, total, IPOIB_REASSEMBLY_ROOM);
}

/*
 * Returns how much of a large packet goes in the skb's head, which is all that a tc program
 * can read directly. GRO merges best if the head has no payload.
 */
static unsigned int ipoib_rx_headlen(const void *packet, u8 protocol, u8 transport)
{
	const struct tcphdr *tcp = packet + transport;

	if (protocol == IPPROTO_TCP)
		return transport + max_t(unsigned int, __tcp_hdrlen(tcp), sizeof(*tcp));
	if (protocol == IPPROTO_UDP)
		return transport + sizeof(struct udphdr);
	return IPOIB_COPYBREAK;
}

/* Writes the link header to a new @skb, and copies the first @len bytes of @packet. */
static __always_inline void ipoib_rx_fill_head(struct sk_buff *skb, struct ipoib_iface *iface,
					       __be16 type, const void *packet, unsigned int len)
{
	/* GRO compares the whole link header, reserved bits included. */
	*(struct ipoib_header *)skb->data = (struct ipoib_header) { .encap.type = type };
	skb->dev = iface->netdev;
	skb->protocol = type;
	skb_reset_mac_header(skb);
	skb_reserve(skb, IPOIB_HLEN);
	__skb_put_data(skb, packet, len);
}

static __always_inline struct sk_buff *
ipoib_rx_large(struct ipoib_rx_buf *buf, __be16 type, const void *packet, unsigned int len,
	       bool gso)
{
	unsigned int skip = offset_in_page(packet), room = 0;
	struct ipoib_rxring *rxring = buf->rxring;
	u8 protocol, transport = 0;
	struct sk_buff *skb;
	bool compact;

	protocol = ipoib_ip_protocol(type, packet, IPOIB_COPYBREAK, len, &transport);
	compact = protocol != IPPROTO_TCP && !gso;
	if (compact && skip + len <= PAGE_SIZE)
		room = ipoib_rx_copy_room(rxring, type, packet, len);
	if (!room && skip + len <= IPOIB_PAGE_COPYBREAK)
		room = len;
	skb = room ? ipoib_rx_alloc_linear(rxring, room) : NULL;
	if (skb) {
		ipoib_rx_fill_head(skb, rxring->iface, type, packet, len);
		return skb;
	}

	skb = ipoib_rx_alloc_skb(rxring, IPOIB_COPYBREAK);
	if (unlikely(!skb))
		return NULL;
	ipoib_rx_fill_head(skb, rxring->iface, type, packet,
			   ipoib_rx_headlen(packet, protocol, transport));
	if (likely(ipoib_rx_take_pages(buf, skb, skip + skb->len, skip + len, compact)))
		return skb;
	kfree_skb_reason(skb, SKB_DROP_REASON_NOMEM);
	return NULL;
}

/* Makes an skb of @packet, which starts in the first page of @buf, or counts a drop. */
static __always_inline struct sk_buff *
ipoib_rx_build(struct ipoib_rx_buf *buf, __be16 type, const void *packet, unsigned int len,
	       bool gso)
{
	struct ipoib_iface *iface = buf->rxring->iface;
	struct sk_buff *skb;

	skb = len > IPOIB_COPYBREAK ? ipoib_rx_large(buf, type, packet, len, gso) :
				      ipoib_rx_alloc_skb(buf->rxring, len);
	if (unlikely(!skb)) {
		ipoib_rx_drop(iface, nomem);
	} else if (len <= IPOIB_COPYBREAK) {
		ipoib_rx_fill_head(skb, iface, type, packet, len);
		ipoib_count_bh(iface, rx_copybreak, 1);
	}
	return skb;
}

static void ipoib_rx_set_csum(struct ipoib_iface *iface, struct sk_buff *skb,
			      enum ipoib_rx_trust trust)
{
	if (trust == IPOIB_RX_UNCHECKED || !(iface->netdev->features & NETIF_F_RXCSUM))
		return;
	skb->ip_summed = CHECKSUM_UNNECESSARY;
	if (trust == IPOIB_RX_HW_CHECKED)
		ipoib_count_bh(iface, rx_csum_hw, 1);
	else
		ipoib_count_bh(iface, rx_csum_bypass, 1);
}

static struct sk_buff *ipoib_rx_plain(struct ipoib_rx_buf *buf, const struct ipoib_encap *encap,
				      const struct ipoib_rx_info *info)
{
	unsigned int len = info->len - IPOIB_ENCAP_LEN;
	struct ipoib_iface *iface = buf->rxring->iface;
	struct sk_buff *skb;

	if (unlikely(len > info->mtu)) {
		ipoib_rx_drop(iface, oversize);
		return NULL;
	}
	if (unlikely(!ipoib_type_is_known(encap->type))) {
		ipoib_rx_drop(iface, type);
		return NULL;
	}
	skb = ipoib_rx_build(buf, encap->type, encap + 1, len, false);
	if (likely(skb))
		ipoib_rx_set_csum(iface, skb,
				  ipoib_csum_trust(READ_ONCE(iface->config.csum_mode),
						   info->csum_ok, encap->type, encap + 1, len));
	return skb;
}

static bool ipoib_rx_bundle_csum_ok(struct ipoib_iface *iface, const struct ipoib_bundle *bundle,
				    const struct sk_buff *skb)
{
	if (bundle->flags & IPOIB_BUNDLE_DEFERRED)
		ipoib_count_bh(iface, rx_csum_deferred, 1);
	else if (READ_ONCE(iface->config.csum_mode) == IPOIB_CSUM_BYPASS)
		ipoib_count_bh(iface, rx_csum_bypass, 1);
	else
		return ipoib_bundle_intact(bundle, skb);
	return true;
}

/*
 * For BIG TCP, GRO has to join bundles, but it passes over a dodgy packet. We vouch for a TCP
 * bundle that looks like GRO's own work. skb_segment() cannot cut a joined packet that has
 * payload in a linear part, and tiny segments would overflow their count.
 */
static void ipoib_rx_allow_merge(struct sk_buff *skb, const struct ipoib_layout *layout)
{
	unsigned int *type = &skb_shinfo(skb)->gso_type;

	if (skb_headlen(skb) != layout->headers || skb_shinfo(skb)->gso_size < TCP_MIN_MSS)
		return;
	if (*type & SKB_GSO_TCPV4 ? READ_ONCE(skb->dev->gro_ipv4_max_size) > GRO_LEGACY_MAX_SIZE :
	    *type & SKB_GSO_TCPV6 && READ_ONCE(skb->dev->gro_max_size) > GRO_LEGACY_MAX_SIZE)
		*type &= ~SKB_GSO_DODGY;
}

static noinline struct sk_buff *
ipoib_rx_bundle(struct ipoib_rx_buf *buf, const struct ipoib_bundle *frame,
		const struct ipoib_rx_info *info, struct ipoib_layout *layout)
{
	struct ipoib_iface *iface = buf->rxring->iface;
	struct ipoib_bundle bundle;
	struct sk_buff *skb;

	if (unlikely(!ipoib_bundle_parse(frame, min_t(unsigned int, info->len, PAGE_SIZE),
					 info->len, info->exts, layout))) {
		ipoib_rx_drop(iface, bundle);
		return NULL;
	}
	bundle = *frame;
	skb = ipoib_rx_build(buf, bundle.type, frame + 1, info->len - sizeof(bundle),
			     layout->segments > 1);
	if (unlikely(!skb))
		return NULL;

	if (unlikely(!ipoib_rx_bundle_csum_ok(iface, &bundle, skb))) {
		if (bundle.hints & IPOIB_BUNDLE_LENT)
			ipoib_rx_drop(iface, rewritten);
		else
			ipoib_rx_drop(iface, csum);
		kfree_skb_reason(skb, SKB_DROP_REASON_SKB_CSUM);
		return NULL;
	}
	if (unlikely(!ipoib_bundle_restore(&bundle, layout, skb))) {
		ipoib_rx_drop(iface, nomem);
		kfree_skb_reason(skb, SKB_DROP_REASON_NOMEM);
		return NULL;
	}
	if (layout->segments > 1) {
		ipoib_count_bh(iface, rx_bundles, 1);
		ipoib_rx_allow_merge(skb, layout);
	}
	return skb;
}

void ipoib_rx_read_grh(const struct ib_wc *wc, struct ib_grh *grh)
{
	struct ipoib_rx_buf *buf = ipoib_rx_buf_of(wc);
	struct ib_device *ibdev = ipoib_rxring_ibdev(buf->rxring);

	ib_dma_sync_single_for_cpu(ibdev, buf->sge[0].addr, IB_GRH_BYTES, DMA_FROM_DEVICE);
	*grh = *buf->grh;
	ib_dma_sync_single_for_device(ibdev, buf->sge[0].addr, IB_GRH_BYTES, DMA_FROM_DEVICE);
}

/* Copies the start of a frame that has not been delivered. */
void ipoib_rx_peek(const struct ib_wc *wc, void *to, unsigned int len)
{
	struct ipoib_rx_buf *buf = ipoib_rx_buf_of(wc);
	struct ib_device *ibdev = ipoib_rxring_ibdev(buf->rxring);
	u64 dma = ipoib_rx_page_sge(buf)->addr;

	ib_dma_sync_single_for_cpu(ibdev, dma, len, DMA_FROM_DEVICE);
	memcpy(to, page_address(buf->page[0]), len);
	ib_dma_sync_single_for_device(ibdev, dma, len, DMA_FROM_DEVICE);
}

/* A queue that steers nothing leaves its packets to the settings of queue 0. */
static void ipoib_rx_record_queue(struct sk_buff *skb, unsigned int queue)
{
	if (queue && queue < READ_ONCE(skb->dev->real_num_rx_queues) &&
	    netdev_rx_queue_steers(__netif_get_rx_queue(skb->dev, queue)))
		skb_record_rx_queue(skb, queue);
}

/*
 * Passes the frame of @wc to the stack, or drops and counts it. Either way its buffer is
 * then fit for ipoib_rxring_recycle(). Returns what was delivered.
 */
struct ipoib_rx_count ipoib_rx_deliver(const struct ib_wc *wc, const struct ipoib_rx_info *info)
{
	struct ipoib_rx_buf *buf = ipoib_rx_buf_of(wc);
	unsigned int first = min_t(unsigned int, info->len, PAGE_SIZE);
	struct ipoib_cq *cq = buf->rxring->attr.cq;
	struct ipoib_layout layout = { .segments = 1 };
	struct ipoib_iface *iface = buf->rxring->iface;
	struct ib_device *ibdev = iface->port->ibdev;
	u64 dma = ipoib_rx_page_sge(buf)->addr;
	struct page *page = buf->page[0];
	struct ipoib_encap *encap = page_address(page);
	struct ipoib_rx_count count = {};
	struct sk_buff *skb;

	if (unlikely(info->len <= IPOIB_ENCAP_LEN)) {
		ipoib_rx_drop(iface, short);
		return count;
	}

	ib_dma_sync_single_for_cpu(ibdev, dma, first, DMA_FROM_DEVICE);
	if (info->exts && encap->type == htons(IPOIB_TYPE_BUNDLE))
		skb = ipoib_rx_bundle(buf, (struct ipoib_bundle *)encap, info, &layout);
	else
		skb = ipoib_rx_plain(buf, encap, info);
	if (buf->page[0] == page)
		ib_dma_sync_single_for_device(ibdev, dma, first, DMA_FROM_DEVICE);
	if (unlikely(!skb))
		return count;

	skb->pkt_type = info->pkt_type;
	ipoib_rx_record_queue(skb, cq->queue);
	count.packets = layout.segments;
	count.bytes = skb->len + (layout.segments - 1) * layout.headers;
	ipoib_count_queue(iface, cq->queue, rx, count.packets, count.bytes);
	napi_gro_receive(&cq->napi, skb);
	return count;
}
