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
#include "compat.h"
#include "iface.h"

#define IPOIB_MAX_RX_PAGES	DIV_ROUND_UP(IPOIB_CM_RECEIVE_MTU, PAGE_SIZE)
#define IPOIB_POOL_PAGES	(SZ_4M / PAGE_SIZE)
#define IPOIB_POOL_LARGE_PAGES	64
#define IPOIB_RXQ_STEP		32
#define IPOIB_RXQ_CALM		(5 * HZ)

static struct ib_device *ipoib_rxq_ibdev(const struct ipoib_rxq *rxq)
{
	return rxq->iface->port->ibdev;
}

static u64 ipoib_rx_page_dma(struct page *page, bool virtual)
{
	return virtual ? (uintptr_t)page_address(page) : page_pool_get_dma_addr(page);
}

static int ipoib_rx_add_grh(struct ipoib_rx_buf *buf, gfp_t gfp)
{
	struct ib_device *ibdev = ipoib_rxq_ibdev(buf->rxq);
	struct ib_grh *grh = kzalloc(IPOIB_GRH_LEN, gfp);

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
		page_pool_put_full_page(rxq->pool[compound_order(buf->page[i])], buf->page[i],
					false);
	if (buf->grh)
		ib_dma_unmap_single(ipoib_rxq_ibdev(rxq), buf->sge[0].addr, IPOIB_GRH_LEN,
				    DMA_FROM_DEVICE);
	kfree(buf->grh);
	kfree(buf);
}

/* Always atomic: allowed to sleep, a page pool may do so with BHs off while it maps a page. */
static int ipoib_rx_add_pieces(struct ipoib_rx_buf *buf)
{
	struct ipoib_rxq *rxq = buf->rxq;
	bool virtual = ib_uses_virt_dma(ipoib_rxq_ibdev(rxq));
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	unsigned int pages, order, i;
	struct page *page;

	for (i = 0, pages = 0; pages < rxq->pages; i++, pages += compound_nr(page)) {
		order = ilog2(clamp(pages, 1U, rxq->pages - pages));
		page = order ? page_pool_dev_alloc_pages(rxq->pool[order]) : NULL;
		page = page ?: page_pool_dev_alloc_pages(rxq->pool[0]);
		if (!page)
			return -ENOMEM;
		buf->page[i] = page;
		sge[i].addr = ipoib_rx_page_dma(page, virtual);
		sge[i].length = page_size(page);
	}
	buf->wr.num_sge = rxq->datagram + i;
	return 0;
}

static struct ipoib_rx_buf *ipoib_rx_buf_alloc(struct ipoib_rxq *rxq, gfp_t gfp)
{
	unsigned int entries = rxq->pages + rxq->datagram, i;
	struct ipoib_rx_buf *buf;

	buf = kzalloc(struct_size(buf, sge, entries) + rxq->pages * sizeof(*buf->page), gfp);
	if (!buf)
		return NULL;
	buf->rxq = rxq;
	buf->page = (struct page **)&buf->sge[entries];
	buf->cqe.done = rxq->done;
	buf->wr.wr_cqe = &buf->cqe;
	buf->wr.sg_list = buf->sge;
	for (i = 0; i < entries; i++)
		buf->sge[i].lkey = rxq->iface->port->pd->local_dma_lkey;

	if ((rxq->datagram && ipoib_rx_add_grh(buf, gfp)) || ipoib_rx_add_pieces(buf)) {
		ipoib_rx_buf_free(buf);
		return NULL;
	}
	return buf;
}

static void ipoib_rxq_account(struct ipoib_rxq *rxq, int change)
{
	WRITE_ONCE(rxq->count, rxq->count + change);
	if (!rxq->datagram)
		atomic_add(change, &rxq->iface->rx_budget.used);
}

static void ipoib_rxq_chain(struct ipoib_rxq *rxq, struct ipoib_rx_buf *buf)
{
	buf->wr.next = rxq->unposted;
	rxq->unposted = &buf->wr;
}

static bool ipoib_rxq_add(struct ipoib_rxq *rxq, gfp_t gfp)
{
	struct ipoib_rx_buf *buf = ipoib_rx_buf_alloc(rxq, gfp | __GFP_NOWARN);

	if (!buf)
		return false;
	list_add(&buf->node, &rxq->bufs);
	ipoib_rxq_account(rxq, 1);
	ipoib_rxq_chain(rxq, buf);
	return true;
}

static void ipoib_rxq_remove(struct ipoib_rxq *rxq, struct ipoib_rx_buf *buf)
{
	list_del(&buf->node);
	ipoib_rxq_account(rxq, -1);
	ipoib_rx_buf_free(buf);
}

/* How many buffers the interface has left; below 0 if it has too many. */
static int ipoib_rxq_budget_left(const struct ipoib_rxq *rxq)
{
	const struct ipoib_rx_budget *budget = &rxq->iface->rx_budget;

	return READ_ONCE(budget->limit) - atomic_read(&budget->used);
}

static bool ipoib_rxq_may_grow(const struct ipoib_rxq *rxq)
{
	return rxq->count < READ_ONCE(rxq->floor) ||
	       (rxq->count < rxq->target && ipoib_rxq_budget_left(rxq) > 0);
}

static bool ipoib_rxq_must_shrink(const struct ipoib_rxq *rxq)
{
	return rxq->count > READ_ONCE(rxq->floor) &&
	       (rxq->count > rxq->target || ipoib_rxq_budget_left(rxq) < 0);
}

/* What the adapter refuses stays in the chain for the next time. */
static int ipoib_rxq_post(struct ipoib_rxq *rxq)
{
	const struct ib_recv_wr *refused = rxq->unposted;
	int err;

	if (!rxq->unposted)
		return 0;
	err = rxq->srq ? ib_post_srq_recv(rxq->srq, rxq->unposted, &refused) :
			 ib_post_recv(rxq->qp, rxq->unposted, &refused);
	rxq->unposted = unlikely(err) ? (struct ib_recv_wr *)refused : NULL;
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

static void ipoib_rxq_destroy_pools(struct ipoib_rxq *rxq)
{
	unsigned int order;

	for (order = 0; order < IPOIB_RX_ORDERS; order++) {
		page_pool_destroy(rxq->pool[order]);
		rxq->pool[order] = NULL;
	}
}

static int ipoib_rxq_create_pools(struct ipoib_rxq *rxq)
{
	struct page_pool *pool;
	unsigned int order;

	BUILD_BUG_ON(IPOIB_MAX_RX_PAGES > 1 << IPOIB_RX_ORDERS);

	/* No piece but the first is more than half of its buffer. */
	for (order = 0; !order || 2 << order <= rxq->pages; order++) {
		pool = ipoib_rx_pool_create(ipoib_rxq_ibdev(rxq), order);
		if (IS_ERR(pool)) {
			ipoib_rxq_destroy_pools(rxq);
			return PTR_ERR(pool);
		}
		rxq->pool[order] = pool;
	}
	INIT_LIST_HEAD(&rxq->bufs);
	return 0;
}

/*
 * Posts the first buffers to a queue on which nothing can complete yet, unless
 * an earlier call has. After a failure, call again or use ipoib_rxq_release().
 */
int ipoib_rxq_fill(struct ipoib_rxq *rxq)
{
	int err;

	if (rxq->filled)
		return 0;
	err = rxq->pool[0] ? 0 : ipoib_rxq_create_pools(rxq);
	if (err)
		return err;
	rxq->target = 0;
	rxq->judged = jiffies;
	rxq->busy = jiffies;
	while (ipoib_rxq_may_grow(rxq))
		if (!ipoib_rxq_add(rxq, GFP_KERNEL))
			return -ENOMEM;
	err = ipoib_rxq_post(rxq);
	/* Hands the queue to NAPI; pairs with ipoib_rxq_top_up(). */
	smp_store_release(&rxq->filled, !err);
	return err;
}

/* The queue must be reset or gone, and NAPI done with its completions. */
void ipoib_rxq_release(struct ipoib_rxq *rxq)
{
	struct ipoib_rx_buf *buf, *next;

	if (!rxq->pool[0])
		return;
	list_for_each_entry_safe(buf, next, &rxq->bufs, node)
		ipoib_rxq_remove(rxq, buf);
	ipoib_rxq_destroy_pools(rxq);
	rxq->unposted = NULL;
	rxq->filled = false;
}

/* Has it grown, and then gone without a burst for @idle jiffies? */
bool ipoib_rxq_is_wasteful(const struct ipoib_rxq *rxq, unsigned long idle)
{
	return READ_ONCE(rxq->count) > READ_ONCE(rxq->floor) &&
	       time_after_eq(jiffies, READ_ONCE(rxq->busy) + idle);
}

/* The next completion brings another try, unless no buffer is left to complete. */
static noinline void ipoib_rxq_refused(struct ipoib_rxq *rxq)
{
	unsigned int posted = rxq->count;
	struct ib_recv_wr *wr;

	ipoib_count(rxq->iface, rx_post_errors);
	for (wr = rxq->unposted; wr; wr = wr->next)
		posted--;
	if (!posted && rxq->dry)
		rxq->dry(rxq);
}

/* From NAPI. Grows by a bounded step; later batches do the rest. */
static void ipoib_rxq_refill(struct ipoib_rxq *rxq)
{
	unsigned int step = IPOIB_RXQ_STEP;

	while (unlikely(ipoib_rxq_may_grow(rxq)) && step-- && ipoib_rxq_add(rxq, GFP_ATOMIC))
		continue;
	if (unlikely(ipoib_rxq_post(rxq)))
		ipoib_rxq_refused(rxq);
}

/* From NAPI: follows a raised floor without waiting for a packet. */
void ipoib_rxq_top_up(struct ipoib_rxq *rxq)
{
	unsigned int before;

	/* Pairs with ipoib_rxq_fill(). */
	if (!smp_load_acquire(&rxq->filled) || likely(rxq->count >= READ_ONCE(rxq->floor)))
		return;
	before = rxq->count;
	ipoib_rxq_refill(rxq);
	if (rxq->count > before)
		napi_schedule(&rxq->channel->napi);
}

/* Ends a batch of completions: its buffers go back in one chain. */
void ipoib_rxq_repost(struct ipoib_channel *channel)
{
	if (channel->refill)
		ipoib_rxq_refill(channel->refill);
	channel->refill = NULL;
}

/* Every few seconds, keeps only twice the largest recent burst. */
static void ipoib_rxq_judge(struct ipoib_rxq *rxq)
{
	if (likely(time_before(jiffies, rxq->judged + IPOIB_RXQ_CALM)))
		return;
	if (time_after(jiffies, rxq->judged + 2 * IPOIB_RXQ_CALM))
		rxq->peak = 0;
	rxq->target = min(rxq->target, 2 * rxq->peak);
	rxq->peak = 0;
	rxq->judged = jiffies;
}

/* A lap of the channel lasts until its CQ is empty, so it measures a burst. */
static void ipoib_rxq_adapt(struct ipoib_rxq *rxq)
{
	unsigned int floor = READ_ONCE(rxq->floor);

	if (rxq->lap != rxq->channel->laps) {
		rxq->lap = rxq->channel->laps;
		rxq->burst = 0;
		ipoib_rxq_judge(rxq);
	}
	rxq->peak = max(rxq->peak, ++rxq->burst);
	if (rxq->burst <= floor / 2)
		return;
	WRITE_ONCE(rxq->busy, jiffies);
	if (rxq->burst > rxq->target / 2)
		rxq->target = min(2 * max(rxq->target, floor), rxq->ceiling);
}

/* From NAPI. The buffer goes back to its queue when the batch ends, or is freed. */
void ipoib_rx_recycle(struct ipoib_rx_buf *buf)
{
	struct ipoib_rxq *rxq = buf->rxq;

	if (rxq->channel->refill != rxq) {
		ipoib_rxq_repost(rxq->channel);
		rxq->channel->refill = rxq;
	}
	if (!rxq->datagram)
		ipoib_rxq_adapt(rxq);
	if (unlikely(ipoib_rxq_must_shrink(rxq)))
		ipoib_rxq_remove(rxq, buf);
	else
		ipoib_rxq_chain(rxq, buf);
}

void ipoib_rx_read_grh(struct ipoib_rx_buf *buf, struct ib_grh *grh)
{
	struct ib_device *ibdev = ipoib_rxq_ibdev(buf->rxq);

	ib_dma_sync_single_for_cpu(ibdev, buf->sge[0].addr, IPOIB_GRH_LEN, DMA_FROM_DEVICE);
	*grh = *buf->grh;
	ib_dma_sync_single_for_device(ibdev, buf->sge[0].addr, IPOIB_GRH_LEN, DMA_FROM_DEVICE);
}

/* A large piece that cannot be replaced stays, and @skb gets a copy in single pages. */
static noinline bool ipoib_rx_copy_piece(struct ipoib_rx_buf *buf, struct sk_buff *skb,
					 unsigned int piece, unsigned int size)
{
	struct ib_device *ibdev = ipoib_rxq_ibdev(buf->rxq);
	u64 dma = ipoib_rx_page_sge(buf)[piece].addr;
	unsigned int done, part;
	struct page *page;

	ib_dma_sync_single_for_cpu(ibdev, dma, size, DMA_FROM_DEVICE);
	for (done = 0; done < size; done += part) {
		page = alloc_page(GFP_ATOMIC | __GFP_NOWARN);
		if (!page)
			break;
		part = min_t(unsigned int, size - done, PAGE_SIZE);
		memcpy(page_address(page), page_address(buf->page[piece]) + done, part);
		skb_fill_page_desc(skb, skb_shinfo(skb)->nr_frags, page, 0, part);
		skb->truesize += PAGE_SIZE;
	}
	ib_dma_sync_single_for_device(ibdev, dma, size, DMA_FROM_DEVICE);
	ipoib_count(buf->rxq->iface, rx_copied);
	return done == size;
}

/*
 * Moves the pieces that hold @len bytes into an empty @skb, less the first @skip
 * bytes. The caller has synced the first page, and frees @skb after a failure.
 */
bool ipoib_rx_take_pages(struct ipoib_rx_buf *buf, struct sk_buff *skb, unsigned int skip,
			 unsigned int len)
{
	struct ib_device *ibdev = ipoib_rxq_ibdev(buf->rxq);
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	unsigned int size, order, i;
	struct page *fresh;

	BUILD_BUG_ON(IPOIB_MAX_RX_PAGES > MAX_SKB_FRAGS);

	skb->len = len - skip;
	skb->data_len = len - skip;
	for (i = 0; len; i++, len -= size, skip = 0) {
		size = min(len, sge[i].length);
		order = __ffs(sge[i].length) - PAGE_SHIFT;
		fresh = page_pool_dev_alloc_pages(buf->rxq->pool[order]);
		if (unlikely(!fresh)) {
			if (!order || !ipoib_rx_copy_piece(buf, skb, i, size))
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
