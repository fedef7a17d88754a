// SPDX-License-Identifier: GPL-2.0
/*
 * The scripted peer's queue pairs and buffers. A buffer belongs to its work
 * request: a send's is freed on completion, a receive's when it is flushed.
 * The sends of a volley share one buffer.
 */

#include <linux/wait_bit.h>

#include "peer.h"

#define QUEUE_DEPTH	32
#define LOGGED_BYTES	32

struct peer_buffer {
	struct ib_cqe cqe;
	struct ib_sge sge;
	struct ib_ah *ah;
	u8 *data;
};

static struct peer_buffer *buffer_create(struct peer *peer, u32 len, const u8 *start,
					 size_t start_len)
{
	struct peer_buffer *buf = kzalloc(sizeof(*buf), GFP_KERNEL);

	if (!buf)
		return NULL;
	/* One byte more, so that an empty frame has something to map. */
	buf->data = kzalloc(len + 1, GFP_KERNEL);
	if (!buf->data)
		goto free_buf;
	if (start)
		memcpy(buf->data, start, start_len);

	buf->sge.length = len;
	buf->sge.lkey = peer->pd->local_dma_lkey;
	buf->sge.addr = ib_dma_map_single(peer->device, buf->data, len + 1, DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(peer->device, buf->sge.addr))
		goto free_data;
	atomic_inc(&peer->buffers);
	return buf;

free_data:
	kfree(buf->data);
free_buf:
	kfree(buf);
	return NULL;
}

static void buffer_destroy(struct peer *peer, struct peer_buffer *buf)
{
	ib_dma_unmap_single(peer->device, buf->sge.addr, buf->sge.length + 1, DMA_BIDIRECTIONAL);
	if (buf->ah)
		rdma_destroy_ah(buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	kfree(buf->data);
	kfree(buf);
	if (atomic_dec_and_test(&peer->buffers))
		wake_up_var(&peer->buffers);
}

static int post_receive(struct peer *peer, struct ib_qp *qp, struct peer_buffer *buf)
{
	struct ib_recv_wr wr = { .wr_cqe = &buf->cqe, .sg_list = &buf->sge, .num_sge = 1 };
	int err = ib_post_recv(qp, &wr, NULL);

	if (err)
		buffer_destroy(peer, buf);
	return err;
}

static void receive_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct peer_buffer *buf = container_of(wc->wr_cqe, struct peer_buffer, cqe);
	struct peer *peer = cq->cq_context;
	bool ud = wc->qp == peer->ud;
	u32 skip = ud ? sizeof(struct ib_grh) : 0;

	if (wc->status != IB_WC_SUCCESS) {
		buffer_destroy(peer, buf);
		return;
	}
	ib_dma_sync_single_for_cpu(peer->device, buf->sge.addr, buf->sge.length,
				   DMA_BIDIRECTIONAL);
	peer_log(peer, "%s len=%u data=%*phN\n", ud ? "ud" : "rc", wc->byte_len - skip,
		 min_t(int, wc->byte_len - skip, LOGGED_BYTES), buf->data + skip);
	ib_dma_sync_single_for_device(peer->device, buf->sge.addr, buf->sge.length,
				      DMA_BIDIRECTIONAL);
	post_receive(peer, wc->qp, buf);
}

int peer_post_receives(struct peer *peer, struct ib_qp *qp, int count)
{
	u32 len = qp->qp_type == IB_QPT_UD ? sizeof(struct ib_grh) + SZ_4K : SZ_64K - 1;
	int i, err = 0;

	for (i = 0; i < count && !err; i++) {
		struct peer_buffer *buf = buffer_create(peer, len, NULL, 0);

		if (!buf)
			return -ENOMEM;
		buf->cqe.done = receive_done;
		err = post_receive(peer, qp, buf);
	}
	return err;
}

static void send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct peer *peer = cq->cq_context;

	peer_log(peer, "sent status=%d\n", wc->status);
	buffer_destroy(peer, container_of(wc->wr_cqe, struct peer_buffer, cqe));
}

/* On success the send owns @ah, which is NULL for a connection. */
int peer_send(struct peer *peer, struct ib_qp *qp, struct ib_ah *ah,
	      const struct peer_args *args)
{
	struct ib_ud_wr send = {
		.wr = { .opcode = IB_WR_SEND, .send_flags = IB_SEND_SIGNALED },
		.ah = ah,
		.remote_qpn = args->qpn,
		.remote_qkey = args->qkey,
	};
	struct peer_buffer *buf = buffer_create(peer, args->len, args->data, args->data_len);
	int err;

	if (!buf)
		return -ENOMEM;
	buf->cqe.done = send_done;
	buf->ah = ah;
	send.wr.wr_cqe = &buf->cqe;
	send.wr.sg_list = &buf->sge;
	send.wr.num_sge = args->len ? 1 : 0;

	err = ib_post_send(qp, &send.wr, NULL);
	if (err) {
		buf->ah = NULL;
		buffer_destroy(peer, buf);
	}
	return err;
}

void peer_volley_put(struct peer *peer, struct peer_buffer *buf)
{
	if (!atomic_dec_and_test(&peer->volley))
		return;
	wake_up_var(&peer->volley);
	buffer_destroy(peer, buf);
}

static void volley_done(struct ib_cq *cq, struct ib_wc *wc)
{
	if (wc->status != IB_WC_SUCCESS && wc->status != IB_WC_WR_FLUSH_ERR)
		peer_log(cq->cq_context, "sent status=%d\n", wc->status);
	peer_volley_put(cq->cq_context, container_of(wc->wr_cqe, struct peer_buffer, cqe));
}

/* Waits for the previous volley. The caller ends this one with peer_volley_put(). */
struct peer_buffer *peer_volley_begin(struct peer *peer, const struct peer_args *args)
{
	struct peer_buffer *buf;

	if (wait_var_event_killable(&peer->volley, !atomic_read(&peer->volley)))
		return ERR_PTR(-EINTR);
	buf = buffer_create(peer, args->len, args->data, args->data_len);
	if (!buf)
		return ERR_PTR(-ENOMEM);
	buf->cqe.done = volley_done;
	atomic_set(&peer->volley, 1);
	return buf;
}

int peer_volley_send(struct peer *peer, struct peer_buffer *buf, struct ib_qp *qp)
{
	struct ib_send_wr wr = {
		.wr_cqe = &buf->cqe,
		.sg_list = &buf->sge,
		.num_sge = !!buf->sge.length,
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_SIGNALED,
	};
	int err;

	atomic_inc(&peer->volley);
	err = ib_post_send(qp, &wr, NULL);
	if (err)
		atomic_dec(&peer->volley);
	return err;
}

int peer_send_ud(struct peer *peer, const struct peer_args *args)
{
	struct rdma_ah_attr attr = { .type = rdma_ah_find_type(peer->device, PEER_PORT) };
	union ib_gid gid = args->gid;
	struct ib_ah *ah;
	int err;

	rdma_ah_set_port_num(&attr, PEER_PORT);
	rdma_ah_set_dlid(&attr, args->lid);
	if (gid.global.subnet_prefix)
		rdma_ah_set_grh(&attr, &gid, 0, 0, 1, 0);
	ah = rdma_create_ah(peer->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
	if (IS_ERR(ah))
		return PTR_ERR(ah);

	err = peer_send(peer, peer->ud, ah, args);
	if (err)
		rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
	return err;
}

struct ib_qp *peer_create_qp(struct peer *peer, enum ib_qp_type type, struct ib_srq *srq)
{
	struct ib_qp_init_attr attr = {
		.send_cq = peer->cq,
		.recv_cq = peer->cq,
		.srq = srq,
		.cap = {
			.max_send_wr = srq ? PEER_MAX_VOLLEY : QUEUE_DEPTH,
			.max_recv_wr = srq ? 0 : QUEUE_DEPTH,
			.max_send_sge = 1,
			.max_recv_sge = 1,
		},
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = type,
	};

	return ib_create_qp(peer->pd, &attr);
}

int peer_start_ud(struct peer *peer)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_INIT,
		.port_num = PEER_PORT,
		.qkey = PEER_QKEY,
	};
	int err;

	err = ib_modify_qp(peer->ud, &attr,
			   IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY);
	attr.qp_state = IB_QPS_RTR;
	err = err ?: ib_modify_qp(peer->ud, &attr, IB_QP_STATE);
	attr.qp_state = IB_QPS_RTS;
	err = err ?: ib_modify_qp(peer->ud, &attr, IB_QP_STATE | IB_QP_SQ_PSN);
	return err ?: peer_post_receives(peer, peer->ud, PEER_RECEIVES);
}

void peer_flush_qp(struct ib_qp *qp)
{
	struct ib_qp_init_attr unused;
	struct ib_qp_attr attr;

	/* A QP in Reset holds nothing, and cannot move to Error. */
	if (WARN_ON(ib_query_qp(qp, &attr, IB_QP_STATE, &unused)) || attr.qp_state == IB_QPS_RESET)
		return;
	attr = (struct ib_qp_attr){ .qp_state = IB_QPS_ERR };
	WARN_ON(ib_modify_qp(qp, &attr, IB_QP_STATE));
}
