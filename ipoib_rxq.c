// SPDX-License-Identifier: GPL-2.0
/*
 * Receive buffers.
 *
 * A buffer is a list of single pages from a page pool. A packet takes just the
 * pages it reached, and only once their replacements are in hand, so a lack of
 * memory never empties a queue.
 *
 * A connected-mode queue doubles whenever one burst uses half of it. No verb
 * takes a posted buffer back, so it shrinks by not reposting.
 */
#include "compat.h"
#include "iface.h"

#define IPOIB_MAX_RX_PAGES	DIV_ROUND_UP(IPOIB_CM_RECEIVE_MTU, PAGE_SIZE)
#define IPOIB_POOL_PAGES	1024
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
		page_pool_put_full_page(rxq->pool, buf->page[i], false);
	if (buf->grh)
		ib_dma_unmap_single(ipoib_rxq_ibdev(rxq), buf->sge[0].addr, IPOIB_GRH_LEN,
				    DMA_FROM_DEVICE);
	kfree(buf->grh);
	kfree(buf);
}

static struct ipoib_rx_buf *ipoib_rx_buf_alloc(struct ipoib_rxq *rxq, gfp_t gfp)
{
	unsigned int entries = rxq->pages + rxq->datagram, i;
	struct ipoib_rx_buf *buf;
	struct page *page;

	buf = kzalloc(struct_size(buf, sge, entries) + rxq->pages * sizeof(page), gfp);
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

	if (rxq->datagram && ipoib_rx_add_grh(buf, gfp))
		goto free;
	for (i = 0; i < rxq->pages; i++) {
		page = page_pool_alloc_pages(rxq->pool, gfp);
		if (!page)
			goto free;
		buf->page[i] = page;
		ipoib_rx_page_sge(buf)[i].addr =
			ipoib_rx_page_dma(page, ib_uses_virt_dma(ipoib_rxq_ibdev(rxq)));
	}
	return buf;

free:
	ipoib_rx_buf_free(buf);
	return NULL;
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
 * Posts the first buffers to a queue on which nothing can complete yet, unless
 * an earlier call has. After a failure, call again or use ipoib_rxq_release().
 */
int ipoib_rxq_fill(struct ipoib_rxq *rxq)
{
	int err;

	if (rxq->filled)
		return 0;
	err = rxq->pool ? 0 : ipoib_rxq_create_pool(rxq);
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

	if (!rxq->pool)
		return;
	list_for_each_entry_safe(buf, next, &rxq->bufs, node)
		ipoib_rxq_remove(rxq, buf);
	page_pool_destroy(rxq->pool);
	rxq->pool = NULL;
	rxq->unposted = NULL;
	rxq->filled = false;
}

/* Has it grown, and then gone without a burst for @idle jiffies? */
bool ipoib_rxq_is_wasteful(const struct ipoib_rxq *rxq, unsigned long idle)
{
	return READ_ONCE(rxq->count) > READ_ONCE(rxq->floor) &&
	       time_after_eq(jiffies, READ_ONCE(rxq->busy) + idle);
}

/* From NAPI. Grows by a bounded step; later batches do the rest. */
static void ipoib_rxq_refill(struct ipoib_rxq *rxq)
{
	unsigned int step = IPOIB_RXQ_STEP;

	while (unlikely(ipoib_rxq_may_grow(rxq)) && step-- && ipoib_rxq_add(rxq, GFP_ATOMIC))
		continue;
	ipoib_rxq_post(rxq);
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
static noinline void ipoib_rxq_adapt(struct ipoib_rxq *rxq)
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

/*
 * Moves the pages that hold @len bytes into an empty @skb, less the first @skip
 * bytes. The caller has synced the first page, and frees @skb after a failure.
 */
bool ipoib_rx_take_pages(struct ipoib_rx_buf *buf, struct sk_buff *skb, unsigned int skip,
			 unsigned int len)
{
	struct ib_device *ibdev = ipoib_rxq_ibdev(buf->rxq);
	unsigned int count = DIV_ROUND_UP(len, PAGE_SIZE), size, i;
	struct ib_sge *sge = ipoib_rx_page_sge(buf);
	struct page_pool *pool = buf->rxq->pool;
	bool virtual = ib_uses_virt_dma(ibdev);
	struct page *fresh;

	BUILD_BUG_ON(IPOIB_MAX_RX_PAGES > MAX_SKB_FRAGS);

	skb->len = len - skip;
	skb->data_len = len - skip;
	skb->truesize += count * PAGE_SIZE;
	for (i = 0; i < count; i++, len -= size, skip = 0) {
		fresh = page_pool_dev_alloc_pages(pool);
		if (unlikely(!fresh))
			break;
		size = min_t(unsigned int, len, PAGE_SIZE);
		if (i)
			ib_dma_sync_single_for_cpu(ibdev, sge[i].addr, size, DMA_FROM_DEVICE);
		__skb_fill_page_desc(skb, i, buf->page[i], skip, size - skip);
		buf->page[i] = fresh;
		sge[i].addr = ipoib_rx_page_dma(fresh, virtual);
	}
	skb_shinfo(skb)->nr_frags = i;
	return i == count;
}
