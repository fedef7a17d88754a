// SPDX-License-Identifier: GPL-2.0
/*
 * TX descriptors and their DMA mappings.
 *
 * Sends are chained and posted with one doorbell. Only the last of a chain asks for a
 * completion, and a completion frees every descriptor up to its own. One producer at a
 * time adds and posts. NAPI frees descriptors without a lock.
 *
 * The HCA copies an inline send as it is posted, so a lone one can go without a completion. Its
 * packet is freed at once, and its descriptor with the next completion.
 */
#include "txring.h"
#include "skb.h"
#include "stats.h"

static struct ipoib_tx_desc *ipoib_txring_desc(const struct ipoib_txring *ring,
					       unsigned int position)
{
	return &ring->descs[position & (ring->size - 1)];
}

static void ipoib_tx_desc_unmap(struct ib_device *ibdev, struct ipoib_tx_desc *desc)
{
	int i;

	if (desc->wr.wr.send_flags & IB_SEND_INLINE)
		return;
	for (i = 0; i < desc->wr.wr.num_sge; i++)
		ib_dma_unmap_page(ibdev, desc->sge[i].addr, desc->sge[i].length, DMA_TO_DEVICE);
}

/* @cap is what the HCA granted. An HCA without inline sends reports a max_inline_data of 0. */
int ipoib_txring_create(struct ipoib_txring *ring, struct ipoib_iface *iface, struct ib_qp *qp,
			unsigned int size, const struct ib_qp_cap *cap,
			void (*done)(struct ib_cq *ibcq, struct ib_wc *wc))
{
	struct ipoib_tx_desc *descs, *desc;
	int i;

	descs = kvcalloc(size, sizeof(*descs), GFP_KERNEL);
	if (!descs)
		return -ENOMEM;

	for (desc = descs; desc < descs + size; desc++) {
		desc->cqe.done = done;
		desc->ring = ring;
		desc->wr.wr.wr_cqe = &desc->cqe;
		desc->wr.wr.sg_list = desc->sge;
		for (i = 0; i < IPOIB_MAX_SEND_SGE; i++)
			desc->sge[i].lkey = qp->pd->local_dma_lkey;
	}
	*ring = (struct ipoib_txring) {
		.iface = iface, .qp = qp, .descs = descs, .size = size,
		.limit = min(size, cap->max_send_wr),
		.max_sge = min_t(u32, cap->max_send_sge, IPOIB_MAX_SEND_SGE),
		.max_inline = IS_ENABLED(CONFIG_HIGHMEM) ? 0 : cap->max_inline_data,
	};
	return 0;
}

/* The QP must be reset or gone, and NAPI done with its completions. */
void ipoib_txring_destroy(struct ipoib_txring *ring)
{
	struct ipoib_tx_desc *desc;

	for (; ring->tail != ring->head; ring->tail++) {
		desc = ipoib_txring_desc(ring, ring->tail);
		ipoib_tx_desc_unmap(ring->iface->port->ibdev, desc);
		if (desc->skb)
			ipoib_tx_drop(ring->iface, desc->skb, down);
	}
	kvfree(ring->descs);
	ring->descs = NULL;
}

static __always_inline int ipoib_tx_desc_map(struct ib_device *ibdev, struct ipoib_tx_desc *desc,
					     struct page *page, unsigned int offset,
					     unsigned int len)
{
	struct ib_sge *sge = &desc->sge[desc->wr.wr.num_sge];

	/* mlx4 reads an empty entry as 2 GiB. */
	if (!len)
		return 0;
	if (desc->wr.wr.send_flags & IB_SEND_INLINE) {
		sge->addr = (uintptr_t)page_address(page) + offset;
	} else {
		sge->addr = ib_dma_map_page(ibdev, page, offset, len, DMA_TO_DEVICE);
		if (unlikely(ib_dma_mapping_error(ibdev, sge->addr)))
			return -ENOMEM;
	}
	sge->length = len;
	desc->wr.wr.num_sge++;
	return 0;
}

/**
 * ipoib_txring_add - put a packet at the end of the chain
 * @ring: a ring that has room
 * @skb: the packet, which is consumed; it has fewer fragments than the ring's gather limit
 * @offset: how many bytes at the start of @skb the gather list leaves out
 * @may_inline: the caller will not turn the send into LSO
 *
 * Return: a plain send for the caller to amend, or NULL if @skb was dropped.
 */
struct ib_ud_wr *ipoib_txring_add(struct ipoib_txring *ring, struct sk_buff *skb,
				  unsigned int offset, bool may_inline)
{
	struct ipoib_tx_desc *desc = ipoib_txring_desc(ring, ring->head);
	struct skb_shared_info *shared = skb_shinfo(skb);
	struct ib_device *ibdev = ring->qp->device;
	void *data = skb->data + offset;
	skb_frag_t *frag;

	desc->wr.wr.num_sge = 0;
	desc->wr.wr.send_flags = 0;
	if (may_inline && skb->len - offset <= ring->max_inline) {
		desc->wr.wr.send_flags = IB_SEND_INLINE;
		ipoib_count_bh(ring->iface, tx_inline, 1);
	}
	if (ipoib_tx_desc_map(ibdev, desc, virt_to_page(data), offset_in_page(data),
			      skb_headlen(skb) - offset))
		goto unmap;
	for (frag = shared->frags; frag < shared->frags + shared->nr_frags; frag++)
		if (ipoib_tx_desc_map(ibdev, desc, skb_frag_page(frag), skb_frag_off(frag),
				      skb_frag_size(frag)))
			goto unmap;

	desc->skb = skb;
	desc->wr.wr.opcode = IB_WR_SEND;
	desc->wr.wr.next = &ipoib_txring_desc(ring, ring->head + 1)->wr.wr;
	WRITE_ONCE(ring->head, ring->head + 1);
	ipoib_skb_tx_timestamp(skb);
	return &desc->wr;

unmap:
	ipoib_tx_desc_unmap(ibdev, desc);
	ipoib_tx_drop(ring->iface, skb, nomem);
	return NULL;
}

/*
 * Posts the chain. Up to @max_silent sends in a row may ask for no completion.
 *
 * After a failure part of the chain may be live with no completion to come, so
 * the owner must reset the QP and destroy the ring.
 */
int ipoib_txring_post(struct ipoib_txring *ring, unsigned int max_silent)
{
	struct ipoib_tx_desc *first, *last;
	struct sk_buff *done = NULL;
	int err;

	if (ring->posted == ring->head)
		return 0;

	first = ipoib_txring_desc(ring, ring->posted);
	last = ipoib_txring_desc(ring, ring->head - 1);
	last->wr.wr.next = NULL;
	last->posted_at = jiffies;
	if (ring->silent < max_silent && first == last && last->wr.wr.send_flags & IB_SEND_INLINE)
		swap(done, last->skb);
	else
		last->wr.wr.send_flags |= IB_SEND_SIGNALED;
	WRITE_ONCE(ring->silent, done ? ring->silent + 1 : 0);
	/* NAPI may free the descriptors once it sees this; see ipoib_txring_covered(). */
	smp_store_release(&ring->posted, ring->head);

	err = ib_post_send(ring->qp, &first->wr.wr, NULL);
	if (done)
		napi_consume_skb(done, NAPI_POLL_WEIGHT);
	if (unlikely(err))
		ipoib_count_drop(ring->iface, IPOIB_STAT_tx_errors, IPOIB_STAT_tx_post_errors);
	return err;
}

/* A packet for a peer that is gone or overloaded is a drop, not an error of this interface. */
static void ipoib_txring_count_failure(struct ipoib_iface *iface, enum ib_wc_status status)
{
	switch (status) {
	case IB_WC_WR_FLUSH_ERR:
		ipoib_count_drop(iface, IPOIB_STAT_tx_dropped, IPOIB_STAT_tx_drop_down);
		break;
	case IB_WC_RETRY_EXC_ERR:
		ipoib_count_drop(iface, IPOIB_STAT_tx_dropped, IPOIB_STAT_tx_drop_no_ack);
		break;
	case IB_WC_RNR_RETRY_EXC_ERR:
		ipoib_count_drop(iface, IPOIB_STAT_tx_dropped, IPOIB_STAT_tx_drop_peer_full);
		break;
	default:
		ipoib_count_drop(iface, IPOIB_STAT_tx_errors, IPOIB_STAT_tx_wc_errors);
	}
}

/*
 * Returns how many descriptors @wc completes, or 0 if its own is not outstanding. After a
 * fatal error, mlx5 completes once more the sends that failed since the last success.
 */
static unsigned int ipoib_txring_covered(const struct ipoib_txring *ring, const struct ib_wc *wc)
{
	const struct ipoib_tx_desc *last = container_of(wc->wr_cqe, struct ipoib_tx_desc, cqe);
	unsigned int before = (last - ring->descs - ring->tail) & (ring->size - 1);

	/* Pairs with the release in ipoib_txring_post(). */
	return before < smp_load_acquire(&ring->posted) - ring->tail ? before + 1 : 0;
}

/* Frees the descriptors up to that of @wc. Returns their number, and their length in @bytes. */
unsigned int ipoib_txring_complete(struct ipoib_txring *ring, const struct ib_wc *wc,
				   unsigned int *bytes)
{
	unsigned int freed = ipoib_txring_covered(ring, wc), len = 0, i;
	struct ib_device *ibdev = ring->iface->port->ibdev;
	struct ipoib_tx_desc *desc;

	if (unlikely(wc->status != IB_WC_SUCCESS) && freed)
		ipoib_txring_count_failure(ring->iface, wc->status);

	for (i = 0; i < freed; i++) {
		desc = ipoib_txring_desc(ring, ring->tail + i);
		if (!desc->skb)
			continue;
		ipoib_tx_desc_unmap(ibdev, desc);
		len += desc->skb->len;
		napi_consume_skb(desc->skb, NAPI_POLL_WEIGHT);
	}

	/* The producer may reuse the descriptors once it sees this; see ipoib_txring_used(). */
	smp_store_release(&ring->tail, ring->tail + freed);
	*bytes = len;
	return freed;
}
