/* SPDX-License-Identifier: GPL-2.0 */
/* One receive buffer. */
#ifndef IPOIB_RXBUF_H
#define IPOIB_RXBUF_H

#include <linux/swiotlb.h>

#include "rxring.h"

/**
 * struct ipoib_rx_buf - a receive request that is built once and reposted with fresh pages
 * @cqe: identifies the buffer in a completion
 * @rxring: the ring that the buffer belongs to
 * @node: the buffer's entry in that ring's list
 * @wr: the request
 * @grh: where the GRH lands, in a datagram buffer
 * @page: the page of each fragment
 * @sge: the scatter list: the GRH if there is one, and then the fragments
 */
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

/* Returns the scatter entries of the fragments. */
static inline struct ib_sge *ipoib_rx_page_sge(struct ipoib_rx_buf *buf)
{
	return buf->sge + buf->rxring->attr.datagram;
}

static inline struct ib_device *ipoib_rxring_ibdev(const struct ipoib_rxring *rxring)
{
	return rxring->iface->port->ibdev;
}

/*
 * Tells whether the page pools keep their pages mapped. If not, a page is mapped only while
 * it is in a buffer, since a socket may hold it until after the HCA has been removed.
 * Under swiotlb, each mapped page in a pool or a socket would also hold a scarce bounce buffer.
 */
static inline bool ipoib_rx_pools_map(struct ib_device *ibdev)
{
	return PAGE_POOL_UNMAPS_ON_DESTROY && !ib_uses_virt_dma(ibdev) &&
	       !is_swiotlb_force_bounce(ibdev->dma_device);
}

struct ipoib_rx_buf *ipoib_rx_buf_alloc(struct ipoib_rxring *rxring, gfp_t gfp);
void ipoib_rx_buf_free(struct ipoib_rx_buf *buf);
bool ipoib_rx_take_pages(struct ipoib_rx_buf *buf, struct sk_buff *skb, unsigned int skip,
			 unsigned int len, bool compact);

#endif
