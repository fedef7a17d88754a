/* SPDX-License-Identifier: GPL-2.0 */
/* The receive buffers of one QP or SRQ. */
#ifndef IPOIB_RXRING_H
#define IPOIB_RXRING_H

#include "cq.h"

/* A connected-mode ring starts with this many buffers. */
#define IPOIB_RXRING_START 16U
/* Each fragment of a buffer is a page of an order below this. */
#define IPOIB_RX_ORDERS (PAGE_ALLOC_COSTLY_ORDER + 1)

struct ipoib_rxring;

/**
 * struct ipoib_rxring_attr - what an RX ring's owner decides
 * @cq: the CQ on which the buffers complete
 * @qp: the QP that the buffers are posted to, unless there is an @srq
 * @srq: the SRQ that the buffers are posted to, or NULL
 * @pages: the size of each buffer in pages, which is also its most fragments
 * @datagram: each buffer starts with room for a GRH, and is not part of the RX budget
 * @ceiling: the most buffers that the receive queue can hold
 * @done: the completion handler
 * @empty: called from NAPI when the HCA has refused every buffer
 */
struct ipoib_rxring_attr {
	struct ipoib_cq *cq;
	struct ib_qp *qp;
	struct ib_srq *srq;
	unsigned int pages;
	bool datagram;
	unsigned int ceiling;
	void (*done)(struct ib_cq *ibcq, struct ib_wc *wc);
	void (*empty)(struct ipoib_rxring *rxring);
};

/**
 * struct ipoib_rxring - the buffers of one receive queue
 * @iface: the interface that receives the packets
 * @attr: what the owner decided
 * @floor: how many buffers the ring keeps when idle; see ipoib_rxring_set_floor()
 * @reserve: how many more it keeps for messages in progress; see ipoib_rxring_set_reserve()
 * @pool: the page pool for fragments of each order; NULL until the ring is filled
 * @pools_map: the pools keep their pages mapped; see ipoib_rx_pools_map()
 * @bufs: every buffer, posted or not
 * @count: the length of @bufs
 * @target: how many buffers recent bursts call for, beyond @reserve
 * @filled: the first buffers have been posted
 * @unposted: the chain of buffers that wait to be posted
 * @round: the CQ's poll round in which a buffer last completed
 * @burst: how many buffers completed in @round
 * @peak: the largest @burst since @reviewed
 * @reviewed: jiffies when @target was last compared with @peak
 * @busy: jiffies when the buffers above @floor were last needed
 *
 * The fields from @pool on belong to NAPI from the moment the ring is filled until the
 * owner has made sure that nothing more can complete.
 */
struct ipoib_rxring {
	struct ipoib_iface *iface;
	struct ipoib_rxring_attr attr;
	unsigned int floor;
	unsigned int reserve;
	struct page_pool *pool[IPOIB_RX_ORDERS];
	bool pools_map;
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

/* May be called at any time. NAPI follows a raised floor in ipoib_rxring_top_up(). */
static inline void ipoib_rxring_set_floor(struct ipoib_rxring *rxring, unsigned int floor)
{
	WRITE_ONCE(rxring->floor, min(floor, rxring->attr.ceiling));
}

void ipoib_rxring_init(struct ipoib_rxring *rxring, const struct ipoib_rxring_attr *attr);
int ipoib_rxring_fill(struct ipoib_rxring *rxring);
void ipoib_rxring_set_reserve(struct ipoib_rxring *rxring, unsigned int reserve);
void ipoib_rxring_release(struct ipoib_rxring *rxring);
bool ipoib_rxring_is_oversized(const struct ipoib_rxring *rxring, unsigned long idle);
void ipoib_rxring_top_up(struct ipoib_rxring *rxring);
void ipoib_rxring_recycle(const struct ib_wc *wc);
void ipoib_rxring_repost(struct ipoib_cq *cq);

#endif
