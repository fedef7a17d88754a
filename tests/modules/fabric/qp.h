/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_QP_H
#define SIMFAB_QP_H

#include <linux/hrtimer.h>

#include "adapter.h"
#include "irq.h"
#include "rq.h"
#include "sq.h"

/* What ib_modify_qp() sets and a reset clears. The PSNs advance with the traffic. */
struct simfab_qp_context {
	struct simfab_address to;
	u32 dest_qpn;
	u32 qkey;
	u32 sq_psn;
	u32 rq_psn;
	enum ib_mtu path_mtu;
	u16 pkey_index;
	u8 timeout;
	u8 retry_cnt;
	u8 rnr_retry;
	u8 min_rnr_timer;
};

/**
 * struct simfab_qp - a queue pair
 * @ibqp: the core's object
 * @adapter: owner
 * @kind: which counters it uses
 * @count: those counters
 * @create_flags: as created
 * @signal_all: every send gives a completion
 * @offloads_csum: the adapter finishes and verifies checksums on this QP
 * @rq: @own_rq or an SRQ's
 * @port: its port; the first until it is given one
 * @node: in the adapter's table
 * @ready: on the engine's list
 * @source: its events
 * @sq: send queue
 * @own_rq: receive queue, of no depth if there is an SRQ
 * @held: room for a copy of the receive that a message in progress has taken; constant
 * @held_charge: the memory of @held
 * @holding: @held is in use
 * @state: changed only by simfab_qp_set_state()
 * @ctx: attributes
 * @reached_rts: it has been in RTS since its last reset
 * @established: a message has arrived since then
 * @receive_only: it accepted a connection on the legacy IPoIB service ID
 * @last_wqe_due: the last-WQE event is yet to be raised
 * @waiting: the first send awaits a timeout or an RNR delay
 * @acked: bytes of the first send that have been acknowledged
 * @retries: timeouts and sequence errors that the first send has had
 * @rnr_retries: RNR NAKs that it has had
 * @timer: ends @waiting
 *
 * The fields up to @rq are constant; the rest are under the fabric lock.
 */
struct simfab_qp {
	struct ib_qp ibqp;
	struct simfab_adapter *adapter;
	enum simfab_kind kind;
	u64 *count;
	u32 create_flags;
	bool signal_all;
	bool offloads_csum;
	struct simfab_rq *rq;

	struct simfab_port *port;
	struct hlist_node node;
	struct list_head ready;
	struct simfab_source source;
	struct simfab_sq sq;
	struct simfab_rq own_rq;
	struct simfab_recv *held;
	struct simfab_charge held_charge;
	bool holding;
	enum ib_qp_state state;
	struct simfab_qp_context ctx;
	bool reached_rts;
	bool established;
	bool receive_only;
	bool last_wqe_due;
	bool waiting;
	u32 acked;
	u8 retries;
	u8 rnr_retries;
	struct hrtimer timer;
};

static inline struct simfab_qp *to_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct simfab_qp, ibqp);
}

__printf(3, 4) __cold
void simfab_qp_violation(struct simfab_qp *qp, enum simfab_check check, const char *fmt, ...);

extern const struct ib_device_ops simfab_qp_ops;

struct simfab_qp *simfab_qp_find(struct simfab_port *port, u32 qpn);
void simfab_qp_set_state(struct simfab_qp *qp, enum ib_qp_state state);
void simfab_qp_reset_all(struct simfab_adapter *adapter);

#endif
