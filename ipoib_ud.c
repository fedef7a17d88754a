// SPDX-License-Identifier: GPL-2.0
/*
 * The UD QP and its address handles (RFC 4391).
 *
 * The QP's number is part of the link address, so it is reset, never recreated.
 * Its ring and buffers exist only while the link is started. This is the only
 * ring that stops a TX queue, and the only one that BQL counts: a datagram
 * leaves whatever the state of its receiver.
 */
#include <linux/tcp.h>
#include <net/netdev_queues.h>
#include <rdma/ib_pack.h>

#include "iface.h"
#include "rx.h"

/* mlx5 sets no descriptor space aside for the LSO header; these entries pay for it. */
#define IPOIB_MLX5_LSO_SGE	8
#define IPOIB_AH_SWEEP		(HZ / 10)

static struct ipoib_iface *ipoib_ud_iface(struct ipoib_ud *ud)
{
	return container_of(ud, struct ipoib_iface, ud);
}

/* Consumes @attr, which may hold a reference to a GID. */
struct ipoib_ah *ipoib_ah_create(struct ipoib_iface *iface, struct rdma_ah_attr *attr)
{
	struct ib_ah *ibah = rdma_create_ah(iface->port->pd, attr, RDMA_CREATE_AH_SLEEPABLE);
	struct ipoib_ah *ah;

	rdma_destroy_ah_attr(attr);
	if (IS_ERR(ibah))
		return ERR_CAST(ibah);
	ah = kzalloc(sizeof(*ah), GFP_KERNEL);
	if (!ah) {
		rdma_destroy_ah(ibah, RDMA_DESTROY_AH_SLEEPABLE);
		return ERR_PTR(-ENOMEM);
	}
	ah->ibah = ibah;
	return ah;
}

static void ipoib_ah_destroy(struct ipoib_ah *ah)
{
	list_del(&ah->node);
	rdma_destroy_ah(ah->ibah, RDMA_DESTROY_AH_SLEEPABLE);
	kfree(ah);
}

/* Destroys an unpublished handle once no CPU and no posted send can be using it. */
void ipoib_ah_retire(struct ipoib_iface *iface, struct ipoib_ah *ah)
{
	ipoib_assert_worker(iface);

	ah->grace = start_poll_synchronize_rcu();
	list_add_tail(&ah->node, &iface->ud.retired);
	ipoib_task_wait_until(&iface->ud.sweep, jiffies + IPOIB_AH_SWEEP);
}

static bool ipoib_ah_in_use(struct ipoib_ud *ud, const struct ipoib_ah *ah)
{
	unsigned int tail;

	if (!poll_state_synchronize_rcu(ah->grace))
		return true;
	tail = READ_ONCE(ud->ring.tail);
	return ah->last_send - tail < READ_ONCE(ud->ring.head) - tail;
}

static void ipoib_ud_sweep(struct ipoib_task *task)
{
	struct ipoib_ud *ud = container_of(task, struct ipoib_ud, sweep);
	struct ipoib_ah *ah, *next;

	list_for_each_entry_safe(ah, next, &ud->retired, node)
		if (!ipoib_ah_in_use(ud, ah))
			ipoib_ah_destroy(ah);
	if (!list_empty(&ud->retired))
		ipoib_task_wait_until(task, jiffies + IPOIB_AH_SWEEP);
}

/* A failed send stops only the send queue. Anything worse takes a restart. */
static void ipoib_ud_repair(struct ipoib_task *task)
{
	struct ipoib_ud *ud = container_of(task, struct ipoib_ud, repair);
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	if (!ud->running)
		return;
	if (!ib_query_qp(ud->qp, &attr, IB_QP_STATE, &init) &&
	    (attr.qp_state == IB_QPS_RTS ||
	     (attr.qp_state == IB_QPS_SQE && !ipoib_qp_move(ud->qp, IB_QPS_RTS, 0))))
		return;
	ipoib_link_notify(&ipoib_ud_iface(ud)->link, IPOIB_LINK_BROKEN);
}

static void ipoib_ud_rxring_empty(struct ipoib_rxring *rxring)
{
	ipoib_link_notify(&rxring->iface->link, IPOIB_LINK_BROKEN);
}

static void ipoib_ud_qp_event(struct ib_event *event, void *context)
{
	struct ipoib_ud *ud = context;

	ipoib_task_schedule(&ud->repair);
}

/* Adapters loop multicast back to its sender, and not all can be told not to. */
static bool ipoib_ud_is_echo(struct ipoib_iface *iface, const struct ib_wc *wc,
			     const struct ib_grh *grh)
{
	return wc->src_qp == iface->ud.qp->qp_num && wc->slid == iface->link.lid &&
	       !memcmp(&grh->sgid, iface->link.addr.gid, sizeof(grh->sgid));
}

/* Returns PACKET_*, with PACKET_LOOPBACK for our own multicast. */
static u8 ipoib_ud_packet_type(struct ipoib_iface *iface, struct ipoib_rx_buf *buf,
			       const struct ib_wc *wc)
{
	struct ipoib_addr sender __aligned(4) = {};
	struct ib_grh grh;

	if (!(wc->wc_flags & IB_WC_GRH))
		return PACKET_HOST;
	ipoib_rx_read_grh(buf, &grh);
	if (grh.dgid.raw[0] != 0xff)
		return PACKET_HOST;
	if (ipoib_ud_is_echo(iface, wc, &grh))
		return PACKET_LOOPBACK;
	ipoib_addr_set_qpn(&sender, wc->src_qp);
	memcpy(sender.gid, &grh.sgid, sizeof(sender.gid));
	iface->ud.heard(iface, &sender, wc->slid);
	return memcmp(&grh.dgid, iface->link.broadcast.gid, sizeof(grh.dgid)) ?
	       PACKET_MULTICAST : PACKET_BROADCAST;
}

static void ipoib_ud_received(struct ib_cq *ibcq, struct ib_wc *wc)
{
	struct ipoib_rx_buf *buf = ipoib_rx_buf_of(wc);
	struct ipoib_iface *iface = buf->rxring->iface;
	struct ipoib_rx_info info;

	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		ipoib_task_schedule(&iface->ud.repair);
		/* Reposted, it would be flushed again for ever. */
		if (wc->status == IB_WC_WR_FLUSH_ERR)
			return;
		ipoib_count(iface, rx_wc_errors);
		goto recycle;
	}

	info = (struct ipoib_rx_info) {
		.len		= max_t(u32, wc->byte_len, IB_GRH_BYTES) - IB_GRH_BYTES,
		.mtu		= READ_ONCE(iface->ud.mtu),
		.pkt_type	= ipoib_ud_packet_type(iface, buf, wc),
		.csum_ok	= wc->wc_flags & IB_WC_IP_CSUM_OK && iface->port->offloads,
	};
	if (unlikely(info.pkt_type == PACKET_LOOPBACK)) {
		/* Not a loss, so not part of rx_dropped. */
		ipoib_count(iface, rx_drop_echo);
		goto recycle;
	}
	if (ipoib_rx_deliver(buf, &info) && info.pkt_type == PACKET_MULTICAST)
		ipoib_count(iface, multicast);
recycle:
	ipoib_rx_recycle(buf);
}

static void ipoib_ud_sent(struct ib_cq *ibcq, struct ib_wc *wc)
{
	struct ipoib_ud *ud = container_of(ipoib_txring_of(wc), struct ipoib_ud, ring);
	unsigned int packets, bytes;
	struct ipoib_task *waiter;

	if (unlikely(wc->status != IB_WC_SUCCESS))
		ipoib_task_schedule(&ud->repair);

	packets = ipoib_txring_complete(&ud->ring, wc, &bytes);
	netif_txq_completed_wake(ud->txq, packets, bytes, ipoib_txring_room(&ud->ring),
				 ud->ring.size / 4);

	/* The line above is a full barrier; it pairs with ipoib_ud_await_room(). */
	if (unlikely(READ_ONCE(ud->waiter))) {
		waiter = xchg(&ud->waiter, NULL);
		ipoib_task_schedule(waiter);
	}
}

/* Kicks @waiter when the ring, which was just seen full, no longer is. */
void ipoib_ud_await_room(struct ipoib_iface *iface, struct ipoib_task *waiter)
{
	/* Either we see the room, or ipoib_ud_sent() sees the waiter. */
	smp_store_mb(iface->ud.waiter, waiter);
	if (ipoib_txring_room(&iface->ud.ring))
		ipoib_task_schedule(waiter);
}

static __always_inline void ipoib_ud_post(struct ipoib_ud *ud) __must_hold(&ud->lock)
{
	if (!ud->batch_bytes)
		return;
	netdev_tx_sent_queue(ud->txq, ud->batch_bytes);
	ud->batch_bytes = 0;
	/* Unless it called us, the qdisc may have seen even a stop that was undone at once. */
	if (unlikely(netif_txq_maybe_stop(ud->txq, ipoib_txring_room(&ud->ring), 1,
					  ud->ring.size / 4) < 0))
		netif_schedule_queue(ud->txq);
	if (unlikely(ipoib_txring_post(&ud->ring)))
		ipoib_link_notify(&ipoib_ud_iface(ud)->link, IPOIB_LINK_BROKEN);
}

/* Rings the doorbell for what ipoib_ud_send() has gathered. */
void ipoib_ud_doorbell(struct ipoib_iface *iface)
{
	spin_lock(&iface->ud.lock);
	ipoib_ud_post(&iface->ud);
	spin_unlock(&iface->ud.lock);
}

static void ipoib_ud_ask_lso(struct ipoib_iface *iface, struct ib_ud_wr *wr,
			     const struct sk_buff *skb, unsigned int headers)
{
	unsigned int more = (skb->len - headers - 1) / skb_shinfo(skb)->gso_size;

	wr->wr.opcode = IB_WR_LSO;
	wr->wr.send_flags |= IB_SEND_IP_CSUM;
	wr->header = skb->data + INFINIBAND_ALEN;
	wr->hlen = headers - INFINIBAND_ALEN;
	wr->mss = skb_shinfo(skb)->gso_size;
	ipoib_count(iface, tx_lso);
	ipoib_count_queue(iface, 0, tx, more, more * (headers - IPOIB_HLEN));
}

static void ipoib_ud_add(struct ipoib_ud *ud, struct sk_buff *skb, struct ipoib_ah *ah, u32 qpn,
			 enum ipoib_tx_plan plan) __must_hold(&ud->lock)
{
	struct ipoib_iface *iface = ipoib_ud_iface(ud);
	bool lso = plan == IPOIB_TX_HW_LSO;
	unsigned int offset = lso ? skb_tcp_all_headers(skb) : INFINIBAND_ALEN;
	struct ib_ud_wr *wr;

	ah->last_send = ud->ring.head;
	wr = ipoib_txring_add(&ud->ring, skb, offset, !lso);
	if (unlikely(!wr))
		return;
	wr->ah = ah->ibah;
	wr->remote_qpn = qpn;
	wr->remote_qkey = READ_ONCE(ud->qkey);
	if (lso) {
		ipoib_ud_ask_lso(iface, wr, skb, offset);
	} else if (plan == IPOIB_TX_HW_CSUM) {
		wr->wr.send_flags |= IB_SEND_IP_CSUM;
		ipoib_count(iface, tx_csum_hw);
	}
	ipoib_count_queue(iface, 0, tx, 1, skb->len - IPOIB_HLEN);

	ud->batch_bytes += skb->len;
	if (ipoib_txring_batch_full(&ud->ring) || !ipoib_txring_room(&ud->ring))
		ipoib_ud_post(ud);
}

/* Consumes @skb unless the ring is full. ipoib_ud_doorbell() must follow. */
bool ipoib_ud_send(struct ipoib_iface *iface, struct sk_buff *skb, struct ipoib_ah *ah,
		   u32 qpn, enum ipoib_tx_plan plan)
{
	struct ipoib_ud *ud = &iface->ud;
	bool room;

	spin_lock(&ud->lock);
	room = ipoib_txring_room(&ud->ring);
	if (likely(room))
		ipoib_ud_add(ud, skb, ah, qpn, plan);
	spin_unlock(&ud->lock);
	return room;
}

/* Takes over what the broadcast group dictates. */
int ipoib_ud_set_link(struct ipoib_iface *iface, u32 qkey, unsigned int mtu)
{
	struct ib_qp_attr attr = { .qkey = qkey };
	int err;

	ipoib_assert_worker(iface);

	err = ib_modify_qp(iface->ud.qp, &attr, IB_QP_QKEY);
	if (err)
		return err;
	WRITE_ONCE(iface->ud.qkey, qkey);
	WRITE_ONCE(iface->ud.mtu, min(mtu, iface->port->max_ud_mtu));
	return 0;
}

/* Only once the adapter has let go of everything. */
static void ipoib_ud_release(struct ipoib_ud *ud)
{
	struct ipoib_ah *ah, *next;

	ipoib_txring_destroy(&ud->ring);
	ipoib_rxring_release(&ud->rxring);
	list_for_each_entry_safe(ah, next, &ud->retired, node)
		ipoib_ah_destroy(ah);
}

/* If the adapter refuses, it keeps the buffers until the next try or the end. */
static int ipoib_ud_reset(struct ipoib_ud *ud)
{
	int err = ipoib_qp_move(ud->qp, IB_QPS_RESET, 0);

	if (err)
		return err;
	/* An adapter may leave completions behind, and they point to the buffers. */
	ipoib_cq_discard(&ud->cq);
	ipoib_ud_release(ud);
	return 0;
}

static int ipoib_ud_ready_qp(struct ipoib_iface *iface, u16 pkey_index)
{
	struct ib_qp_attr attr = {
		.qp_state	= IB_QPS_INIT,
		.pkey_index	= pkey_index,
		.port_num	= iface->port->num,
	};
	struct ipoib_ud *ud = &iface->ud;

	return ib_modify_qp(ud->qp, &attr,
			    IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY) ?:
	       ipoib_rxring_fill(&ud->rxring) ?:
	       ipoib_qp_move(ud->qp, IB_QPS_RTR, 0) ?:
	       ipoib_qp_move(ud->qp, IB_QPS_RTS, IB_QP_SQ_PSN);
}

int ipoib_ud_start(struct ipoib_iface *iface, u16 pkey_index)
{
	struct ipoib_ud *ud = &iface->ud;
	int err;

	ipoib_assert_worker(iface);

	ud->rxring.floor = ud->recv_depth;
	ud->rxring.ceiling = ud->recv_depth;
	err = ipoib_ud_reset(ud) ?:
	      ipoib_txring_create(&ud->ring, iface, ud->qp, ud->send_depth, &ud->cap,
				  ipoib_ud_sent) ?:
	      ipoib_ud_ready_qp(iface, pkey_index);
	if (err) {
		ipoib_ud_reset(ud);
		return err;
	}
	ipoib_cq_start(&ud->cq);
	ud->running = true;
	return 0;
}

/* Sending must have ceased, and every address handle have been retired. */
void ipoib_ud_stop(struct ipoib_iface *iface)
{
	struct ipoib_ud *ud = &iface->ud;

	ipoib_assert_worker(iface);

	ud->running = false;
	ipoib_cq_stop(&ud->cq);
	ipoib_ud_reset(ud);
	netdev_tx_reset_queue(ud->txq);
	if (iface->link.up)
		netif_tx_wake_queue(ud->txq);
}

static int ipoib_ud_create_qp(struct ipoib_iface *iface)
{
	struct ib_device *ibdev = iface->port->ibdev;
	struct ipoib_ud *ud = &iface->ud;
	struct ib_qp_init_attr attr = {
		.event_handler	= ipoib_ud_qp_event,
		.qp_context	= ud,
		.send_cq	= ud->cq.ibcq,
		.recv_cq	= ud->cq.ibcq,
		.cap.max_send_wr = ud->send_depth,
		.cap.max_recv_wr = ud->recv_depth,
		.cap.max_recv_sge = 2,
		.sq_sig_type	= IB_SIGNAL_REQ_WR,
		.qp_type	= IB_QPT_UD,
	};
	int spare = 0;

	if (iface->port->offloads & IPOIB_OFFLOAD_LSO) {
		attr.create_flags |= IB_QP_CREATE_IPOIB_UD_LSO;
		if (ibdev->ops.driver_id == RDMA_DRIVER_MLX5)
			spare = min(IPOIB_MLX5_LSO_SGE, ibdev->attrs.max_send_sge - 1);
	}
	if (ibdev->attrs.kernel_cap_flags & IBK_BLOCK_MULTICAST_LOOPBACK)
		attr.create_flags |= IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;
	attr.cap.max_send_sge = min_t(int, ibdev->attrs.max_send_sge, IPOIB_MAX_SEND_SGE + spare);

	ud->qp = ib_create_qp(iface->port->pd, &attr);
	if (IS_ERR(ud->qp))
		return PTR_ERR(ud->qp);
	/* The adapter may have rounded the depths up, but the CQ has no room for that. */
	ud->cap = (struct ib_qp_cap) {
		.max_send_wr	= ud->send_depth,
		.max_recv_wr	= ud->recv_depth,
		.max_send_sge	= min_t(int, attr.cap.max_send_sge - spare, IPOIB_MAX_SEND_SGE),
		.max_inline_data = attr.cap.max_inline_data,
	};
	return 0;
}

int ipoib_ud_create(struct ipoib_iface *iface)
{
	struct ipoib_port *port = iface->port;
	int most = rounddown_pow_of_two(port->ibdev->attrs.max_qp_wr);
	struct ipoib_ud *ud = &iface->ud;
	int err;

	ud->txq = netdev_get_tx_queue(iface->netdev, 0);
	ud->mtu = port->max_ud_mtu;
	ud->send_depth = min(ipoib_params.send_queue_size, most);
	ud->recv_depth = min(ipoib_params.recv_queue_size, most);
	spin_lock_init(&ud->lock);
	INIT_LIST_HEAD(&ud->retired);
	ipoib_task_init(&ud->sweep, &iface->worker, ipoib_ud_sweep);
	ipoib_task_init(&ud->repair, &iface->worker, ipoib_ud_repair);
	ipoib_cq_init(&ud->cq, iface->netdev, 0, ipoib_rxring_repost);

	err = ipoib_cq_create(&ud->cq, ud->send_depth + ud->recv_depth);
	if (err)
		return err;
	err = ipoib_ud_create_qp(iface);
	if (err) {
		ipoib_cq_destroy(&ud->cq);
		return err;
	}
	ud->rxring = (struct ipoib_rxring) {
		.iface = iface, .cq = &ud->cq, .qp = ud->qp,
		.pages = 1, .datagram = true, .done = ipoib_ud_received, .empty = ipoib_ud_rxring_empty,
	};
	return 0;
}

void ipoib_ud_destroy(struct ipoib_iface *iface)
{
	struct ipoib_ud *ud = &iface->ud;

	ipoib_task_stop(&ud->sweep);
	ipoib_task_stop(&ud->repair);
	ib_destroy_qp(ud->qp);
	ipoib_ud_release(ud);
	ipoib_cq_destroy(&ud->cq);
}
