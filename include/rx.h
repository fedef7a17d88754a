/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_RX_H
#define IPOIB_RX_H

#include <rdma/ib_verbs.h>

struct ipoib_channel;
struct ipoib_iface;

/**
 * struct ipoib_rxq - the buffers of one receive queue
 * @iface: owner of the counters
 * @channel: where the buffers complete
 * @qp: the queue, unless it is @srq
 * @srq: the queue, if it is shared
 * @pages: pages in each buffer
 * @datagram: each buffer starts with room for a GRH
 * @done: completion handler
 * @pool: where pages come from; NULL until the queue is filled
 * @bufs: every buffer, posted or not
 * @count: their number
 * @filled: all have been posted once
 * @unposted: chain of buffers to post
 *
 * The owner sets the fields down to @done. The rest belong to NAPI from the
 * moment a completion is possible until the owner has shown that none is.
 */
struct ipoib_rxq {
	struct ipoib_iface *iface;
	struct ipoib_channel *channel;
	struct ib_qp *qp;
	struct ib_srq *srq;
	unsigned int pages;
	bool datagram;
	void (*done)(struct ib_cq *cq, struct ib_wc *wc);
	struct page_pool *pool;
	struct list_head bufs;
	unsigned int count;
	bool filled;
	struct ib_recv_wr *unposted;
};

/* A receive request that is built once and reposted with fresh pages. */
struct ipoib_rx_buf {
	struct ib_cqe cqe;
	struct ipoib_rxq *rxq;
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

int ipoib_rxq_fill(struct ipoib_rxq *rxq, unsigned int count);
void ipoib_rxq_release(struct ipoib_rxq *rxq);
void ipoib_rx_read_grh(struct ipoib_rx_buf *buf, struct ib_grh *grh);
bool ipoib_rx_deliver(struct ipoib_rx_buf *buf, unsigned int len, unsigned int mtu,
		      u8 pkt_type, bool csum_ok);
void ipoib_rx_recycle(struct ipoib_rx_buf *buf);
void ipoib_rx_repost(struct ipoib_channel *channel);

#endif
