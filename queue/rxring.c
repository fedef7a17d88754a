// SPDX-License-Identifier: GPL-2.0
/*
 * Receive buffers.
 *
 * A buffer is a list of pieces from page pools: one page, and then pieces that
 * each double its size, or single pages if memory is fragmented. A packet takes
 * just the pieces it reached, and only once their replacements are in hand, so a
 * lack of memory never empties a queue.
 *
 * A connected-mode queue doubles whenever one burst uses half of it. No verb
 * takes a posted buffer back, so it shrinks by not reposting.
 */
#include <net/page_pool/helpers.h>
#include <rdma/ib_pack.h>

#include "iface.h"

#define IPOIB_MAX_RX_PAGES	DIV_ROUND_UP(IPOIB_CM_RECEIVE_MTU, PAGE_SIZE)
#define IPOIB_POOL_PAGES	(SZ_4M / PAGE_SIZE)
#define IPOIB_POOL_LARGE_PAGES	64
#define IPOIB_RXRING_STEP		32
#define IPOIB_RXRING_REVIEW		(5 * HZ)

static struct ib_device *ipoib_rxring_ibdev(const struct ipoib_rxring *rxring)
{
	return rxring->iface->port->ibdev;
}

static u64 ipoib_rx_page_dma(struct page *page, bool virtual)
{
	return virtual ? (uintptr_t)page_address(page) : page_pool_get_dma_addr(page);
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
static void ipoib_rx_buf_free(struct ipoib_rx_buf *buf)
{
	struct ipoib_rxring *rxring = buf->rxring;
	unsigned int i;

	for (i = 0; i < rxring->pages && buf->page[i]; i++)
		page_pool_put_full_page(rxring->pool[compound_order(buf->page[i])], buf->page[i],
					false);
	if (buf->grh)
		ib_dma_unmap_single(ipoib_rxring_ibdev(rxring), buf->sge[0].addr, IB_GRH_BYTES,
				    DMA_FROM_DEVICE);
	kfree(buf->grh);
	kfree(buf);
}

/* Always atomic: allowed to sleep, a page pool may do so with BHs off while it maps a page. */
static int ipoib_rx_add_frags(struct ipoib_rx_buf *buf)
{
	struct ipoib_rxring *rxring = buf->rxring;
	bool virtual = ib_uses_virt_dma(ipoib_rxring_ibdev(rxring));
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	unsigned int pages, order, i;
	struct page *page;

	for (i = 0, pages = 0; pages < rxring->pages; i++, pages += compound_nr(page)) {
		order = ilog2(clamp(pages, 1U, rxring->pages - pages));
		page = order ? page_pool_dev_alloc_pages(rxring->pool[order]) : NULL;
		page = page ?: page_pool_dev_alloc_pages(rxring->pool[0]);
		if (!page)
			return -ENOMEM;
		buf->page[i] = page;
		sge[i].addr = ipoib_rx_page_dma(page, virtual);
		sge[i].length = page_size(page);
	}
	buf->wr.num_sge = rxring->datagram + i;
	return 0;
}

static struct ipoib_rx_buf *ipoib_rx_buf_alloc(struct ipoib_rxring *rxring, gfp_t gfp)
{
	unsigned int entries = rxring->pages + rxring->datagram, i;
	struct ipoib_rx_buf *buf;

	buf = kzalloc(struct_size(buf, sge, entries) + rxring->pages * sizeof(*buf->page), gfp);
	if (!buf)
		return NULL;
	buf->rxring = rxring;
	buf->page = (struct page **)&buf->sge[entries];
	buf->cqe.done = rxring->done;
	buf->wr.wr_cqe = &buf->cqe;
	buf->wr.sg_list = buf->sge;
	for (i = 0; i < entries; i++)
		buf->sge[i].lkey = rxring->iface->port->pd->local_dma_lkey;

	if ((rxring->datagram && ipoib_rx_add_grh(buf, gfp)) || ipoib_rx_add_frags(buf)) {
		ipoib_rx_buf_free(buf);
		return NULL;
	}
	return buf;
}

static void ipoib_rxring_account(struct ipoib_rxring *rxring, int change)
{
	WRITE_ONCE(rxring->count, rxring->count + change);
	if (!rxring->datagram)
		atomic_add(change, &rxring->iface->rx_budget.used);
}

static void ipoib_rxring_chain(struct ipoib_rxring *rxring, struct ipoib_rx_buf *buf)
{
	buf->wr.next = rxring->unposted;
	rxring->unposted = &buf->wr;
}

static bool ipoib_rxring_add(struct ipoib_rxring *rxring, gfp_t gfp)
{
	struct ipoib_rx_buf *buf = ipoib_rx_buf_alloc(rxring, gfp | __GFP_NOWARN);

	if (!buf)
		return false;
	list_add(&buf->node, &rxring->bufs);
	ipoib_rxring_account(rxring, 1);
	ipoib_rxring_chain(rxring, buf);
	return true;
}

static void ipoib_rxring_remove(struct ipoib_rxring *rxring, struct ipoib_rx_buf *buf)
{
	list_del(&buf->node);
	ipoib_rxring_account(rxring, -1);
	ipoib_rx_buf_free(buf);
}

/* How many buffers the interface has left; below 0 if it has too many. */
static int ipoib_rxring_budget_left(const struct ipoib_rxring *rxring)
{
	const struct ipoib_rx_budget *budget = &rxring->iface->rx_budget;

	return READ_ONCE(budget->limit) - atomic_read(&budget->used);
}

static bool ipoib_rxring_may_grow(const struct ipoib_rxring *rxring)
{
	return rxring->count < READ_ONCE(rxring->floor) ||
	       (rxring->count < rxring->target && ipoib_rxring_budget_left(rxring) > 0);
}

static bool ipoib_rxring_must_shrink(const struct ipoib_rxring *rxring)
{
	return rxring->count > READ_ONCE(rxring->floor) &&
	       (rxring->count > rxring->target || ipoib_rxring_budget_left(rxring) < 0);
}

/* What the adapter refuses stays in the chain for the next time. */
static int ipoib_rxring_post(struct ipoib_rxring *rxring)
{
	const struct ib_recv_wr *refused = rxring->unposted;
	int err;

	if (!rxring->unposted)
		return 0;
	err = rxring->srq ? ib_post_srq_recv(rxring->srq, rxring->unposted, &refused) :
			 ib_post_recv(rxring->qp, rxring->unposted, &refused);
	rxring->unposted = unlikely(err) ? (struct ib_recv_wr *)refused : NULL;
	return err;
}

static struct page_pool *ipoib_rx_pool_create(struct ib_device *ibdev, unsigned int order)
{
	struct page_pool_params params = {
		.order		= order,
		.pool_size	= order ? IPOIB_POOL_LARGE_PAGES : IPOIB_POOL_PAGES,
		.nid		= NUMA_NO_NODE,
		.dev		= ibdev->dma_device,
		.dma_dir	= DMA_FROM_DEVICE,
		.max_len	= PAGE_SIZE << order,
	};

	if (!ib_uses_virt_dma(ibdev))
		params.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV;
	return page_pool_create(&params);
}

static void ipoib_rxring_destroy_pools(struct ipoib_rxring *rxring)
{
	unsigned int order;

	for (order = 0; order < IPOIB_RX_ORDERS; order++) {
		page_pool_destroy(rxring->pool[order]);
		rxring->pool[order] = NULL;
	}
}

static int ipoib_rxring_create_pools(struct ipoib_rxring *rxring)
{
	struct page_pool *pool;
	unsigned int order;

	BUILD_BUG_ON(IPOIB_MAX_RX_PAGES > 1 << IPOIB_RX_ORDERS);

	/* No piece but the first is more than half of its buffer. */
	for (order = 0; !order || 2 << order <= rxring->pages; order++) {
		pool = ipoib_rx_pool_create(ipoib_rxring_ibdev(rxring), order);
		if (IS_ERR(pool)) {
			ipoib_rxring_destroy_pools(rxring);
			return PTR_ERR(pool);
		}
		rxring->pool[order] = pool;
	}
	INIT_LIST_HEAD(&rxring->bufs);
	return 0;
}

/*
 * Posts the first buffers to a queue on which nothing can complete yet, unless
 * an earlier call has. After a failure, call again or use ipoib_rxring_release().
 */
int ipoib_rxring_fill(struct ipoib_rxring *rxring)
{
	int err;

	if (rxring->filled)
		return 0;
	err = rxring->pool[0] ? 0 : ipoib_rxring_create_pools(rxring);
	if (err)
		return err;
	rxring->target = 0;
	rxring->reviewed = jiffies;
	rxring->busy = jiffies;
	while (ipoib_rxring_may_grow(rxring))
		if (!ipoib_rxring_add(rxring, GFP_KERNEL))
			return -ENOMEM;
	err = ipoib_rxring_post(rxring);
	/* Hands the queue to NAPI; pairs with ipoib_rxring_top_up(). */
	smp_store_release(&rxring->filled, !err);
	return err;
}

/* The queue must be reset or gone, and NAPI done with its completions. */
void ipoib_rxring_release(struct ipoib_rxring *rxring)
{
	struct ipoib_rx_buf *buf, *next;

	if (!rxring->pool[0])
		return;
	list_for_each_entry_safe(buf, next, &rxring->bufs, node)
		ipoib_rxring_remove(rxring, buf);
	ipoib_rxring_destroy_pools(rxring);
	rxring->unposted = NULL;
	rxring->filled = false;
}

/* Has it grown, and then gone without a burst for @idle jiffies? */
bool ipoib_rxring_is_oversized(const struct ipoib_rxring *rxring, unsigned long idle)
{
	return READ_ONCE(rxring->count) > READ_ONCE(rxring->floor) &&
	       time_after_eq(jiffies, READ_ONCE(rxring->busy) + idle);
}

/* The next completion brings another try, unless no buffer is left to complete. */
static noinline void ipoib_rxring_refused(struct ipoib_rxring *rxring)
{
	unsigned int posted = rxring->count;
	struct ib_recv_wr *wr;

	ipoib_count(rxring->iface, rx_post_errors);
	for (wr = rxring->unposted; wr; wr = wr->next)
		posted--;
	if (!posted && rxring->empty)
		rxring->empty(rxring);
}

/* From NAPI. Grows by a bounded step; later batches do the rest. */
static void ipoib_rxring_refill(struct ipoib_rxring *rxring)
{
	unsigned int step = IPOIB_RXRING_STEP;

	while (unlikely(ipoib_rxring_may_grow(rxring)) && step-- && ipoib_rxring_add(rxring, GFP_ATOMIC))
		continue;
	if (unlikely(ipoib_rxring_post(rxring)))
		ipoib_rxring_refused(rxring);
}

/* From NAPI: follows a raised floor without waiting for a packet. */
void ipoib_rxring_top_up(struct ipoib_rxring *rxring)
{
	unsigned int before;

	/* Pairs with ipoib_rxring_fill(). */
	if (!smp_load_acquire(&rxring->filled) || likely(rxring->count >= READ_ONCE(rxring->floor)))
		return;
	before = rxring->count;
	ipoib_rxring_refill(rxring);
	if (rxring->count > before)
		napi_schedule(&rxring->cq->napi);
}

/* Ends a batch of completions: its buffers go back in one chain. */
void ipoib_rxring_repost(struct ipoib_cq *cq)
{
	if (cq->refill)
		ipoib_rxring_refill(cq->refill);
	cq->refill = NULL;
}

/* Every few seconds, keeps only twice the largest recent burst. */
static void ipoib_rxring_review(struct ipoib_rxring *rxring)
{
	if (likely(time_before(jiffies, rxring->reviewed + IPOIB_RXRING_REVIEW)))
		return;
	if (time_after(jiffies, rxring->reviewed + 2 * IPOIB_RXRING_REVIEW))
		rxring->peak = 0;
	rxring->target = min(rxring->target, 2 * rxring->peak);
	rxring->peak = 0;
	rxring->reviewed = jiffies;
}

/* A lap of the channel lasts until its CQ is empty, so it measures a burst. */
static void ipoib_rxring_adapt(struct ipoib_rxring *rxring)
{
	unsigned int floor = READ_ONCE(rxring->floor);

	if (rxring->round != rxring->cq->rounds) {
		rxring->round = rxring->cq->rounds;
		rxring->burst = 0;
		ipoib_rxring_review(rxring);
	}
	rxring->peak = max(rxring->peak, ++rxring->burst);
	if (rxring->burst <= floor / 2)
		return;
	WRITE_ONCE(rxring->busy, jiffies);
	if (rxring->burst > rxring->target / 2)
		rxring->target = min(2 * max(rxring->target, floor), rxring->ceiling);
}

/* From NAPI. The buffer goes back to its queue when the batch ends, or is freed. */
void ipoib_rx_recycle(struct ipoib_rx_buf *buf)
{
	struct ipoib_rxring *rxring = buf->rxring;

	if (rxring->cq->refill != rxring) {
		ipoib_rxring_repost(rxring->cq);
		rxring->cq->refill = rxring;
	}
	if (!rxring->datagram)
		ipoib_rxring_adapt(rxring);
	if (unlikely(ipoib_rxring_must_shrink(rxring)))
		ipoib_rxring_remove(rxring, buf);
	else
		ipoib_rxring_chain(rxring, buf);
}

void ipoib_rx_read_grh(struct ipoib_rx_buf *buf, struct ib_grh *grh)
{
	struct ib_device *ibdev = ipoib_rxring_ibdev(buf->rxring);

	ib_dma_sync_single_for_cpu(ibdev, buf->sge[0].addr, IB_GRH_BYTES, DMA_FROM_DEVICE);
	*grh = *buf->grh;
	ib_dma_sync_single_for_device(ibdev, buf->sge[0].addr, IB_GRH_BYTES, DMA_FROM_DEVICE);
}

/* A large piece that cannot be replaced stays, and @skb gets a copy in single pages. */
static noinline bool ipoib_rx_copy_frag(struct ipoib_rx_buf *buf, struct sk_buff *skb,
					unsigned int frag, unsigned int size)
{
	struct ib_device *ibdev = ipoib_rxring_ibdev(buf->rxring);
	u64 dma = ipoib_rx_page_sge(buf)[frag].addr;
	unsigned int done, part;
	struct page *page;

	ib_dma_sync_single_for_cpu(ibdev, dma, size, DMA_FROM_DEVICE);
	for (done = 0; done < size; done += part) {
		page = alloc_page(GFP_ATOMIC | __GFP_NOWARN);
		if (!page)
			break;
		part = min_t(unsigned int, size - done, PAGE_SIZE);
		memcpy(page_address(page), page_address(buf->page[frag]) + done, part);
		skb_fill_page_desc(skb, skb_shinfo(skb)->nr_frags, page, 0, part);
		skb->truesize += PAGE_SIZE;
	}
	ib_dma_sync_single_for_device(ibdev, dma, size, DMA_FROM_DEVICE);
	ipoib_count(buf->rxring->iface, rx_copied);
	return done == size;
}

/*
 * Moves the pieces that hold @len bytes into an empty @skb, less the first @skip
 * bytes. The caller has synced the first page, and frees @skb after a failure.
 */
bool ipoib_rx_take_pages(struct ipoib_rx_buf *buf, struct sk_buff *skb, unsigned int skip,
			 unsigned int len)
{
	struct ib_device *ibdev = ipoib_rxring_ibdev(buf->rxring);
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	unsigned int size, order, i;
	struct page *fresh;

	BUILD_BUG_ON(IPOIB_MAX_RX_PAGES > MAX_SKB_FRAGS);

	skb->len = len - skip;
	skb->data_len = len - skip;
	for (i = 0; len; i++, len -= size, skip = 0) {
		size = min(len, sge[i].length);
		order = __ffs(sge[i].length) - PAGE_SHIFT;
		fresh = page_pool_dev_alloc_pages(buf->rxring->pool[order]);
		if (unlikely(!fresh)) {
			if (!order || !ipoib_rx_copy_frag(buf, skb, i, size))
				return false;
			continue;
		}
		if (i)
			ib_dma_sync_single_for_cpu(ibdev, sge[i].addr, size, DMA_FROM_DEVICE);
		skb_fill_page_desc(skb, skb_shinfo(skb)->nr_frags, buf->page[i], skip, size - skip);
		skb->truesize += sge[i].length;
		buf->page[i] = fresh;
		sge[i].addr = ipoib_rx_page_dma(fresh, ib_uses_virt_dma(ibdev));
	}
	return true;
}
