/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_RC_H
#define IPOIB_RC_H

#include "bundle.h"
#include "channel.h"
#include "txring.h"

/* Flows are hashed into this many. */
#define IPOIB_FLOW_BUCKETS 64

/* How a packet is to be wrapped as it is posted. Until then it can still be rerouted. */
struct ipoib_wrap {
	struct ipoib_bundle bundle;
	struct ipoib_layout layout;
};

/**
 * struct ipoib_rc - the RC QP of one connection
 * @channel: chosen by the owner before the QP is created
 * @qp: NULL until created
 * @mtu: IP MTU; set before packets may be sent
 * @exts: IPOIB_FEATURE_* agreed; set before packets may be sent or received
 * @used: jiffies of the latest packet in either direction
 * @lock: guards the producer's side of @ring and the fields down to @halted
 * @ring: the send window; no slots if this end never sends
 * @window: slots of @ring that the QP has room for
 * @cqe_quota: slots of @ring that the lane's CQ has room for
 * @backlog: packets waiting for the window
 * @backlog_bytes: their true size
 * @active_flows: buckets that have sent since the connection last paused
 * @load: bytes of each bucket since it last counted as heavy
 * @heavy_flows: buckets that have done so since a second passed without any
 * @heavy_switches: times that one of those did again, after another
 * @heavy: the bucket that last did
 * @heavy_at: jiffies then
 * @halted: takes no more packets
 * @wants_more_conns: heavy buckets take turns; cleared by the owner
 * @failed: the QP is broken; never cleared
 * @heard: a packet has arrived; never cleared
 * @left_reset: the QP has left Reset
 * @receives: the peer may send to us
 * @task: kicked when @wants_more_conns, @failed or @heard is set
 * @waiter: in the lane's line for credits
 * @rxring: its own buffers, if the adapter has no SRQ
 * @last_wqe: the QP will take no more buffers from the SRQ
 */
struct ipoib_rc {
	struct ipoib_channel *channel;
	struct ib_qp *qp;
	unsigned int mtu;
	u8 exts;
	unsigned long used;
	spinlock_t lock;	/* see above */
	struct ipoib_txring ring;
	unsigned int window;
	unsigned int cqe_quota;
	struct sk_buff_head backlog;
	unsigned int backlog_bytes;
	DECLARE_BITMAP(active_flows, IPOIB_FLOW_BUCKETS);
	unsigned int load[IPOIB_FLOW_BUCKETS];
	DECLARE_BITMAP(heavy_flows, IPOIB_FLOW_BUCKETS);
	unsigned int heavy_switches;
	unsigned int heavy;
	unsigned long heavy_at;
	bool halted;
	bool wants_more_conns;
	bool failed;
	bool heard;
	bool left_reset;
	bool receives;
	struct ipoib_task *task;
	struct ipoib_cqe_waiter waiter;
	struct ipoib_rxring rxring;
	struct completion last_wqe;
};

void ipoib_rc_init(struct ipoib_rc *rc, struct ipoib_task *task);
int ipoib_rc_create(struct ipoib_rc *rc, bool sends, bool receives, u16 pkey_index);
void ipoib_rc_destroy(struct ipoib_rc *rc);
int ipoib_rc_post_receives(struct ipoib_rc *rc);
bool ipoib_rc_rxring_is_oversized(const struct ipoib_rc *rc, unsigned long idle);
void ipoib_rc_halt(struct ipoib_rc *rc, struct sk_buff_head *unsent);
bool ipoib_rc_send(struct ipoib_rc *rc, struct sk_buff *skb, const struct ipoib_wrap *wrap,
		   unsigned int bucket);
void ipoib_rc_read_active(struct ipoib_rc *rc, unsigned long *active_flows);
void ipoib_rc_doorbell(struct ipoib_rc *rc);

#endif
