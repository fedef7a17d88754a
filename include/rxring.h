/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_RXRING_H
#define IPOIB_RXRING_H

#include <rdma/ib_verbs.h>

struct ipoib_cq;
struct ipoib_iface;

/* Buffers that a connected-mode queue starts with. */
#define IPOIB_RXRING_START 16U
/* A piece of a buffer is a page of an order below this. */
#define IPOIB_RX_ORDERS (PAGE_ALLOC_COSTLY_ORDER + 1)

/**
 * struct ipoib_rxring - the buffers of one receive queue
 * @iface: owner of the counters
 * @cq: where the buffers complete
 * @qp: the queue, unless it is @srq
 * @srq: the queue, if it is shared
 * @pages: the size of each buffer, and the most pieces that it has
 * @datagram: each buffer starts with room for a GRH
 * @done: completion handler
 * @empty: from NAPI, once the adapter has refused every buffer. A connection's own queue
 *	needs none, as its sender will give up and connect again.
 * @floor: buffers to keep when idle; may be changed at any time
 * @ceiling: the most that it can hold
 * @pool: where pieces of each order come from; NULL until the queue is filled
 * @bufs: every buffer, posted or not
 * @count: their number
 * @target: what @count should be
 * @filled: the first buffers have been posted
 * @unposted: chain of buffers to post
 * @round: the channel's lap when a buffer last came back
 * @burst: buffers that came back in that lap
 * @peak: the largest burst since @reviewed
 * @reviewed: jiffies when @target was last compared with what is used
 * @busy: jiffies when the buffers above @floor were last needed
 *
 * The owner sets the fields down to @ceiling. The rest belong to NAPI from the
 * moment the queue is filled until the owner has shown that nothing can complete.
 */
struct ipoib_rxring {
	struct ipoib_iface *iface;
	struct ipoib_cq *cq;
	struct ib_qp *qp;
	struct ib_srq *srq;
	unsigned int pages;
	bool datagram;
	void (*done)(struct ib_cq *ibcq, struct ib_wc *wc);
	void (*empty)(struct ipoib_rxring *rxring);
	unsigned int floor;
	unsigned int ceiling;
	struct page_pool *pool[IPOIB_RX_ORDERS];
	struct list_head bufs;
	unsigned int count;
	unsigned int target;
	bool filled;
	struct ib_recv_wr *unposted;
	unsigned int round;
	unsigned int burst;
	unsigned int peak;
	unsigned long reviewed;
	unsigned long busy;
};

/* An interface's connected-mode buffers. Only a queue at its floor may exceed @limit. */
struct ipoib_rx_budget {
	atomic_t used;
	unsigned int limit;
};

/* A receive request that is built once and reposted with fresh pieces. */
struct ipoib_rx_buf {
	struct ib_cqe cqe;
	struct ipoib_rxring *rxring;
	struct list_head node;
	struct ib_recv_wr wr;
	struct ib_grh *grh;
	struct page **page;
	struct ib_sge sge[];
};

static inline struct ipoib_rx_buf *ipoib_rx_buf_of(const struct ib_wc *wc)
{
	return container_of(wc->wr_cqe, struct ipoib_rx_buf, cqe);
}

/* The scatter entries of the pieces, past that of the GRH. */
static inline struct ib_sge *ipoib_rx_page_sge(struct ipoib_rx_buf *buf)
{
	return buf->sge + buf->rxring->datagram;
}

int ipoib_rxring_fill(struct ipoib_rxring *rxring);
void ipoib_rxring_release(struct ipoib_rxring *rxring);
bool ipoib_rxring_is_oversized(const struct ipoib_rxring *rxring, unsigned long idle);
void ipoib_rxring_top_up(struct ipoib_rxring *rxring);
void ipoib_rxring_repost(struct ipoib_cq *cq);
void ipoib_rx_recycle(struct ipoib_rx_buf *buf);
bool ipoib_rx_take_pages(struct ipoib_rx_buf *buf, struct sk_buff *skb, unsigned int skip,
			 unsigned int len);
void ipoib_rx_read_grh(struct ipoib_rx_buf *buf, struct ib_grh *grh);

#endif
