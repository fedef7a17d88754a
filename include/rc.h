/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_RC_H
#define IPOIB_RC_H

#include "lane.h"
#include "ring.h"

/**
 * struct ipoib_rc - the RC QP of one connection
 * @lane: fixed at creation
 * @qp: NULL until created
 * @mtu: IP MTU; set before packets may be sent
 * @used: jiffies of the latest packet in either direction
 * @lock: guards the producer's side of @ring and the fields down to @halted
 * @ring: the send window; no slots if this end never sends
 * @credits: slots of @ring that the lane's CQ has room for
 * @backlog: packets waiting for the window
 * @backlog_bytes: their true size
 * @halted: takes no more packets
 * @failed: the QP is broken; never cleared
 * @heard: a packet has arrived; never cleared
 * @receives: the peer may send to us
 * @task: kicked when @failed or @heard is set
 * @waiter: in the lane's line for credits
 * @rxq: its own buffers, if the adapter has no SRQ
 * @last_wqe: the QP will take no more buffers from the SRQ
 */
struct ipoib_rc {
	struct ipoib_lane *lane;
	struct ib_qp *qp;
	unsigned int mtu;
	unsigned long used;
	spinlock_t lock;	/* see above */
	struct ipoib_ring ring;
	unsigned int credits;
	struct sk_buff_head backlog;
	unsigned int backlog_bytes;
	bool halted;
	bool failed;
	bool heard;
	bool receives;
	struct ipoib_task *task;
	struct ipoib_waiter waiter;
	struct ipoib_rxq rxq;
	struct completion last_wqe;
};

void ipoib_rc_init(struct ipoib_rc *rc, struct ipoib_lane *lane, struct ipoib_task *task);
int ipoib_rc_create(struct ipoib_rc *rc, bool sends, bool receives, u16 pkey_index);
void ipoib_rc_destroy(struct ipoib_rc *rc);
int ipoib_rc_post_receives(struct ipoib_rc *rc);
void ipoib_rc_halt(struct ipoib_rc *rc, struct sk_buff_head *unsent);
bool ipoib_rc_send(struct ipoib_rc *rc, struct sk_buff *skb);
void ipoib_rc_flush(struct ipoib_rc *rc);

#endif
