// SPDX-License-Identifier: GPL-2.0
/*
 * The data path of one connection (RFC 4755).
 *
 * A connection has its own window, and a backlog for the packets that find it full. While the
 * connection makes progress, a backlog stops the TX queue; see throttle.c. Once it has stalled,
 * it delays and loses only its own packets.
 */
#include <net/tcp.h>

#include "rc.h"
#include "channel.h"
#include "log.h"
#include "qp.h"
#include "rc_qp.h"
#include "rx.h"
#include "skb.h"
#include "stats.h"

/* A peer that still has its QP acknowledges far sooner. */
#define IPOIB_RC_DOUBT_MS 50
/* After a loss that rewritten pages may have caused, lent pages are copied for this long. */
#define IPOIB_RC_COPY_TIME (600 * HZ)
/* A channel hears of each unit of load. A completion weighs as much as this many bytes. */
#define IPOIB_LOAD_UNIT		SZ_1M
#define IPOIB_COMPLETION_LOAD	SZ_4K

#define IPOIB_RC_BACKLOG_BYTES	SZ_4M
/* Above half of this, stalled connections drop new packets and TCP too stops the TX queue. */
#define IPOIB_ALL_BACKLOG_BYTES	SZ_64M
/* Flows that keep taking turns to send this much want more connections. */
#define IPOIB_HEAVY_BYTES	SZ_128K
#define IPOIB_HEAVY_SWITCHES	4
/* The kernel's own driver may send this many packets at once. */
#define IPOIB_LEGACY_BURST	128U
/* One connection gets at most half of the CQE quota, and so could not fill a larger ring. */
#define IPOIB_RC_MAX_TXRING	512U

static void ipoib_rc_touch(struct ipoib_rc *rc)
{
	unsigned long now = jiffies;

	if (READ_ONCE(rc->used) != now)
		WRITE_ONCE(rc->used, now);
}

/* Sets one of the connection's flags, and schedules its task the first time. */
static void ipoib_rc_report(struct ipoib_rc *rc, bool *flag)
{
	if (unlikely(!READ_ONCE(*flag))) {
		WRITE_ONCE(*flag, true);
		ipoib_task_schedule(rc->task);
	}
}

/* Runs in NAPI, for a completion that stands for @bytes. */
static __always_inline void ipoib_rc_completed(struct ipoib_rc *rc, unsigned int bytes)
{
	unsigned long now = jiffies;

	if (unlikely(rc->answered != now)) {
		WRITE_ONCE(rc->answered, now);
		WRITE_ONCE(rc->used, now);
	}
	rc->load += IPOIB_COMPLETION_LOAD + bytes;
	if (likely(rc->load < IPOIB_LOAD_UNIT))
		return;
	rc->load = 0;
	if (ipoib_channel_is_crowded(rc->channel, rc->qpn))
		ipoib_rc_report(rc, &rc->crowded);
}

static void ipoib_rc_qp_event(struct ib_event *event, void *context)
{
	struct ipoib_rc *rc = context;

	switch (event->event) {
	case IB_EVENT_COMM_EST:
		ipoib_rc_report(rc, &rc->heard);
		break;
	case IB_EVENT_QP_LAST_WQE_REACHED:
		complete(&rc->last_wqe);
		fallthrough;
	case IB_EVENT_QP_FATAL:
	case IB_EVENT_QP_REQ_ERR:
	case IB_EVENT_QP_ACCESS_ERR:
		ipoib_rc_report(rc, &rc->failed);
		break;
	default:
		break;
	}
}

static void ipoib_rc_received(struct ib_cq *ibcq, struct ib_wc *wc)
{
	struct ipoib_rc *rc = wc->qp->qp_context;
	struct ipoib_iface *iface = rc->channel->iface;
	struct ipoib_rx_info info = {
		.len		= wc->byte_len,
		/* Some peers ignore the smaller of the two offers, so hold them to ours. */
		.mtu		= iface->port->receive_mtu - IPOIB_ENCAP_LEN,
		.pkt_type	= PACKET_HOST,
		.exts		= rc->exts,
	};
	struct ipoib_rx_count count;

	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		if (wc->status == IB_WC_LOC_LEN_ERR)
			ipoib_rx_drop(iface, oversize);
		if (wc->status != IB_WC_WR_FLUSH_ERR)
			ipoib_count(iface, rx_wc_errors);
		ipoib_rc_report(rc, &rc->failed);
		/* The error has ended this QP, but a shared buffer serves others. */
		if (wc->qp->srq)
			ipoib_rxring_recycle(wc);
		return;
	}

	ipoib_rc_report(rc, &rc->heard);
	ipoib_rc_completed(rc, wc->byte_len);
	count = ipoib_rx_deliver(wc, &info);
	ipoib_count_bh(iface, rx_rc_packets, count.packets);
	ipoib_tally_add(&rc->received, count.packets, count.bytes);
	/* A halted connection's own queue may be in Reset by now. */
	if (wc->qp->srq || !READ_ONCE(rc->halted))
		ipoib_rxring_recycle(wc);
}

/*
 * Only a completion shows that a receiver has stopped taking packets, so sends go without one
 * only while the peer has just answered. Fewer than a batch of them can never use up the quota.
 */
static __always_inline void ipoib_rc_post(struct ipoib_rc *rc) __must_hold(&rc->lock)
{
	bool silent = jiffies - READ_ONCE(rc->answered) <= 1 && skb_queue_empty(&rc->backlog) &&
		      ipoib_channel_has_plenty(rc->channel);

	if (unlikely(ipoib_txring_post(&rc->txring, silent ? IPOIB_CQE_BATCH - 1 : 0)))
		ipoib_rc_report(rc, &rc->failed);
}

static bool ipoib_rc_is_live(const struct ipoib_rc *rc)
{
	return READ_ONCE(rc->live_epoch) == READ_ONCE(rc->channel->throttle.stall_epoch);
}

static void ipoib_rc_set_live(struct ipoib_rc *rc)
{
	WRITE_ONCE(rc->live_epoch, READ_ONCE(rc->channel->throttle.stall_epoch));
}

static __always_inline bool ipoib_rc_window_open(struct ipoib_rc *rc) __must_hold(&rc->lock)
{
	unsigned int used = rc->txring.head - rc->tail_seen;

	if (unlikely(READ_ONCE(rc->failed)))
		return false;
	if (unlikely(!ipoib_rc_is_live(rc)) && !ipoib_txring_awaited(&rc->txring))
		ipoib_rc_set_live(rc);
	if (likely(used < min(rc->window, rc->cqe_quota)))
		return true;

	used = ipoib_txring_used(&rc->txring);
	rc->tail_seen = rc->txring.head - used;
	if (used == rc->window)
		return false;
	if (used < rc->cqe_quota)
		return true;
	if (!ipoib_channel_reserve_cqes(rc->channel, rc->cqe_quota ? NULL : &rc->waiter))
		return false;
	WRITE_ONCE(rc->cqe_quota, rc->cqe_quota + IPOIB_CQE_BATCH);
	return true;
}

/* A packet that follows others in the backlog has to keep its place. This takes no lock. */
bool ipoib_rc_would_wait_for_quota(const struct ipoib_rc *rc)
{
	return skb_queue_empty_lockless(&rc->backlog) && ipoib_channel_is_exhausted(rc->channel);
}

static struct ipoib_wrap *ipoib_rc_wrap_of(struct sk_buff *skb)
{
	BUILD_BUG_ON(sizeof(struct ipoib_wrap) > sizeof(skb->cb));
	return (struct ipoib_wrap *)skb->cb;
}

static __always_inline void ipoib_rc_add(struct ipoib_rc *rc, struct sk_buff *skb)
	__must_hold(&rc->lock)
{
	unsigned int offset = INFINIBAND_ALEN, packets = 1, bytes = skb->len - IPOIB_HLEN;
	const struct ipoib_wrap *wrap = ipoib_rc_wrap_of(skb);
	struct ipoib_iface *iface = rc->txring.iface;

	/* The link address has served its purpose, and makes room for the longer header. */
	if (wrap->bundle.encap.type) {
		offset = IPOIB_HLEN - sizeof(wrap->bundle);
		memcpy(skb->data + offset, &wrap->bundle, sizeof(wrap->bundle));
		packets = wrap->layout.segments;
		bytes += (packets - 1) * wrap->layout.headers;
	}
	if (unlikely(!ipoib_txring_add(&rc->txring, skb, offset, true)))
		return;
	ipoib_skb_orphan_unconnected(skb);
	ipoib_count_queue(iface, IPOIB_CHANNEL_QUEUE(rc->channel_index), tx, packets, bytes);
	ipoib_count_bh(iface, tx_rc_packets, packets);
	ipoib_tally_add(&rc->sent, packets, bytes);
	if (packets > 1)
		ipoib_count_bh(iface, tx_bundles, 1);
	if (ipoib_txring_batch_full(&rc->txring))
		ipoib_rc_post(rc);
}

static void ipoib_rc_charge(struct ipoib_rc *rc, int bytes) __must_hold(&rc->lock)
{
	rc->backlog_bytes += bytes;
	atomic_add(bytes, &rc->channel->iface->backlog_bytes);
}

/* A connection with nothing in flight waits for quota, and so depends on the whole channel. */
static bool ipoib_rc_is_stalled(const struct ipoib_rc *rc) __must_hold(&rc->lock)
{
	const struct ipoib_throttle *throttle = &rc->channel->throttle;

	if (READ_ONCE(rc->failed))
		return true;
	if (!ipoib_txring_awaited(&rc->txring))
		return READ_ONCE(throttle->stalled);
	return !ipoib_rc_is_live(rc);
}

static bool ipoib_skb_is_from_tcp(const struct sk_buff *skb)
{
	return skb->sk && sk_fullsock(skb->sk) && sk_is_tcp(skb->sk);
}

/**
 * ipoib_rc_may_lend - decide whether a bundle is sent from pages that their owner can write to
 * @rc: the connection
 * @skb: the packet
 *
 * If the pages change after they were summed, the receiver drops the bundle and TCP sends it
 * again. That could go on for ever, so any loss ends the lending for a while.
 *
 * Return: false if the pages must be copied.
 */
bool ipoib_rc_may_lend(struct ipoib_rc *rc, const struct sk_buff *skb)
{
	unsigned long until = READ_ONCE(rc->copy_until);

	if (!ipoib_skb_is_from_tcp(skb))
		return false;
	/* A stale state costs one more loss at worst. */
	if (data_race(inet_csk(skb->sk)->icsk_ca_state >= TCP_CA_Recovery)) {
		WRITE_ONCE(rc->copy_until, (jiffies + IPOIB_RC_COPY_TIME) ?: 1);
		return false;
	}
	if (until && time_before(jiffies, until))
		return false;
	if (until)
		WRITE_ONCE(rc->copy_until, 0);
	return true;
}

/* A TCP socket limits what it has below the stack, so a few need not hold up other peers. */
static bool ipoib_rc_limits_itself(const struct ipoib_rc *rc, const struct sk_buff *skb)
	__must_hold(&rc->lock)
{
	return rc->backlog_bytes < IPOIB_RC_BACKLOG_BYTES / 2 && ipoib_skb_is_from_tcp(skb);
}

/* The channel's other connections wait too, however light, so this one should move away. */
static void ipoib_rc_hold_queue(struct ipoib_rc *rc) __must_hold(&rc->lock)
{
	ipoib_throttle_hold(&rc->channel->throttle, &rc->throttle_node);
	if (jiffies - rc->held_at < HZ)
		return;
	rc->held_at = jiffies;
	ipoib_rc_report(rc, &rc->crowded);
}

static void ipoib_rc_enqueue(struct ipoib_rc *rc, struct sk_buff *skb)
	__must_hold(&rc->lock)
{
	struct ipoib_iface *iface = rc->channel->iface;
	int all = atomic_read(&iface->backlog_bytes);
	bool scarce = all >= IPOIB_ALL_BACKLOG_BYTES / 2;
	bool stalled = ipoib_rc_is_stalled(rc);

	if (rc->backlog_bytes >= IPOIB_RC_BACKLOG_BYTES || all >= IPOIB_ALL_BACKLOG_BYTES ||
	    (stalled && scarce)) {
		ipoib_tx_drop(iface, skb, backlog);
		WRITE_ONCE(rc->dropped, rc->dropped + 1);
		return;
	}
	if (!stalled && (scarce || !ipoib_rc_limits_itself(rc, skb)))
		ipoib_rc_hold_queue(rc);
	ipoib_skb_orphan_unconnected(skb);
	ipoib_rc_charge(rc, skb->truesize);
	__skb_queue_tail(&rc->backlog, skb);
}

static void ipoib_rc_push_backlog(struct ipoib_rc *rc) __must_hold(&rc->lock)
{
	struct sk_buff *skb;

	while (!skb_queue_empty(&rc->backlog) && ipoib_rc_window_open(rc)) {
		skb = __skb_dequeue(&rc->backlog);
		ipoib_rc_charge(rc, -skb->truesize);
		ipoib_rc_add(rc, skb);
	}
	ipoib_rc_post(rc);
	if (skb_queue_empty(&rc->backlog))
		ipoib_throttle_release(&rc->channel->throttle, &rc->throttle_node);
}

/* Consumes a packet that found the window full. */
static noinline void ipoib_rc_wait(struct ipoib_rc *rc, struct sk_buff *skb)
	__must_hold(&rc->lock)
{
	bool first = skb_queue_empty(&rc->backlog);

	ipoib_rc_enqueue(rc, skb);
	if (!first)
		return;
	/* The last completion may have found no backlog. Pairs with ipoib_rc_sent(). */
	smp_mb();
	ipoib_rc_push_backlog(rc);
}

static void ipoib_rc_release_cqes(struct ipoib_rc *rc) __must_hold(&rc->lock)
{
	unsigned int spare = rc->cqe_quota - ipoib_txring_used(&rc->txring);

	if (ipoib_channel_has_plenty(rc->channel))
		return;
	spare = ipoib_channel_release_spare_cqes(rc->channel, spare);
	WRITE_ONCE(rc->cqe_quota, rc->cqe_quota - spare);
}

/* Sends that were late together make one stall. */
static noinline void ipoib_rc_late(struct ipoib_rc *rc, unsigned long latency)
{
	unsigned long since = jiffies - READ_ONCE(rc->stalls.at);

	ipoib_stalls_add(&rc->stalls, since > IPOIB_LATE_SEND, min(latency, since));
}

static noinline void ipoib_rc_send_failed(struct ipoib_rc *rc, enum ib_wc_status status)
{
	if (status != IB_WC_WR_FLUSH_ERR)
		ipoib_log_conn(rc->txring.iface, (struct ipoib_conn_info) { .local_qpn = rc->qpn },
			       IPOIB_ERROR "QP 0x%06x failed: %s", rc->qpn,
			       ib_wc_status_msg(status));
	/* A peer that is out of buffers for a moment costs a new connection. */
	if (status == IB_WC_RNR_RETRY_EXC_ERR)
		ipoib_stalls_add(&rc->stalls, 1, HZ);
	WRITE_ONCE(rc->lost, rc->lost + 1);
	ipoib_rc_report(rc, &rc->failed);
}

static void ipoib_rc_sent(struct ib_cq *ibcq, struct ib_wc *wc)
{
	struct ipoib_rc *rc = container_of(ipoib_txring_of(wc), struct ipoib_rc, txring);
	unsigned int bytes;

	if (unlikely(wc->status != IB_WC_SUCCESS))
		ipoib_rc_send_failed(rc, wc->status);
	else if (unlikely(ipoib_txring_latency(wc) > IPOIB_LATE_SEND))
		ipoib_rc_late(rc, ipoib_txring_latency(wc));
	ipoib_txring_complete(&rc->txring, wc, &bytes);
	ipoib_rc_completed(rc, bytes);
	ipoib_throttle_progress(&rc->channel->throttle);
	if (unlikely(!ipoib_rc_is_live(rc)))
		ipoib_rc_set_live(rc);

	/* Orders the new tail before the look at the backlog. Pairs with ipoib_rc_wait(). */
	smp_mb();
	if (skb_queue_empty_lockless(&rc->backlog) && ipoib_channel_has_plenty(rc->channel))
		return;
	spin_lock(&rc->lock);
	ipoib_rc_release_cqes(rc);
	if (!skb_queue_empty(&rc->backlog))
		ipoib_rc_push_backlog(rc);
	spin_unlock(&rc->lock);
}

/* The channel has reserved one batch of CQE quota for this connection, which was waiting. */
static void ipoib_rc_cqes_granted(struct ipoib_cqe_waiter *waiter)
{
	struct ipoib_rc *rc = container_of(waiter, struct ipoib_rc, waiter);

	spin_lock(&rc->lock);
	WRITE_ONCE(rc->cqe_quota, rc->cqe_quota + IPOIB_CQE_BATCH);
	ipoib_rc_push_backlog(rc);
	ipoib_rc_release_cqes(rc);
	spin_unlock(&rc->lock);
}

static void ipoib_rc_account_flow(struct ipoib_rc *rc, unsigned int bucket, unsigned int len)
	__must_hold(&rc->lock)
{
	struct ipoib_flow_meter *meter = &rc->meter;

	if (unlikely(time_after(jiffies, READ_ONCE(rc->used) + HZ)))
		bitmap_zero(meter->active_flows, IPOIB_FLOW_BUCKETS);
	__set_bit(bucket, meter->active_flows);
	meter->bytes[bucket] += len;
	if (likely(meter->bytes[bucket] < IPOIB_HEAVY_BYTES))
		return;
	if (!time_in_range(jiffies, meter->last_heavy_at, meter->last_heavy_at + HZ)) {
		bitmap_zero(meter->heavy_flows, IPOIB_FLOW_BUCKETS);
		meter->heavy_switches = 0;
	}
	if (__test_and_set_bit(bucket, meter->heavy_flows) && bucket != meter->last_heavy &&
	    ++meter->heavy_switches >= IPOIB_HEAVY_SWITCHES)
		ipoib_rc_report(rc, &rc->wants_more_conns);
	meter->bytes[bucket] = 0;
	meter->last_heavy = bucket;
	meter->last_heavy_at = jiffies;
}

/**
 * ipoib_rc_send - send a packet, or queue it behind the window
 * @rc: the connection
 * @skb: the packet, with a finished checksum or else a @wrap and a writable header
 * @wrap: the bundle header for the packet, or NULL
 * @bucket: the bucket of the packet's flow
 * @more: leave the doorbell to ipoib_rc_doorbell(), which follows within the RCU read section
 *
 * Return: false if the connection has halted; only then is @skb not consumed.
 */
bool ipoib_rc_send(struct ipoib_rc *rc, struct sk_buff *skb, const struct ipoib_wrap *wrap,
		   unsigned int bucket, bool more)
{
	if (wrap)
		*ipoib_rc_wrap_of(skb) = *wrap;
	else
		ipoib_rc_wrap_of(skb)->bundle.encap.type = 0;

	spin_lock(&rc->lock);
	if (unlikely(rc->halted)) {
		spin_unlock(&rc->lock);
		return false;
	}

	ipoib_rc_account_flow(rc, bucket, skb->len);
	if (likely(skb_queue_empty(&rc->backlog) && ipoib_rc_window_open(rc)))
		ipoib_rc_add(rc, skb);
	else
		ipoib_rc_wait(rc, skb);
	if (!more)
		ipoib_rc_post(rc);
	spin_unlock(&rc->lock);
	ipoib_rc_touch(rc);
	return true;
}

void ipoib_rc_add_totals(const struct ipoib_rc *rc, struct ipoib_conn_totals *totals)
{
	ipoib_tally_merge(&totals->tx, &rc->sent);
	ipoib_tally_merge(&totals->rx, &rc->received);
	totals->drops += READ_ONCE(rc->dropped) + READ_ONCE(rc->lost);
	ipoib_stalls_add(&totals->stalls, READ_ONCE(rc->stalls.count),
			 ipoib_stalls_recent(&rc->stalls));
}

/* Adds the buckets in use to @active_flows, and forgets that they competed for @rc. */
void ipoib_rc_take_flows(struct ipoib_rc *rc, unsigned long *active_flows)
{
	spin_lock_bh(&rc->lock);
	bitmap_or(active_flows, active_flows, rc->meter.active_flows, IPOIB_FLOW_BUCKETS);
	spin_unlock_bh(&rc->lock);
	WRITE_ONCE(rc->wants_more_conns, false);
}

void ipoib_rc_doorbell(struct ipoib_rc *rc)
{
	spin_lock(&rc->lock);
	ipoib_rc_post(rc);
	spin_unlock(&rc->lock);
}

/* Ends sending for good, and hands back the packets that never left. */
void ipoib_rc_halt(struct ipoib_rc *rc, struct sk_buff_head *unsent)
{
	spin_lock_bh(&rc->lock);
	WRITE_ONCE(rc->halted, true);
	skb_queue_splice_tail_init(&rc->backlog, unsent);
	ipoib_rc_charge(rc, -rc->backlog_bytes);
	ipoib_throttle_release(&rc->channel->throttle, &rc->throttle_node);
	ipoib_channel_cancel_wait(rc->channel, &rc->waiter);
	spin_unlock_bh(&rc->lock);
}

/* The sender would retry for many seconds, and no completion is left to prompt a repost. */
static void ipoib_rc_rxring_empty(struct ipoib_rxring *rxring)
{
	struct ipoib_rc *rc = container_of(rxring, struct ipoib_rc, rxring);

	ipoib_rc_report(rc, &rc->failed);
}

/* Runs under RCU. Marks the connection if its last sends have long gone unacknowledged. */
bool ipoib_rc_doubt(struct ipoib_rc *rc)
{
	if (!ipoib_txring_awaited(&rc->txring) ||
	    time_before(jiffies, READ_ONCE(rc->used) + msecs_to_jiffies(IPOIB_RC_DOUBT_MS)))
		return false;
	WRITE_ONCE(rc->doubted, true);
	return true;
}

/* Must precede the move to RTR. This is where connected mode takes its receive memory. */
int ipoib_rc_post_receives(struct ipoib_rc *rc)
{
	/* Only a legacy connection that the peer opened has no window of ours. */
	unsigned int floor = rc->window ? IPOIB_RXRING_START : IPOIB_LEGACY_BURST;
	struct ipoib_channel *channel = rc->channel;
	struct ipoib_rxring *rxring = rc->srq ? &rc->srq->rxring : &rc->rxring;
	int err;

	ipoib_assert_worker(channel->iface);

	if (!rc->receives)
		return 0;
	if (!rc->srq) {
		struct ipoib_rxring_attr attr = {
			.cq		= &channel->cq,
			.qp		= rc->qp,
			.pages		= ipoib_channel_rx_pages(channel),
			.ceiling	= ipoib_channel_rq_depth(channel),
			.done		= ipoib_rc_received,
			.empty		= ipoib_rc_rxring_empty,
		};

		ipoib_rxring_init(rxring, &attr);
	} else {
		/* The second SRQ may be deeper than recv_queue_size, but only for its reserve. */
		floor = min(floor, channel->srq.depth);
	}
	ipoib_rxring_set_floor(rxring, max(floor, rxring->floor));
	err = ipoib_rxring_fill(rxring);
	/* If the SRQ was filled before, NAPI adds what the floor and the reserve now ask for. */
	ipoib_cq_schedule(&channel->cq);
	return err;
}

/* Tells whether closing the connection may free buffers that were not needed for @idle jiffies. */
bool ipoib_rc_rxring_is_oversized(const struct ipoib_rc *rc, unsigned long idle)
{
	return ipoib_rxring_is_oversized(rc->srq ? &rc->srq->rxring : &rc->rxring, idle);
}

void ipoib_rc_init(struct ipoib_rc *rc, struct ipoib_task *task)
{
	rc->task = task;
	rc->used = jiffies;
	rc->answered = jiffies - HZ;
	rc->held_at = jiffies - HZ;
	rc->stalls.at = jiffies - HZ;
	rc->waiter.grant = ipoib_rc_cqes_granted;
	INIT_LIST_HEAD(&rc->waiter.node);
	INIT_LIST_HEAD(&rc->throttle_node);
	spin_lock_init(&rc->lock);
	__skb_queue_head_init(&rc->backlog);
	init_completion(&rc->last_wqe);
}

static bool ipoib_rc_has_own_rq(const struct ipoib_rc *rc)
{
	return rc->receives && !rc->channel->iface->port->has_srq;
}

static void ipoib_rc_put_receive_queue(struct ipoib_rc *rc)
{
	if (ipoib_rc_has_own_rq(rc))
		atomic_inc(&rc->channel->rq_room);
	else if (rc->srq)
		ipoib_channel_put_srq(rc->channel, rc->srq);
	rc->srq = NULL;
}

static int ipoib_rc_create_qp(struct ipoib_rc *rc, struct ib_qp_cap *cap)
{
	struct ipoib_channel *channel = rc->channel;
	struct ib_qp_init_attr attr = {
		.event_handler	= ipoib_rc_qp_event,
		.qp_context	= rc,
		.send_cq	= channel->cq.ibcq,
		.recv_cq	= channel->cq.ibcq,
		.cap		= *cap,
		.sq_sig_type	= IB_SIGNAL_REQ_WR,
		.qp_type	= IB_QPT_RC,
	};
	struct ib_qp *qp;

	if (ipoib_rc_has_own_rq(rc)) {
		if (atomic_dec_if_positive(&channel->rq_room) < 0)
			return -ENOSPC;
		attr.cap.max_recv_wr = ipoib_channel_rq_depth(channel);
		attr.cap.max_recv_sge = ipoib_channel_rx_pages(channel);
	} else if (rc->receives) {
		rc->srq = ipoib_channel_get_srq(channel);
		attr.srq = rc->srq->ibsrq;
	} else {
		/* This is the smallest queue that every HCA takes. Nothing is posted to it. */
		attr.cap.max_recv_wr = 1;
		attr.cap.max_recv_sge = 1;
	}

	qp = ib_create_qp(channel->iface->port->pd, &attr);
	if (IS_ERR(qp)) {
		ipoib_rc_put_receive_queue(rc);
		return PTR_ERR(qp);
	}
	rc->qp = qp;
	WRITE_ONCE(rc->qpn, qp->qp_num);
	*cap = attr.cap;
	return 0;
}

/* A shared connection can carry bundles, so fewer sends fill the link. */
static unsigned int ipoib_rc_ring_size(const struct ipoib_rc *rc, unsigned int scale)
{
	unsigned int depth = rc->channel->iface->config.send_depth;

	return clamp(rc->receives ? depth / 4 * scale : depth / 2, IPOIB_CQE_BATCH,
		     IPOIB_RC_MAX_TXRING);
}

/* With few RNR retries, a window that grew with the rate could break the connection. */
void ipoib_rc_narrow_window(struct ipoib_rc *rc)
{
	rc->window = min(rc->window, ipoib_sq_depth(ipoib_rc_ring_size(rc, 1)));
}

/* Makes the QP and moves it to INIT. ipoib_rc_destroy() cleans up after a failure too. */
int ipoib_rc_create(struct ipoib_rc *rc, bool sends, bool receives)
{
	struct ipoib_iface *iface = rc->channel->iface;
	struct ib_qp_cap cap = { .max_send_wr = 1, .max_send_sge = 1 };
	struct ib_qp_attr attr = {
		.qp_state	= IB_QPS_INIT,
		.pkey_index	= iface->link.pkey_index,
		.port_num	= iface->port->num,
	};
	unsigned int size;
	int err;

	rc->receives = receives;
	size = ipoib_rc_ring_size(rc, ipoib_rate_scale(iface));
	if (sends) {
		rc->window = ipoib_sq_depth(size);
		cap.max_send_wr = rc->window;
		cap.max_send_sge = min_t(int, iface->port->ibdev->attrs.max_send_sge,
					 IPOIB_MAX_SEND_SGE);
	}

	err = ipoib_channel_get(rc->channel, ipoib_rc_received);
	if (err)
		return err;
	err = ipoib_rc_create_qp(rc, &cap);
	if (err) {
		ipoib_channel_put(rc->channel);
		return err;
	}
	err = ib_modify_qp(rc->qp, &attr,
			   IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS);
	rc->left_reset = !err;
	if (err || !sends)
		return err;
	return ipoib_txring_create(&rc->txring, iface, rc->qp, size, &cap, ipoib_rc_sent);
}

/*
 * Resetting a QP may silently discard its completions, and shared buffers with
 * them, so those are collected first. The second pass is for any that the CQ or
 * NAPI still holds, since they point to the QP.
 */
static int ipoib_rc_reset(struct ipoib_rc *rc)
{
	int err;

	if (!rc->srq)
		ipoib_qp_move(rc->qp, IB_QPS_ERR, 0);
	else if (!ipoib_srq_detach(rc->srq, rc->qp, &rc->last_wqe))
		ipoib_channel_srq_broken(rc->channel);
	ipoib_cq_sync(&rc->channel->cq);
	err = ipoib_qp_move(rc->qp, IB_QPS_RESET, 0);
	ipoib_cq_sync(&rc->channel->cq);
	return err;
}

/* Runs in deferred free, after ipoib_rc_halt() and a grace period. */
void ipoib_rc_destroy(struct ipoib_rc *rc)
{
	struct ipoib_channel *channel = rc->channel;

	if (!rc->qp)
		return;

	if (rc->left_reset && ipoib_rc_reset(rc))
		ipoib_cq_destroy_live_qp(&channel->cq, rc->qp);
	else
		ib_destroy_qp(rc->qp);

	ipoib_txring_destroy(&rc->txring);
	ipoib_rxring_release(&rc->rxring);
	ipoib_rc_put_receive_queue(rc);
	ipoib_channel_release_cqes(channel, rc->cqe_quota);
	ipoib_channel_put(channel);
}
