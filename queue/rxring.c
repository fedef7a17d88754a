// SPDX-License-Identifier: GPL-2.0
/*
 * How many buffers a receive queue has, and their posting.
 *
 * A connected-mode ring doubles whenever one burst uses half of it, within the interface's
 * RX budget. Only a ring at its floor may exceed that budget. No verb takes a posted buffer
 * back, so a ring shrinks by not reposting.
 *
 * An RC message takes its buffer at its first packet, and keeps it for as long as its sender
 * takes, or is dead. No completion shows that, so the owner of an SRQ sets a reserve for such
 * buffers. The floor, the target and the budget all apply to the buffers beyond the reserve.
 */
#include <net/page_pool/helpers.h>

#include "rxring.h"
#include "rxbuf.h"
#include "stats.h"

#define IPOIB_MAX_RX_PAGES	DIV_ROUND_UP(IPOIB_CM_RECEIVE_MTU, PAGE_SIZE)
#define IPOIB_POOL_PAGES	(SZ_4M / PAGE_SIZE)
#define IPOIB_POOL_LARGE_PAGES	64
#define IPOIB_RXRING_STEP	32
#define IPOIB_RXRING_REVIEW	(5 * HZ)

static void ipoib_rxring_account(struct ipoib_rxring *rxring, int change)
{
	WRITE_ONCE(rxring->count, rxring->count + change);
	if (!rxring->attr.datagram)
		atomic_add(change, &rxring->iface->rx_buffers);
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

/* Returns how many more buffers the interface may have, or less than 0 if it has too many. */
static int ipoib_rxring_budget_left(const struct ipoib_rxring *rxring)
{
	const struct ipoib_iface *iface = rxring->iface;

	return READ_ONCE(iface->config.rx_budget) - atomic_read(&iface->rx_buffers);
}

/* Returns the count at which the ring has @wanted buffers beyond its reserve, or is full. */
static unsigned int ipoib_rxring_level(const struct ipoib_rxring *rxring, unsigned int wanted)
{
	return min(wanted + READ_ONCE(rxring->reserve), rxring->attr.ceiling);
}

static unsigned int ipoib_rxring_least(const struct ipoib_rxring *rxring)
{
	return ipoib_rxring_level(rxring, READ_ONCE(rxring->floor));
}

static bool ipoib_rxring_may_grow(const struct ipoib_rxring *rxring)
{
	return rxring->count < ipoib_rxring_least(rxring) ||
	       (rxring->count < ipoib_rxring_level(rxring, rxring->target) &&
		ipoib_rxring_budget_left(rxring) > 0);
}

static bool ipoib_rxring_must_shrink(const struct ipoib_rxring *rxring)
{
	unsigned int reserve = READ_ONCE(rxring->reserve);

	return rxring->count > READ_ONCE(rxring->floor) + reserve &&
	       (rxring->count > rxring->target + reserve || ipoib_rxring_budget_left(rxring) < 0);
}

/* Any buffer that the HCA refuses stays in the chain for the next time. */
static int ipoib_rxring_post(struct ipoib_rxring *rxring)
{
	const struct ib_recv_wr *refused = rxring->unposted;
	int err;

	if (!rxring->unposted)
		return 0;
	err = rxring->attr.srq ? ib_post_srq_recv(rxring->attr.srq, rxring->unposted, &refused) :
			 ib_post_recv(rxring->attr.qp, rxring->unposted, &refused);
	rxring->unposted = unlikely(err) ? (struct ib_recv_wr *)refused : NULL;
	return err;
}

static struct page_pool *ipoib_rx_pool_create(const struct ipoib_iface *iface, unsigned int order)
{
	struct ib_device *ibdev = iface->port->ibdev;
	struct page_pool_params params = {
		.order		= order,
		.pool_size	= order ? IPOIB_POOL_LARGE_PAGES * ipoib_rate_scale(iface) :
					  IPOIB_POOL_PAGES,
		.nid		= NUMA_NO_NODE,
		.dev		= ibdev->dma_device,
		.dma_dir	= DMA_FROM_DEVICE,
		.max_len	= PAGE_SIZE << order,
	};

	if (ipoib_rx_pools_map(ibdev))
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
	BUILD_BUG_ON(IPOIB_MAX_RX_PAGES > MAX_SKB_FRAGS);

	/* No fragment but the first is more than half of its buffer. */
	for (order = 0; !order || 2 << order <= rxring->attr.pages; order++) {
		pool = ipoib_rx_pool_create(rxring->iface, order);
		if (IS_ERR(pool)) {
			ipoib_rxring_destroy_pools(rxring);
			return PTR_ERR(pool);
		}
		rxring->pool[order] = pool;
	}
	rxring->pools_map = ipoib_rx_pools_map(ipoib_rxring_ibdev(rxring));
	INIT_LIST_HEAD(&rxring->bufs);
	return 0;
}

/* @rxring has no buffers, and NAPI is not looking at it. */
void ipoib_rxring_init(struct ipoib_rxring *rxring, const struct ipoib_rxring_attr *attr)
{
	*rxring = (struct ipoib_rxring) { .iface = attr->cq->iface, .attr = *attr };
}

/*
 * Posts the first buffers to a ring on which nothing can complete yet, unless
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
	/* Hands the ring to NAPI; pairs with ipoib_rxring_top_up(). */
	smp_store_release(&rxring->filled, !err);
	return err;
}

/* Runs under the worker mutex. NAPI follows a raised reserve in ipoib_rxring_top_up(). */
void ipoib_rxring_set_reserve(struct ipoib_rxring *rxring, unsigned int reserve)
{
	if (reserve == rxring->reserve)
		return;
	atomic_add(rxring->reserve - reserve, &rxring->iface->rx_buffers);
	WRITE_ONCE(rxring->reserve, reserve);
}

/* The QP or SRQ must be reset or gone, and NAPI done with its completions. */
void ipoib_rxring_release(struct ipoib_rxring *rxring)
{
	struct ipoib_rx_buf *buf, *next;

	ipoib_rxring_set_reserve(rxring, 0);
	if (!rxring->pool[0])
		return;
	list_for_each_entry_safe(buf, next, &rxring->bufs, node)
		ipoib_rxring_remove(rxring, buf);
	ipoib_rxring_destroy_pools(rxring);
	rxring->unposted = NULL;
	rxring->filled = false;
}

/*
 * Tells whether the ring has grown, and then gone without a burst for @idle jiffies. The reserve
 * counts twice, so that one connection's end does not make the ring too large for the others.
 */
bool ipoib_rxring_is_oversized(const struct ipoib_rxring *rxring, unsigned long idle)
{
	return READ_ONCE(rxring->count) > READ_ONCE(rxring->floor) + 2 * rxring->reserve &&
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
	if (!posted)
		rxring->attr.empty(rxring);
}

/* Runs in NAPI. The ring grows by a bounded step, and later batches do the rest. */
static void ipoib_rxring_refill(struct ipoib_rxring *rxring)
{
	unsigned int step = IPOIB_RXRING_STEP;

	while (unlikely(ipoib_rxring_may_grow(rxring)) && step-- &&
	       ipoib_rxring_add(rxring, GFP_ATOMIC))
		continue;
	if (unlikely(ipoib_rxring_post(rxring)))
		ipoib_rxring_refused(rxring);
}

/* Runs in NAPI, and follows a raised floor or reserve without waiting for a packet. */
void ipoib_rxring_top_up(struct ipoib_rxring *rxring)
{
	unsigned int before;

	/* Pairs with ipoib_rxring_fill(). */
	if (!smp_load_acquire(&rxring->filled) ||
	    likely(rxring->count >= ipoib_rxring_least(rxring)))
		return;
	before = rxring->count;
	ipoib_rxring_refill(rxring);
	if (rxring->count > before)
		napi_schedule(&rxring->attr.cq->napi);
}

/* Ends a batch of completions by reposting its buffers in one chain. */
void ipoib_rxring_repost(struct ipoib_cq *cq)
{
	if (cq->refill)
		ipoib_rxring_refill(cq->refill);
	cq->refill = NULL;
}

/* Every few seconds, lowers the target to twice the largest recent burst. */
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

/* A poll round lasts until the CQ is empty, so it measures a burst. */
static void ipoib_rxring_adapt(struct ipoib_rxring *rxring)
{
	unsigned int floor = READ_ONCE(rxring->floor);

	if (rxring->round != rxring->attr.cq->rounds) {
		rxring->round = rxring->attr.cq->rounds;
		rxring->burst = 0;
		ipoib_rxring_review(rxring);
	}
	rxring->peak = max(rxring->peak, ++rxring->burst);
	if (rxring->burst <= floor / 2)
		return;
	WRITE_ONCE(rxring->busy, jiffies);
	if (rxring->burst > rxring->target / 2)
		rxring->target = min(2 * max(rxring->target, floor), rxring->attr.ceiling);
}

/* Runs in NAPI. The buffer of @wc is reposted when the batch ends, or is freed. */
void ipoib_rxring_recycle(const struct ib_wc *wc)
{
	struct ipoib_rx_buf *buf = ipoib_rx_buf_of(wc);
	struct ipoib_rxring *rxring = buf->rxring;

	if (rxring->attr.cq->refill != rxring) {
		ipoib_rxring_repost(rxring->attr.cq);
		rxring->attr.cq->refill = rxring;
	}
	if (!rxring->attr.datagram)
		ipoib_rxring_adapt(rxring);
	if (unlikely(ipoib_rxring_must_shrink(rxring)))
		ipoib_rxring_remove(rxring, buf);
	else
		ipoib_rxring_chain(rxring, buf);
}
