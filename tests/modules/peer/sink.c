// SPDX-License-Identifier: GPL-2.0
/* The sink, which lets thousands of connections receive without buffers of their own. */

#include "peer.h"

#define SINK_DEPTH	512
#define SINK_BYTES	SZ_4K

static int sink_post(struct peer_sink *sink)
{
	struct ib_recv_wr wr = { .wr_cqe = &sink->cqe, .sg_list = &sink->sge, .num_sge = 1 };

	return ib_post_srq_recv(sink->srq, &wr, NULL);
}

static void sink_done(struct ib_cq *cq, struct ib_wc *wc)
{
	WARN_ON(sink_post(container_of(wc->wr_cqe, struct peer_sink, cqe)));
}

/* Does nothing the second time. */
int peer_sink_create(struct peer *peer)
{
	struct ib_srq_init_attr attr = { .attr = { .max_wr = SINK_DEPTH, .max_sge = 1 } };
	struct peer_sink *sink = &peer->sink;
	struct ib_srq *srq;
	int i, err = -ENOMEM;

	if (sink->srq)
		return 0;
	sink->data = kmalloc(SINK_BYTES, GFP_KERNEL);
	if (!sink->data)
		return err;
	sink->cqe.done = sink_done;
	sink->sge.length = SINK_BYTES;
	sink->sge.lkey = peer->pd->local_dma_lkey;
	sink->sge.addr = ib_dma_map_single(peer->device, sink->data, SINK_BYTES, DMA_FROM_DEVICE);
	if (ib_dma_mapping_error(peer->device, sink->sge.addr))
		goto free;
	srq = ib_create_srq(peer->pd, &attr);
	err = PTR_ERR_OR_ZERO(srq);
	if (err)
		goto unmap;

	sink->srq = srq;
	for (i = 0; i < SINK_DEPTH && !err; i++)
		err = sink_post(sink);
	return err;

unmap:
	ib_dma_unmap_single(peer->device, sink->sge.addr, SINK_BYTES, DMA_FROM_DEVICE);
free:
	kfree(sink->data);
	return err;
}

/* After the CQ, whose handler posts to it. */
void peer_sink_destroy(struct peer *peer)
{
	struct peer_sink *sink = &peer->sink;

	if (!sink->srq)
		return;
	ib_destroy_srq(sink->srq);
	ib_dma_unmap_single(peer->device, sink->sge.addr, SINK_BYTES, DMA_FROM_DEVICE);
	kfree(sink->data);
}
