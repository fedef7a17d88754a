// SPDX-License-Identifier: GPL-2.0
/*
 * The datagram back end over verbs: one UD QP (RFC 4391).
 *
 * The QP's number is part of the link address, so the QP is reset and never recreated. Its
 * rings exist only while the link is started.
 *
 * TX queue 0 is for datagrams and queue 1 + n for channel n, so a full UD ring stops no
 * connection. That is only a hint: tc can override it and routes change, so any queue can
 * send any packet. The UD ring is the only one that BQL counts, because a datagram leaves
 * whatever the state of its receiver.
 */
#include <linux/tcp.h>
#include <net/netdev_queues.h>
#include <rdma/ib_pack.h>

#include "ud.h"
#include "cq.h"
#include "neigh.h"
#include "params.h"
#include "qp.h"
#include "rx.h"
#include "rxring.h"
#include "skb.h"
#include "stats.h"
#include "txring.h"

/* mlx5 sets no WQE space aside for the LSO header, so these extra gather entries provide it. */
#define IPOIB_MLX5_LSO_SGE 8
/* No HCA is short of room for this many sends, so a failure has another cause. */
#define IPOIB_SAFE_SEND_DEPTH 128

/**
 * struct ipoib_verbs - the state of the verbs back end
 * @ud: what the rest of the driver sees
 * @iface: the interface that the back end serves
 * @qp: the UD QP
 * @txq: the TX queue that @txring stops and wakes
 * @lock: serialises senders, since any TX queue and the worker may send a datagram
 * @txring: the sends
 * @batch_bytes: how many bytes are in @txring and not yet posted
 * @qkey: the Q_Key of the broadcast group
 * @mtu: the IP MTU of a datagram
 * @room_task: the task to schedule when @txring has room again, or NULL
 * @rxring: the receive buffers
 * @heard: told of the sender of each multicast, and of each answer to ARP or neighbour discovery
 * @count: told how much came from each sender
 * @sender: the sender of the latest datagrams in this batch, as an ipoib_sender_key()
 * @received: those datagrams
 * @cap: the sizes that the HCA granted
 * @running: the back end is between start and stop; under the worker mutex
 * @repair: revives the QP after an error completion
 * @cq: the completions of both directions
 */
struct ipoib_verbs {
	struct ipoib_ud ud;
	struct ipoib_iface *iface;
	struct ib_qp *qp;
	struct netdev_queue *txq;
	spinlock_t lock;	/* guards the producer's side of @txring, and @batch_bytes */
	struct ipoib_txring txring;
	unsigned int batch_bytes;
	u32 qkey;
	unsigned int mtu;
	struct ipoib_task *room_task;
	struct ipoib_rxring rxring;
	ipoib_heard_fn heard;
	ipoib_count_fn count;
	u64 sender;
	struct ipoib_tally received;
	struct ib_qp_cap cap;
	bool running;
	struct ipoib_task repair;
	struct ipoib_cq cq;
};

static struct ipoib_verbs *to_verbs(struct ipoib_ud *ud)
{
	return container_of(ud, struct ipoib_verbs, ud);
}

/* A failed send stops only the send queue. Anything worse takes a restart of the link. */
static void ipoib_verbs_repair(struct ipoib_task *task)
{
	struct ipoib_verbs *verbs = container_of(task, struct ipoib_verbs, repair);
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	if (!verbs->running)
		return;
	if (!ib_query_qp(verbs->qp, &attr, IB_QP_STATE, &init) &&
	    (attr.qp_state == IB_QPS_RTS ||
	     (attr.qp_state == IB_QPS_SQE && !ipoib_qp_move(verbs->qp, IB_QPS_RTS, 0))))
		return;
	ipoib_link_notify(verbs->iface, IPOIB_LINK_BROKEN);
}

static void ipoib_verbs_rxring_empty(struct ipoib_rxring *rxring)
{
	ipoib_link_notify(rxring->iface, IPOIB_LINK_BROKEN);
}

static void ipoib_verbs_qp_event(struct ib_event *event, void *context)
{
	struct ipoib_verbs *verbs = context;

	ipoib_task_schedule(&verbs->repair);
}

/* HCAs loop multicast back to its sender, and not all can be told not to. */
static bool ipoib_verbs_is_echo(struct ipoib_verbs *verbs, const struct ib_wc *wc,
				const struct ib_grh *grh)
{
	const struct ipoib_link_attr *link = &verbs->iface->link;

	return wc->src_qp == verbs->ud.qpn && wc->slid == link->lid &&
	       !memcmp(&grh->sgid, link->addr.gid, sizeof(grh->sgid));
}

/* Returns a PACKET_* value, which is PACKET_LOOPBACK for our own multicast. */
static u8 ipoib_verbs_packet_type(struct ipoib_verbs *verbs, const struct ib_wc *wc)
{
	struct ipoib_addr sender __aligned(4) = {};
	struct ib_grh grh;

	if (!(wc->wc_flags & IB_WC_GRH))
		return PACKET_HOST;
	ipoib_rx_read_grh(wc, &grh);
	if (grh.dgid.raw[0] != 0xff)
		return PACKET_HOST;
	if (ipoib_verbs_is_echo(verbs, wc, &grh))
		return PACKET_LOOPBACK;
	ipoib_addr_set_qpn(&sender, wc->src_qp);
	memcpy(sender.gid, &grh.sgid, sizeof(sender.gid));
	verbs->heard(verbs->iface, &sender, wc->slid);
	return memcmp(&grh.dgid, verbs->iface->link.broadcast.gid, sizeof(grh.dgid)) ?
	       PACKET_MULTICAST : PACKET_BROADCAST;
}

/* A peer with a new LID misses our unicast, but answers when the stack asks everyone for it. */
static noinline void ipoib_verbs_note_answer(struct ipoib_verbs *verbs, const struct ib_wc *wc,
					     unsigned int len)
{
	struct ipoib_addr key __aligned(4);
	const struct ipoib_addr *sender;
	struct ipoib_answer frame;

	ipoib_rx_peek(wc, &frame, len);
	sender = ipoib_answer_sender(&frame, len);
	if (!sender || ipoib_addr_qpn(sender) != wc->src_qp)
		return;
	key = *sender;
	key.flags = 0;
	verbs->heard(verbs->iface, &key, wc->slid);
}

/* Finding a sender takes a lookup, so that is done once for each run of its datagrams. */
static void ipoib_verbs_count_run(struct ipoib_verbs *verbs)
{
	if (!verbs->received.packets)
		return;
	verbs->count(verbs->iface, verbs->sender, verbs->received);
	verbs->received = (struct ipoib_tally) {};
}

static __always_inline void ipoib_verbs_count(struct ipoib_verbs *verbs, const struct ib_wc *wc,
					      unsigned int len)
{
	u64 sender = ipoib_sender_key(wc->slid, wc->src_qp);

	if (unlikely(sender != verbs->sender)) {
		ipoib_verbs_count_run(verbs);
		verbs->sender = sender;
	}
	verbs->received.packets++;
	verbs->received.bytes += len - IPOIB_ENCAP_LEN;
}

static void ipoib_verbs_batch_done(struct ipoib_cq *cq)
{
	ipoib_rxring_repost(cq);
	ipoib_verbs_count_run(container_of(cq, struct ipoib_verbs, cq));
}

static void ipoib_verbs_received(struct ib_cq *ibcq, struct ib_wc *wc)
{
	struct ipoib_verbs *verbs = container_of(ibcq->cq_context, struct ipoib_verbs, cq);
	struct ipoib_iface *iface = verbs->iface;
	struct ipoib_rx_info info;

	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		ipoib_task_schedule(&verbs->repair);
		/* A flushed buffer that was reposted would be flushed again for ever. */
		if (wc->status == IB_WC_WR_FLUSH_ERR)
			return;
		ipoib_count(iface, rx_wc_errors);
		goto recycle;
	}

	info = (struct ipoib_rx_info) {
		.len		= max_t(u32, wc->byte_len, IB_GRH_BYTES) - IB_GRH_BYTES,
		.mtu		= READ_ONCE(verbs->mtu),
		.pkt_type	= ipoib_verbs_packet_type(verbs, wc),
		.csum_ok	= wc->wc_flags & IB_WC_IP_CSUM_OK && iface->port->offloads,
	};
	if (unlikely(info.pkt_type == PACKET_LOOPBACK)) {
		/* An echo is no loss, so it is not part of rx_dropped. */
		ipoib_count(iface, rx_drop_echo);
		goto recycle;
	}
	if (unlikely(ipoib_may_be_answer(info.len)) && info.pkt_type == PACKET_HOST)
		ipoib_verbs_note_answer(verbs, wc, info.len);
	if (unlikely(!ipoib_rx_deliver(wc, &info).packets))
		goto recycle;
	ipoib_verbs_count(verbs, wc, info.len);
	if (info.pkt_type == PACKET_MULTICAST)
		ipoib_count_bh(iface, multicast, 1);
recycle:
	ipoib_rxring_recycle(wc);
}

static void ipoib_verbs_sent(struct ib_cq *ibcq, struct ib_wc *wc)
{
	struct ipoib_verbs *verbs = container_of(ibcq->cq_context, struct ipoib_verbs, cq);
	unsigned int packets, bytes;

	if (unlikely(wc->status != IB_WC_SUCCESS))
		ipoib_task_schedule(&verbs->repair);

	packets = ipoib_txring_complete(&verbs->txring, wc, &bytes);
	netif_txq_completed_wake(verbs->txq, packets, bytes, ipoib_txring_room(&verbs->txring),
				 verbs->txring.size / 4);

	/* The call above is a full barrier, which pairs with ipoib_verbs_await_room(). */
	if (unlikely(READ_ONCE(verbs->room_task)))
		ipoib_task_schedule(xchg(&verbs->room_task, NULL));
}

static void ipoib_verbs_await_room(struct ipoib_ud *ud, struct ipoib_task *task)
{
	struct ipoib_verbs *verbs = to_verbs(ud);

	/* Either we see the room, or ipoib_verbs_sent() sees the task. */
	smp_store_mb(verbs->room_task, task);
	if (ipoib_txring_room(&verbs->txring))
		ipoib_task_schedule(task);
}

static __always_inline void ipoib_verbs_post(struct ipoib_verbs *verbs) __must_hold(&verbs->lock)
{
	if (!verbs->batch_bytes)
		return;
	netdev_tx_sent_queue(verbs->txq, verbs->batch_bytes);
	verbs->batch_bytes = 0;
	/* Unless the qdisc is our caller, it may have seen even a stop that was undone at once. */
	if (unlikely(netif_txq_maybe_stop(verbs->txq, ipoib_txring_room(&verbs->txring), 1,
					  verbs->txring.size / 4) < 0))
		netif_schedule_queue(verbs->txq);
	if (unlikely(ipoib_txring_post(&verbs->txring, 0)))
		ipoib_link_notify(verbs->iface, IPOIB_LINK_BROKEN);
}

void ipoib_verbs_doorbell(struct ipoib_ud *ud)
{
	struct ipoib_verbs *verbs = to_verbs(ud);

	spin_lock(&verbs->lock);
	ipoib_verbs_post(verbs);
	spin_unlock(&verbs->lock);
}

/* Turns @wr into an LSO request, and counts the segments after the first. */
static void ipoib_verbs_set_lso(struct ipoib_iface *iface, struct ib_ud_wr *wr,
				const struct sk_buff *skb, unsigned int headers)
{
	unsigned int more = ipoib_skb_lso_segments(skb) - 1;

	wr->wr.opcode = IB_WR_LSO;
	wr->wr.send_flags |= IB_SEND_IP_CSUM;
	wr->header = skb->data + INFINIBAND_ALEN;
	wr->hlen = headers - INFINIBAND_ALEN;
	wr->mss = skb_shinfo(skb)->gso_size;
	ipoib_count_bh(iface, tx_lso, 1);
	ipoib_count_queue(iface, IPOIB_UD_QUEUE, tx, more, more * (headers - IPOIB_HLEN));
}

static void ipoib_verbs_add(struct ipoib_verbs *verbs, struct sk_buff *skb, struct ipoib_ah *ah,
			    u32 qpn, enum ipoib_tx_plan plan) __must_hold(&verbs->lock)
{
	bool lso = plan == IPOIB_TX_HW_LSO;
	unsigned int offset = lso ? skb_tcp_all_headers(skb) : INFINIBAND_ALEN;
	struct ipoib_iface *iface = verbs->iface;
	struct ib_ud_wr *wr;

	ah->last_send = verbs->txring.head;
	wr = ipoib_txring_add(&verbs->txring, skb, offset, !lso);
	if (unlikely(!wr))
		return;
	wr->ah = ah->ibah;
	wr->remote_qpn = qpn;
	wr->remote_qkey = READ_ONCE(verbs->qkey);
	if (lso) {
		ipoib_verbs_set_lso(iface, wr, skb, offset);
	} else if (plan == IPOIB_TX_HW_CSUM) {
		wr->wr.send_flags |= IB_SEND_IP_CSUM;
		ipoib_count_bh(iface, tx_csum_hw, 1);
	}
	ipoib_count_queue(iface, IPOIB_UD_QUEUE, tx, 1, skb->len - IPOIB_HLEN);

	verbs->batch_bytes += skb->len;
}

bool ipoib_verbs_send(struct ipoib_ud *ud, struct sk_buff *skb, struct ipoib_ah *ah, u32 qpn,
		      enum ipoib_tx_plan plan, bool more)
{
	struct ipoib_verbs *verbs = to_verbs(ud);
	bool room;

	spin_lock(&verbs->lock);
	room = ipoib_txring_room(&verbs->txring);
	if (likely(room))
		ipoib_verbs_add(verbs, skb, ah, qpn, plan);
	if (!more || ipoib_txring_batch_full(&verbs->txring) || !ipoib_txring_room(&verbs->txring))
		ipoib_verbs_post(verbs);
	spin_unlock(&verbs->lock);
	return room;
}

u16 ipoib_verbs_select_queue(struct ipoib_ud *ud, struct sk_buff *skb, int channel)
{
	if (channel == IPOIB_NO_CHANNEL)
		return IPOIB_UD_QUEUE;
	/* A channel that was turned off keeps its connections until they are renewed. */
	return min_t(unsigned int, IPOIB_CHANNEL_QUEUE(channel),
		     READ_ONCE(to_verbs(ud)->iface->netdev->real_num_tx_queues) - 1);
}

/* The packet's queue mapping cannot tell which queue the stack has locked, as tc edits it. */
bool ipoib_verbs_may_batch(struct ipoib_ud *ud)
{
	struct netdev_queue *txq = to_verbs(ud)->txq;

	return netif_tx_owned(txq, smp_processor_id()) && !netif_xmit_stopped(txq);
}

static void ipoib_verbs_throttle(struct ipoib_ud *ud, unsigned int channel, bool stop)
{
	ipoib_ud_set_queue(to_verbs(ud)->iface->netdev, IPOIB_CHANNEL_QUEUE(channel), stop);
}

static int ipoib_verbs_set_channels(struct ipoib_ud *ud, unsigned int nr_channels)
{
	const struct ipoib_iface *iface = to_verbs(ud)->iface;
	unsigned int queues = IPOIB_CHANNEL_QUEUE(nr_channels);
	struct net_device *netdev = iface->netdev;

	/* The RX queues stay a provider's, even after its interface has changed to verbs. */
	return netif_set_real_num_queues(netdev, queues,
					 iface->enhanced ? netdev->real_num_rx_queues :
							   min(queues, netdev->num_rx_queues));
}

static int ipoib_verbs_set_moderation(struct ipoib_ud *ud, struct ipoib_moderation moderation)
{
	return ipoib_cq_moderate(&to_verbs(ud)->cq, moderation);
}

/* An address handle is in use until the TX ring has passed its last send. */
static bool ipoib_verbs_ah_in_use(struct ipoib_ud *ud, const struct ipoib_ah *ah)
{
	const struct ipoib_txring *txring = &to_verbs(ud)->txring;
	unsigned int tail = READ_ONCE(txring->tail);

	return ah->last_send - tail < READ_ONCE(txring->head) - tail;
}

static int ipoib_verbs_attach(struct ipoib_ud *ud, const struct ib_sa_mcmember_rec *rec)
{
	union ib_gid mgid = rec->mgid;

	return ib_attach_mcast(to_verbs(ud)->qp, &mgid, be16_to_cpu(rec->mlid));
}

static int ipoib_verbs_detach(struct ipoib_ud *ud, union ib_gid mgid, u16 mlid)
{
	return ib_detach_mcast(to_verbs(ud)->qp, &mgid, mlid);
}

static int ipoib_verbs_set_link(struct ipoib_ud *ud, u32 qkey, unsigned int mtu)
{
	struct ipoib_verbs *verbs = to_verbs(ud);
	struct ib_qp_attr attr = { .qkey = qkey };
	int err;

	err = ib_modify_qp(verbs->qp, &attr, IB_QP_QKEY);
	if (err)
		return err;
	WRITE_ONCE(verbs->qkey, qkey);
	WRITE_ONCE(verbs->mtu, mtu);
	return 0;
}

/* The HCA must have let go of every buffer. */
static void ipoib_verbs_release_rings(struct ipoib_verbs *verbs)
{
	ipoib_txring_destroy(&verbs->txring);
	ipoib_rxring_release(&verbs->rxring);
}

/* An HCA that refuses the reset keeps the buffers until the next try, or the QP's end. */
static int ipoib_verbs_reset(struct ipoib_verbs *verbs)
{
	int err = ipoib_qp_move(verbs->qp, IB_QPS_RESET, 0);

	if (err)
		return err;
	/* An HCA may leave completions behind, and they point to the buffers. */
	ipoib_cq_discard(&verbs->cq);
	ipoib_verbs_release_rings(verbs);
	return 0;
}

static int ipoib_verbs_create_rings(struct ipoib_verbs *verbs)
{
	const struct ipoib_config *config = &verbs->iface->config;
	struct ipoib_rxring_attr attr = {
		.cq		= &verbs->cq,
		.qp		= verbs->qp,
		.pages		= 1,
		.datagram	= true,
		.ceiling	= config->recv_depth,
		.done		= ipoib_verbs_received,
		.empty		= ipoib_verbs_rxring_empty,
	};
	struct ib_qp_cap cap = {
		.max_send_wr	= verbs->cap.max_send_wr,
		.max_send_sge	= verbs->ud.max_sge,
	};

	if (READ_ONCE(ipoib_params.ud_inline))
		cap.max_inline_data = verbs->cap.max_inline_data;
	ipoib_rxring_init(&verbs->rxring, &attr);
	ipoib_rxring_set_floor(&verbs->rxring, config->recv_depth);
	return ipoib_txring_create(&verbs->txring, verbs->iface, verbs->qp, config->send_depth,
				   &cap, ipoib_verbs_sent);
}

static int ipoib_verbs_ready_qp(struct ipoib_verbs *verbs)
{
	struct ib_qp_attr attr = {
		.qp_state	= IB_QPS_INIT,
		.pkey_index	= verbs->iface->link.pkey_index,
		.port_num	= verbs->iface->port->num,
	};

	return ib_modify_qp(verbs->qp, &attr,
			    IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY) ?:
	       ipoib_rxring_fill(&verbs->rxring) ?:
	       ipoib_qp_move(verbs->qp, IB_QPS_RTR, 0) ?:
	       ipoib_qp_move(verbs->qp, IB_QPS_RTS, IB_QP_SQ_PSN);
}

static int ipoib_verbs_start(struct ipoib_ud *ud)
{
	struct ipoib_verbs *verbs = to_verbs(ud);
	int err;

	ipoib_assert_worker(verbs->iface);

	err = ipoib_verbs_reset(verbs) ?: ipoib_verbs_create_rings(verbs) ?:
	      ipoib_verbs_ready_qp(verbs);
	if (err) {
		ipoib_verbs_reset(verbs);
		return err;
	}
	ipoib_cq_start(&verbs->cq);
	verbs->running = true;
	return 0;
}

static void ipoib_verbs_stop(struct ipoib_ud *ud)
{
	struct ipoib_verbs *verbs = to_verbs(ud);

	ipoib_assert_worker(verbs->iface);

	verbs->running = false;
	ipoib_cq_stop(&verbs->cq);
	ipoib_verbs_reset(verbs);
	netdev_tx_reset_queue(verbs->txq);
	if (netif_running(verbs->iface->netdev))
		netif_tx_wake_queue(verbs->txq);
}

static int ipoib_verbs_create_qp(struct ipoib_verbs *verbs, u32 flags)
{
	const struct ipoib_port *port = verbs->iface->port;
	struct ib_device *ibdev = port->ibdev;
	struct ib_qp_init_attr attr = {
		.event_handler	= ipoib_verbs_qp_event,
		.qp_context	= verbs,
		.send_cq	= verbs->cq.ibcq,
		.recv_cq	= verbs->cq.ibcq,
		.cap.max_send_wr = verbs->ud.max_send_depth,
		.cap.max_recv_wr = verbs->ud.max_recv_depth,
		.cap.max_recv_sge = 2,
		.sq_sig_type	= IB_SIGNAL_REQ_WR,
		.qp_type	= IB_QPT_UD,
		.create_flags	= flags,
	};
	int spare = 0;

	if (ibdev->ops.driver_id == RDMA_DRIVER_MLX4)
		attr.cap.max_send_wr = ipoib_sq_depth(attr.cap.max_send_wr);
	if (port->offloads & IPOIB_OFFLOAD_LSO) {
		attr.create_flags |= IB_QP_CREATE_IPOIB_UD_LSO;
		if (ibdev->ops.driver_id == RDMA_DRIVER_MLX5)
			spare = min(IPOIB_MLX5_LSO_SGE, ibdev->attrs.max_send_sge - 1);
	}
	if (ibdev->attrs.kernel_cap_flags & IBK_BLOCK_MULTICAST_LOOPBACK)
		attr.create_flags |= IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;
	attr.cap.max_send_sge = min_t(int, ibdev->attrs.max_send_sge, IPOIB_MAX_SEND_SGE + spare);

	verbs->qp = ib_create_qp(port->pd, &attr);
	if (IS_ERR(verbs->qp))
		return PTR_ERR(verbs->qp);
	verbs->ud.qpn = verbs->qp->qp_num;
	verbs->ud.max_sge = min_t(int, attr.cap.max_send_sge - spare, IPOIB_MAX_SEND_SGE);
	verbs->cap = attr.cap;
	return 0;
}

/*
 * Programs can steer flows away from a QP that is marked as an interface's. mlx4 has 256 QP
 * numbers for those, so later interfaces do without.
 */
static int ipoib_verbs_create_steerable_qp(struct ipoib_verbs *verbs)
{
	u64 caps = verbs->iface->port->ibdev->attrs.device_cap_flags;

	if (caps & IB_DEVICE_MANAGED_FLOW_STEERING &&
	    !ipoib_verbs_create_qp(verbs, IB_QP_CREATE_NETIF_QP))
		return 0;
	return ipoib_verbs_create_qp(verbs, 0);
}

/*
 * max_qp_wr holds only for short gather lists on mlx5, which limits a send queue in bytes.
 * No query tells that limit, so the depth is halved until the HCA takes it.
 */
static int ipoib_verbs_create_deepest_qp(struct ipoib_verbs *verbs)
{
	unsigned int *depth = &verbs->ud.max_send_depth;
	int err;

	for (;;) {
		err = ipoib_verbs_create_steerable_qp(verbs);
		if ((err != -ENOMEM && err != -EINVAL) || *depth <= IPOIB_SAFE_SEND_DEPTH)
			return err;
		*depth /= 2;
	}
}

static void ipoib_verbs_destroy(struct ipoib_ud *ud)
{
	struct ipoib_verbs *verbs = to_verbs(ud);

	ipoib_task_stop(&verbs->repair);
	ib_destroy_qp(verbs->qp);
	ipoib_verbs_release_rings(verbs);
	ipoib_cq_destroy(&verbs->cq);
	ipoib_cq_uninit(&verbs->cq);
}

static const struct ipoib_ud_ops ipoib_verbs_ops = {
	.destroy	= ipoib_verbs_destroy,
	.start		= ipoib_verbs_start,
	.stop		= ipoib_verbs_stop,
	.set_link	= ipoib_verbs_set_link,
	.attach		= ipoib_verbs_attach,
	.detach		= ipoib_verbs_detach,
	.ah_in_use	= ipoib_verbs_ah_in_use,
	.set_channels	= ipoib_verbs_set_channels,
	.set_moderation	= ipoib_verbs_set_moderation,
	.select_queue	= ipoib_verbs_select_queue,
	.send		= ipoib_verbs_send,
	.doorbell	= ipoib_verbs_doorbell,
	.await_room	= ipoib_verbs_await_room,
	.may_batch	= ipoib_verbs_may_batch,
	.throttle	= ipoib_verbs_throttle,
};

/* Sets iface->ud if it succeeds. The TX ring may be smaller than iface->config asks for. */
int ipoib_verbs_create(struct ipoib_iface *iface, ipoib_heard_fn heard, ipoib_count_fn count)
{
	struct ipoib_verbs *verbs = kzalloc(sizeof(*verbs), GFP_KERNEL);
	struct ipoib_ud *ud;
	int err;

	if (!verbs)
		return -ENOMEM;
	ud = &verbs->ud;
	ud->ops = &ipoib_verbs_ops;
	ud->offloads = iface->port->offloads;
	ud->hears_answers = true;
	/* The HCA may round the depths up, but the CQ has room only for these. */
	ud->max_send_depth = iface->config.send_depth;
	ud->max_recv_depth = iface->config.recv_depth;
	verbs->iface = iface;
	verbs->heard = heard;
	verbs->count = count;
	verbs->txq = netdev_get_tx_queue(iface->netdev, IPOIB_UD_QUEUE);
	verbs->mtu = iface->port->max_ud_mtu;
	spin_lock_init(&verbs->lock);
	ipoib_task_init(&verbs->repair, &iface->worker, ipoib_verbs_repair);
	ipoib_cq_init(&verbs->cq, iface, IPOIB_UD_QUEUE, ipoib_verbs_batch_done);

	err = ipoib_verbs_set_channels(ud, iface->config.nr_channels) ?:
	      ipoib_cq_create(&verbs->cq, ud->max_send_depth + ud->max_recv_depth);
	if (err)
		goto uninit_cq;
	err = ipoib_verbs_create_deepest_qp(verbs);
	if (err)
		goto destroy_cq;
	/* The stack may be selecting a queue, if this takes over from another back end. */
	smp_store_release(&iface->ud, ud);
	return 0;

destroy_cq:
	ipoib_cq_destroy(&verbs->cq);
uninit_cq:
	ipoib_cq_uninit(&verbs->cq);
	/* Busy polling may still see the NAPI context. */
	synchronize_net();
	kfree(verbs);
	return err;
}

/* Runs an RCU grace period after the back end was destroyed. */
void ipoib_verbs_free(struct ipoib_ud *ud)
{
	kfree(to_verbs(ud));
}
