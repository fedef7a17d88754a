/* SPDX-License-Identifier: GPL-2.0 */
/* The data path of one connection, and the channels that connections share. */
#ifndef IPOIB_RC_H
#define IPOIB_RC_H

#include "bundle.h"
#include "rxring.h"
#include "tally.h"
#include "txring.h"

/* Flows are hashed into this many buckets. */
#define IPOIB_FLOW_BUCKETS 64

/* The bundle header that a packet gets as it is posted. Until then it can still be rerouted. */
struct ipoib_wrap {
	struct ipoib_bundle bundle;
	struct ipoib_layout layout;
};

/* A connection's entry among those that wait for their channel's CQE quota. */
struct ipoib_cqe_waiter {
	struct list_head node;
	void (*grant)(struct ipoib_cqe_waiter *waiter);
};

/**
 * struct ipoib_flow_meter - notices bulk flows that compete for one connection
 * @active_flows: the buckets that have sent since the connection last paused for a second
 * @bytes: how much each bucket has sent since it last reached 128 KiB
 * @heavy_flows: the buckets that have sent 128 KiB. Cleared after a second in which none does.
 * @heavy_switches: how often one of @heavy_flows sent another 128 KiB right after a different
 *	bucket did. At four, we ask for one more connection.
 * @last_heavy: the bucket that reached 128 KiB last
 * @last_heavy_at: jiffies when it did
 */
struct ipoib_flow_meter {
	DECLARE_BITMAP(active_flows, IPOIB_FLOW_BUCKETS);
	unsigned int bytes[IPOIB_FLOW_BUCKETS];
	DECLARE_BITMAP(heavy_flows, IPOIB_FLOW_BUCKETS);
	unsigned int heavy_switches;
	unsigned int last_heavy;
	unsigned long last_heavy_at;
};

/**
 * struct ipoib_rc - the RC QP of one connection; only rc/ writes these fields
 * @channel: the channel that the QP completes on, chosen before the QP is created
 * @channel_index: the number of @channel
 * @qpn: the number of @qp, or 0; may be read at any time
 * @qp: the QP, or NULL until it is created
 * @mtu: the connection's IP MTU, set before packets may be sent
 * @exts: the IPOIB_EXT_* that both ends agreed to, set before packets may be sent or received
 * @halted: the connection takes no more packets; written under @lock
 * @wants_more_conns: bulk flows compete for the connection; cleared when flows are spread anew
 * @crowded: the connection competes with others for its channel; cleared by @task
 * @failed: the QP is broken; never cleared
 * @doubted: the peer may have lost its end, so a new connection should replace this one
 * @heard: a packet has arrived; never cleared
 * @left_reset: the QP has left the Reset state
 * @receives: the peer may send to us
 * @window: how many descriptors of @txring may be in use; set before packets may be sent
 * @cqe_quota: how many descriptors of @txring the channel's CQ has room for; written under @lock
 * @live_epoch: the stall epoch of the channel when the connection last made progress
 * @used: jiffies of the latest packet in either direction
 * @answered: jiffies of the latest completion in either direction
 * @copy_until: jiffies until which lent pages are copied, or 0; see ipoib_rc_may_lend()
 * @task: the task to schedule when one of the flags from @wants_more_conns to @heard is set
 * @backlog: the packets that wait for the window to open; written under @lock
 * @backlog_bytes: the sum of truesize over @backlog; under @lock
 * @txring: the sends; it has no descriptors if this end never sends
 * @lock: serialises senders, and send completions that find a backlog
 * @tail_seen: the tail of @txring when a sender last looked; under @lock
 * @held_at: jiffies when a stop of the TX queue last set @crowded; under @lock
 * @sent: the packets that were posted; written under @lock
 * @dropped: how many the backlog had no room for; written under @lock
 * @meter: the load of each flow bucket; under @lock
 * @load: the work that the connection has made for its channel, in bytes; under NAPI
 * @received: the packets that were delivered; written by NAPI
 * @lost: how many sends ended in an error; written by NAPI
 * @stalls: the sends that completed late; NAPI and @task may lose each other's updates
 * @waiter: the connection's entry among those that wait for CQE quota
 * @throttle_node: the entry among the connections that keep the channel's TX queue stopped
 * @srq: the SRQ that @qp receives from, or NULL
 * @rxring: the connection's own receive buffers, if the HCA has no SRQ
 * @last_wqe: completed when the QP will take no more buffers from the SRQ
 *
 * Senders and NAPI often run on different CPUs. The fields before @txring change at most once in
 * a jiffy while the window is open. Those from @lock and from @load on are each one side's own.
 */
struct ipoib_rc {
	struct ipoib_channel *channel;
	unsigned int channel_index;
	u32 qpn;
	struct ib_qp *qp;
	unsigned int mtu;
	u8 exts;
	bool halted;
	bool wants_more_conns;
	bool crowded;
	bool failed;
	bool doubted;
	bool heard;
	bool left_reset;
	bool receives;
	unsigned int window;
	unsigned int cqe_quota;
	unsigned int live_epoch;
	unsigned long used;
	unsigned long answered;
	unsigned long copy_until;
	struct ipoib_task *task;
	struct sk_buff_head backlog;
	unsigned int backlog_bytes;
	struct ipoib_txring txring;

	spinlock_t lock;	/* guards @txring's producer side, and the backlog */
	unsigned int tail_seen;
	unsigned long held_at;
	struct ipoib_tally sent;
	unsigned int dropped;
	struct ipoib_flow_meter meter;

	unsigned int load ____cacheline_aligned_in_smp;
	struct ipoib_tally received;
	unsigned int lost;
	struct ipoib_stalls stalls;
	struct ipoib_cqe_waiter waiter;
	struct list_head throttle_node;
	struct ipoib_srq *srq;
	struct ipoib_rxring rxring;
	struct completion last_wqe;
};

bool ipoib_rc_would_wait_for_quota(const struct ipoib_rc *rc);

/* Tells whether a packet would have to wait for other connections, which may all be dead. */
static inline bool ipoib_rc_is_starved(const struct ipoib_rc *rc)
{
	return unlikely(!READ_ONCE(rc->cqe_quota)) && ipoib_rc_would_wait_for_quota(rc);
}

bool ipoib_rc_send(struct ipoib_rc *rc, struct sk_buff *skb, const struct ipoib_wrap *wrap,
		   unsigned int bucket, bool more);
bool ipoib_rc_may_lend(struct ipoib_rc *rc, const struct sk_buff *skb);
void ipoib_rc_doorbell(struct ipoib_rc *rc);
bool ipoib_rc_doubt(struct ipoib_rc *rc);
void ipoib_rc_halt(struct ipoib_rc *rc, struct sk_buff_head *unsent);

/* Stops or wakes the TX queue of a channel. */
typedef void (*ipoib_throttle_fn)(struct ipoib_iface *iface, unsigned int channel, bool stop);

int ipoib_channels_create(struct ipoib_iface *iface, ipoib_throttle_fn throttle);
void ipoib_channels_destroy(struct ipoib_iface *iface);
void ipoib_channels_close_unused(struct ipoib_iface *iface);
int ipoib_channels_moderate(struct ipoib_iface *iface, struct ipoib_moderation moderation);

#endif
