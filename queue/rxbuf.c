// SPDX-License-Identifier: GPL-2.0
/*
 * Receive buffers.
 *
 * A buffer is a list of fragments from page pools: one page, and then fragments that each
 * double the buffer's size, or single pages if memory is fragmented. A packet takes only
 * the fragments that it reached, and only once their replacements are allocated, so a lack
 * of memory never empties a ring.
 */
#include <net/page_pool/helpers.h>
#include <rdma/ib_pack.h>

#include "rxbuf.h"
#include "stats.h"

/* Always allocates atomically. A page pool that may sleep can do so with BHs off as it maps. */
static __always_inline struct page *ipoib_rx_alloc_page(struct ipoib_rxring *rxring,
							unsigned int order, u64 *dma)
{
	struct page *page = page_pool_dev_alloc_pages(rxring->pool[order]);
	struct ib_device *ibdev;

	if (unlikely(!page))
		return NULL;
	if (rxring->pools_map) {
		*dma = page_pool_get_dma_addr(page);
		return page;
	}
	ibdev = ipoib_rxring_ibdev(rxring);
	*dma = ib_dma_map_page(ibdev, page, 0, PAGE_SIZE << order, DMA_FROM_DEVICE);
	if (likely(!ib_dma_mapping_error(ibdev, *dma)))
		return page;
	page_pool_put_full_page(rxring->pool[order], page, false);
	return NULL;
}

static int ipoib_rx_add_grh(struct ipoib_rx_buf *buf, gfp_t gfp)
{
	struct ib_device *ibdev = ipoib_rxring_ibdev(buf->rxring);
	struct ib_grh *grh = kzalloc(IB_GRH_BYTES, gfp);

	if (!grh)
		return -ENOMEM;
	buf->sge[0].length = IB_GRH_BYTES;
	buf->sge[0].addr = ib_dma_map_single(ibdev, grh, IB_GRH_BYTES, DMA_FROM_DEVICE);
	if (ib_dma_mapping_error(ibdev, buf->sge[0].addr)) {
		kfree(grh);
		return -ENOMEM;
	}
	buf->grh = grh;
	return 0;
}

/* Copes with a buffer that was only partly built. */
void ipoib_rx_buf_free(struct ipoib_rx_buf *buf)
{
	struct ib_device *ibdev = ipoib_rxring_ibdev(buf->rxring);
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	struct ipoib_rxring *rxring = buf->rxring;
	unsigned int i;

	for (i = 0; i < rxring->attr.pages && buf->page[i]; i++) {
		if (!rxring->pools_map)
			ib_dma_unmap_page(ibdev, sge[i].addr, sge[i].length, DMA_FROM_DEVICE);
		page_pool_put_full_page(rxring->pool[compound_order(buf->page[i])], buf->page[i],
					false);
	}
	if (buf->grh)
		ib_dma_unmap_single(ibdev, buf->sge[0].addr, IB_GRH_BYTES, DMA_FROM_DEVICE);
	kfree(buf->grh);
	kfree(buf);
}

static int ipoib_rx_add_frags(struct ipoib_rx_buf *buf)
{
	struct ipoib_rxring *rxring = buf->rxring;
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	unsigned int pages, order, i;
	struct page *page;

	for (i = 0, pages = 0; pages < rxring->attr.pages; i++, pages += compound_nr(page)) {
		order = ilog2(clamp(pages, 1U, rxring->attr.pages - pages));
		page = order ? ipoib_rx_alloc_page(rxring, order, &sge[i].addr) : NULL;
		page = page ?: ipoib_rx_alloc_page(rxring, 0, &sge[i].addr);
		if (!page)
			return -ENOMEM;
		buf->page[i] = page;
		sge[i].length = page_size(page);
	}
	buf->wr.num_sge = rxring->attr.datagram + i;
	return 0;
}

struct ipoib_rx_buf *ipoib_rx_buf_alloc(struct ipoib_rxring *rxring, gfp_t gfp)
{
	unsigned int entries = rxring->attr.pages + rxring->attr.datagram, i;
	struct ipoib_rx_buf *buf;

	buf = kzalloc(struct_size(buf, sge, entries) + rxring->attr.pages * sizeof(*buf->page),
		      gfp);
	if (!buf)
		return NULL;
	buf->rxring = rxring;
	buf->page = (struct page **)&buf->sge[entries];
	buf->cqe.done = rxring->attr.done;
	buf->wr.wr_cqe = &buf->cqe;
	buf->wr.sg_list = buf->sge;
	for (i = 0; i < entries; i++)
		buf->sge[i].lkey = rxring->iface->port->pd->local_dma_lkey;

	if ((rxring->attr.datagram && ipoib_rx_add_grh(buf, gfp)) || ipoib_rx_add_frags(buf)) {
		ipoib_rx_buf_free(buf);
		return NULL;
	}
	return buf;
}

/* Copies at most a page to a new fragment of @skb, whose length already includes it. */
static bool ipoib_rx_add_copy(struct sk_buff *skb, const void *data, unsigned int len)
{
	unsigned int size = len > PAGE_SIZE / 2 ? PAGE_SIZE : SKB_DATA_ALIGN(len);
	struct page *page;
	void *copy;

	copy = size < PAGE_SIZE ? napi_alloc_frag(size) :
				  (void *)__get_free_page(GFP_ATOMIC | __GFP_NOWARN);
	if (!copy)
		return false;
	memcpy(copy, data, len);
	page = virt_to_head_page(copy);
	skb_fill_page_desc(skb, skb_shinfo(skb)->nr_frags, page, copy - page_address(page), len);
	skb->truesize += size;
	return true;
}

/* Gives @skb a copy of the first @size bytes of a fragment, which stays in its buffer. */
static noinline bool ipoib_rx_copy_frag(struct ipoib_rx_buf *buf, struct sk_buff *skb,
					unsigned int frag, unsigned int size)
{
	struct ib_device *ibdev = ipoib_rxring_ibdev(buf->rxring);
	u64 dma = ipoib_rx_page_sge(buf)[frag].addr;
	unsigned int done, part;

	ib_dma_sync_single_for_cpu(ibdev, dma, size, DMA_FROM_DEVICE);
	for (done = 0; done < size; done += part) {
		part = min_t(unsigned int, size - done, PAGE_SIZE);
		if (!ipoib_rx_add_copy(skb, page_address(buf->page[frag]) + done, part))
			break;
	}
	ib_dma_sync_single_for_device(ibdev, dma, size, DMA_FROM_DEVICE);
	return done == size;
}

/* Moves a fragment to @skb, unless it cannot be replaced. The first one is already synced. */
static __always_inline bool ipoib_rx_take_frag(struct ipoib_rx_buf *buf, struct sk_buff *skb,
					       unsigned int frag, unsigned int skip,
					       unsigned int size)
{
	struct ib_sge *sge = ipoib_rx_page_sge(buf) + frag;
	unsigned int order = frag ? __ffs(sge->length) - PAGE_SHIFT : 0;
	struct ipoib_rxring *rxring = buf->rxring;
	struct page *fresh;
	u64 dma;

	fresh = ipoib_rx_alloc_page(rxring, order, &dma);
	if (unlikely(!fresh))
		return false;
	if (!rxring->pools_map)
		ib_dma_unmap_page(ipoib_rxring_ibdev(rxring), sge->addr, sge->length,
				  DMA_FROM_DEVICE);
	else if (frag)
		ib_dma_sync_single_for_cpu(ipoib_rxring_ibdev(rxring), sge->addr, size,
					   DMA_FROM_DEVICE);
	skb_fill_page_desc(skb, frag ? skb_shinfo(skb)->nr_frags : 0, buf->page[frag], skip,
			   size - skip);
	skb->truesize += sge->length;
	buf->page[frag] = fresh;
	sge->addr = dma;
	return true;
}

/* Gives @skb the @len bytes that follow the first page. */
static noinline bool ipoib_rx_take_rest(struct ipoib_rx_buf *buf, struct sk_buff *skb,
					unsigned int len, bool compact)
{
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	unsigned int size, i;

	for (i = 1; len; i++, len -= size) {
		size = min(len, sge[i].length);
		if (compact && sge[i].length - size > PAGE_SIZE / 2)
			return ipoib_rx_copy_frag(buf, skb, i, size);
		if (likely(ipoib_rx_take_frag(buf, skb, i, 0, size)))
			continue;
		if (sge[i].length == PAGE_SIZE || !ipoib_rx_copy_frag(buf, skb, i, size))
			return false;
		ipoib_count_bh(buf->rxring->iface, rx_copied, 1);
	}
	return true;
}

/*
 * Moves the fragments that hold @len bytes into a linear @skb, less the first @skip
 * bytes. With @compact, a later fragment that has over half a page to spare is copied.
 * The caller has synced the first page, and frees @skb after a failure.
 */
bool ipoib_rx_take_pages(struct ipoib_rx_buf *buf, struct sk_buff *skb, unsigned int skip,
			 unsigned int len, bool compact)
{
	skb->len += len - skip;
	skb->data_len = len - skip;
	if (unlikely(!ipoib_rx_take_frag(buf, skb, 0, skip, min_t(unsigned int, len, PAGE_SIZE))))
		return false;
	return len <= PAGE_SIZE || ipoib_rx_take_rest(buf, skb, len - PAGE_SIZE, compact);
}
