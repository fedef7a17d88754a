// SPDX-License-Identifier: GPL-2.0
/*
 * Receive buffers, and their way into the stack.
 *
 * A buffer is a list of single pages from a page pool. A small packet is
 * copied. A large one takes with it just the pages it reached, and only once
 * their replacements are in hand: a buffer always goes back to its queue.
 */
#include "compat.h"
#include "iface.h"

/* Also the room for the headers that GRO pulls out of a larger packet. */
#define IPOIB_COPYBREAK		256
#define IPOIB_MAX_RX_PAGES	DIV_ROUND_UP(IPOIB_CM_RECEIVE_MTU, PAGE_SIZE)
#define IPOIB_POOL_PAGES	1024

static struct ib_device *ipoib_rxq_ibdev(const struct ipoib_rxq *rxq)
{
	return rxq->iface->port->ibdev;
}

/* The scatter entries of the pages, past that of the GRH. */
static struct ib_sge *ipoib_rx_page_sge(struct ipoib_rx_buf *buf)
{
	return buf->sge + buf->rxq->datagram;
}

static void ipoib_rx_set_page(struct ipoib_rx_buf *buf, unsigned int i, struct page *page)
{
	buf->page[i] = page;
	ipoib_rx_page_sge(buf)[i].addr = ib_uses_virt_dma(ipoib_rxq_ibdev(buf->rxq)) ?
		(uintptr_t)page_address(page) : page_pool_get_dma_addr(page);
}

static int ipoib_rx_add_grh(struct ipoib_rx_buf *buf)
{
	struct ib_device *ibdev = ipoib_rxq_ibdev(buf->rxq);
	struct ib_grh *grh = kzalloc(IPOIB_GRH_LEN, GFP_KERNEL);

	if (!grh)
		return -ENOMEM;
	buf->sge[0].length = IPOIB_GRH_LEN;
	buf->sge[0].addr = ib_dma_map_single(ibdev, grh, IPOIB_GRH_LEN, DMA_FROM_DEVICE);
	if (ib_dma_mapping_error(ibdev, buf->sge[0].addr)) {
		kfree(grh);
		return -ENOMEM;
	}
	buf->grh = grh;
	return 0;
}

/* Copes with a buffer that was only partly built. */
static void ipoib_rx_buf_free(struct ipoib_rx_buf *buf)
{
	struct ipoib_rxq *rxq = buf->rxq;
	unsigned int i;

	for (i = 0; i < rxq->pages && buf->page[i]; i++)
		page_pool_put_full_page(rxq->pool, buf->page[i], false);
	if (buf->grh)
		ib_dma_unmap_single(ipoib_rxq_ibdev(rxq), buf->sge[0].addr, IPOIB_GRH_LEN,
				    DMA_FROM_DEVICE);
	kfree(buf->grh);
	kfree(buf);
}

static struct ipoib_rx_buf *ipoib_rx_buf_alloc(struct ipoib_rxq *rxq)
{
	unsigned int entries = rxq->pages + rxq->datagram, i;
	struct ipoib_rx_buf *buf;
	struct page *page;

	buf = kzalloc(struct_size(buf, sge, entries) + rxq->pages * sizeof(page), GFP_KERNEL);
	if (!buf)
		return NULL;
	buf->rxq = rxq;
	buf->page = (struct page **)&buf->sge[entries];
	buf->cqe.done = rxq->done;
	buf->wr.wr_cqe = &buf->cqe;
	buf->wr.sg_list = buf->sge;
	buf->wr.num_sge = entries;
	for (i = 0; i < entries; i++) {
		buf->sge[i].lkey = rxq->iface->port->pd->local_dma_lkey;
		buf->sge[i].length = PAGE_SIZE;
	}

	if (rxq->datagram && ipoib_rx_add_grh(buf))
		goto free;
	for (i = 0; i < rxq->pages; i++) {
		page = page_pool_alloc_pages(rxq->pool, GFP_KERNEL | __GFP_NOWARN);
		if (!page)
			goto free;
		ipoib_rx_set_page(buf, i, page);
	}
	return buf;

free:
	ipoib_rx_buf_free(buf);
	return NULL;
}

/* What the adapter refuses stays in the chain for the next time. */
static int ipoib_rxq_post(struct ipoib_rxq *rxq)
{
	const struct ib_recv_wr *refused = rxq->unposted;
	int err;

	err = rxq->srq ? ib_post_srq_recv(rxq->srq, rxq->unposted, &refused) :
			 ib_post_recv(rxq->qp, rxq->unposted, &refused);
	rxq->unposted = unlikely(err) ? (struct ib_recv_wr *)refused : NULL;
	return err;
}

static int ipoib_rxq_create_pool(struct ipoib_rxq *rxq)
{
	struct ib_device *ibdev = ipoib_rxq_ibdev(rxq);
	struct page_pool_params params = {
		.pool_size	= IPOIB_POOL_PAGES,
		.nid		= NUMA_NO_NODE,
		.dev		= ibdev->dma_device,
		.dma_dir	= DMA_FROM_DEVICE,
		.max_len	= PAGE_SIZE,
	};
	struct page_pool *pool;

	if (!ib_uses_virt_dma(ibdev))
		params.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV;
	pool = page_pool_create(&params);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	rxq->pool = pool;
	INIT_LIST_HEAD(&rxq->bufs);
	return 0;
}

/*
 * Posts @count buffers to a queue on which nothing can complete yet, unless an
 * earlier call has. After a failure, call again or use ipoib_rxq_release().
 */
int ipoib_rxq_fill(struct ipoib_rxq *rxq, unsigned int count)
{
	struct ipoib_rx_buf *buf;
	int err;

	if (rxq->filled)
		return 0;
	err = rxq->pool ? 0 : ipoib_rxq_create_pool(rxq);
	if (err)
		return err;
	for (; rxq->count < count; rxq->count++) {
		buf = ipoib_rx_buf_alloc(rxq);
		if (!buf)
			return -ENOMEM;
		list_add(&buf->node, &rxq->bufs);
		buf->wr.next = rxq->unposted;
		rxq->unposted = &buf->wr;
	}
	err = ipoib_rxq_post(rxq);
	rxq->filled = !err;
	return err;
}

/* The queue must be reset or gone, and NAPI done with its completions. */
void ipoib_rxq_release(struct ipoib_rxq *rxq)
{
	struct ipoib_rx_buf *buf, *next;

	if (!rxq->pool)
		return;
	list_for_each_entry_safe(buf, next, &rxq->bufs, node)
		ipoib_rx_buf_free(buf);
	page_pool_destroy(rxq->pool);
	rxq->pool = NULL;
	rxq->unposted = NULL;
	rxq->count = 0;
	rxq->filled = false;
}

/* Ends a batch of completions: its buffers go back in one chain. */
void ipoib_rx_repost(struct ipoib_channel *channel)
{
	if (channel->refill)
		ipoib_rxq_post(channel->refill);
	channel->refill = NULL;
}

void ipoib_rx_recycle(struct ipoib_rx_buf *buf)
{
	struct ipoib_rxq *rxq = buf->rxq;

	if (rxq->channel->refill != rxq) {
		ipoib_rx_repost(rxq->channel);
		rxq->channel->refill = rxq;
	}
	buf->wr.next = rxq->unposted;
	rxq->unposted = &buf->wr;
}

void ipoib_rx_read_grh(struct ipoib_rx_buf *buf, struct ib_grh *grh)
{
	struct ib_device *ibdev = ipoib_rxq_ibdev(buf->rxq);

	ib_dma_sync_single_for_cpu(ibdev, buf->sge[0].addr, IPOIB_GRH_LEN, DMA_FROM_DEVICE);
	*grh = *buf->grh;
	ib_dma_sync_single_for_device(ibdev, buf->sge[0].addr, IPOIB_GRH_LEN, DMA_FROM_DEVICE);
}

/* Moves the pages that hold @len bytes into @skb, less the IPoIB header. */
static bool ipoib_rx_take_pages(struct ipoib_rx_buf *buf, struct sk_buff *skb, unsigned int len)
{
	unsigned int count = DIV_ROUND_UP(len, PAGE_SIZE), skip = IPOIB_ENCAP_LEN, size, i;
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	struct ipoib_rxq *rxq = buf->rxq;
	struct page *fresh;

	BUILD_BUG_ON(IPOIB_MAX_RX_PAGES > MAX_SKB_FRAGS);

	for (i = 0; i < count; i++, len -= size, skip = 0) {
		fresh = page_pool_dev_alloc_pages(rxq->pool);
		if (unlikely(!fresh))
			return false;
		size = min_t(unsigned int, len, PAGE_SIZE);
		if (i)
			ib_dma_sync_single_for_cpu(ipoib_rxq_ibdev(rxq), sge[i].addr, size,
						   DMA_FROM_DEVICE);
		skb_add_rx_frag(skb, i, buf->page[i], skip, size - skip, PAGE_SIZE);
		ipoib_rx_set_page(buf, i, fresh);
	}
	return true;
}

static struct sk_buff *ipoib_rx_build(struct ipoib_rx_buf *buf, const struct ipoib_encap *encap,
				      unsigned int len)
{
	struct ipoib_rxq *rxq = buf->rxq;
	struct ipoib_header *header;
	struct sk_buff *skb;

	skb = napi_alloc_skb(&rxq->channel->napi, IPOIB_HLEN + IPOIB_COPYBREAK);
	if (unlikely(!skb))
		return NULL;
	/* Also on a copy, or GRO would not merge it with its larger neighbours. */
	skb_mark_for_recycle(skb);
	/* The stack expects the IP header aligned, and ours is 24 bytes, not 14. */
	skb_reserve(skb, -NET_IP_ALIGN);

	/* GRO compares the whole link header, reserved bits included. */
	header = (struct ipoib_header *)skb->data;
	*header = (struct ipoib_header) { .encap.type = encap->type };
	skb->protocol = encap->type;
	skb_reset_mac_header(skb);
	skb_reserve(skb, IPOIB_HLEN);

	if (len - IPOIB_ENCAP_LEN <= IPOIB_COPYBREAK) {
		__skb_put_data(skb, encap + 1, len - IPOIB_ENCAP_LEN);
		ipoib_count(rxq->iface, rx_copybreak);
	} else if (unlikely(!ipoib_rx_take_pages(buf, skb, len))) {
		kfree_skb(skb);
		return NULL;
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
		ipoib_count(iface, rx_csum_hw);
	else
		ipoib_count(iface, rx_csum_bypass);
}

/* Reads the first page, which the caller has synced for the CPU. */
static struct sk_buff *ipoib_rx_parse(struct ipoib_rx_buf *buf, unsigned int len, bool csum_ok)
{
	const struct ipoib_encap *encap = page_address(buf->page[0]);
	struct ipoib_iface *iface = buf->rxq->iface;
	struct sk_buff *skb;

	if (unlikely(!ipoib_type_is_known(encap->type))) {
		ipoib_rx_drop(iface, type);
		return NULL;
	}
	skb = ipoib_rx_build(buf, encap, len);
	if (unlikely(!skb)) {
		ipoib_rx_drop(iface, nomem);
		return NULL;
	}
	ipoib_rx_set_csum(iface, skb,
			  ipoib_csum_trust(READ_ONCE(iface->csum_mode), csum_ok, encap->type,
					   encap + 1, len - IPOIB_ENCAP_LEN));
	return skb;
}

/**
 * ipoib_rx_deliver - pass a received frame to the stack, or drop and count it
 * @buf: holds the frame; fit for ipoib_rx_recycle() afterwards
 * @len: of the frame, from its IPoIB header on
 * @mtu: the most IP bytes that the sender was entitled to send
 * @pkt_type: PACKET_*
 * @csum_ok: the adapter vouches for the checksum
 *
 * Return: true if the stack got it.
 */
bool ipoib_rx_deliver(struct ipoib_rx_buf *buf, unsigned int len, unsigned int mtu,
		      u8 pkt_type, bool csum_ok)
{
	unsigned int first = min_t(unsigned int, len, PAGE_SIZE);
	struct ib_device *ibdev = ipoib_rxq_ibdev(buf->rxq);
	struct ipoib_iface *iface = buf->rxq->iface;
	u64 dma = ipoib_rx_page_sge(buf)->addr;
	struct page *page = buf->page[0];
	struct sk_buff *skb;

	if (unlikely(len <= IPOIB_ENCAP_LEN)) {
		ipoib_rx_drop(iface, short);
		return false;
	}
	if (unlikely(len - IPOIB_ENCAP_LEN > mtu)) {
		ipoib_rx_drop(iface, oversize);
		return false;
	}

	ib_dma_sync_single_for_cpu(ibdev, dma, first, DMA_FROM_DEVICE);
	skb = ipoib_rx_parse(buf, len, csum_ok);
	if (buf->page[0] == page)
		ib_dma_sync_single_for_device(ibdev, dma, first, DMA_FROM_DEVICE);
	if (unlikely(!skb))
		return false;

	skb->pkt_type = pkt_type;
	ipoib_count(iface, rx_packets);
	ipoib_count_add(iface, rx_bytes, skb->len);
	napi_gro_receive(&buf->rxq->channel->napi, skb);
	return true;
}
