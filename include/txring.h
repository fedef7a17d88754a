/* SPDX-License-Identifier: GPL-2.0 */
/* The sends of one QP. */
#ifndef IPOIB_TXRING_H
#define IPOIB_TXRING_H

#include <linux/skbuff.h>
#include <rdma/ib_verbs.h>

#define IPOIB_MAX_SEND_SGE (MAX_SKB_FRAGS + 1)

struct ipoib_iface;

/* A TX descriptor holds one send. Its gather list doubles as the record of its DMA mappings. */
struct ipoib_tx_desc {
	struct ib_cqe cqe;
	struct ipoib_txring *ring;
	struct sk_buff *skb;
	unsigned long posted_at;	/* jiffies, if the send asks for a completion */
	struct ib_ud_wr wr;
	struct ib_sge sge[IPOIB_MAX_SEND_SGE];
};

/**
 * struct ipoib_txring - the sends of one QP, from mapping to completion
 * @iface: the interface that counts the sends
 * @qp: the QP that the sends are posted to
 * @descs: the descriptors
 * @size: the number of descriptors, a power of two
 * @limit: how many of them the QP has room for
 * @max_sge: how many gather entries one send may use
 * @max_inline: the longest send that the HCA copies as it is posted
 * @head: the next descriptor to fill; under the producer's lock
 * @posted: the next descriptor to post; written under the producer's lock
 * @silent: how many of the last posted sends asked for no completion; written likewise
 * @tail: the next descriptor to free; written by NAPI alone
 */
struct ipoib_txring {
	struct ipoib_iface *iface;
	struct ib_qp *qp;
	struct ipoib_tx_desc *descs;
	unsigned int size;
	unsigned int limit;
	unsigned int max_sge;
	unsigned int max_inline;
	unsigned int head ____cacheline_aligned_in_smp;
	unsigned int posted;
	unsigned int silent;
	unsigned int tail ____cacheline_aligned_in_smp;
};

static inline unsigned int ipoib_txring_used(const struct ipoib_txring *ring)
{
	/* Pairs with the release in ipoib_txring_complete(). */
	return READ_ONCE(ring->head) - smp_load_acquire(&ring->tail);
}

/* Returns how many sends a completion is due for. */
static inline unsigned int ipoib_txring_awaited(const struct ipoib_txring *ring)
{
	return max_t(int, ipoib_txring_used(ring) - READ_ONCE(ring->silent), 0);
}

static inline unsigned int ipoib_txring_room(const struct ipoib_txring *ring)
{
	return ring->limit - ipoib_txring_used(ring);
}

/* Posting half a ring at a time lets the HCA work while we fill the other half. */
static inline bool ipoib_txring_batch_full(const struct ipoib_txring *ring)
{
	return ring->head - ring->posted >= ring->size / 2;
}

static inline struct ipoib_txring *ipoib_txring_of(const struct ib_wc *wc)
{
	return container_of(wc->wr_cqe, struct ipoib_tx_desc, cqe)->ring;
}

/* Returns the jiffies from the post of a send that asked for a completion to @wc. */
static inline unsigned long ipoib_txring_latency(const struct ib_wc *wc)
{
	return jiffies - container_of(wc->wr_cqe, struct ipoib_tx_desc, cqe)->posted_at;
}

int ipoib_txring_create(struct ipoib_txring *ring, struct ipoib_iface *iface, struct ib_qp *qp,
			unsigned int size, const struct ib_qp_cap *cap,
			void (*done)(struct ib_cq *ibcq, struct ib_wc *wc));
void ipoib_txring_destroy(struct ipoib_txring *ring);
struct ib_ud_wr *ipoib_txring_add(struct ipoib_txring *ring, struct sk_buff *skb,
				  unsigned int offset, bool may_inline);
int ipoib_txring_post(struct ipoib_txring *ring, unsigned int max_silent);
unsigned int ipoib_txring_complete(struct ipoib_txring *ring, const struct ib_wc *wc,
				   unsigned int *bytes);

#endif
