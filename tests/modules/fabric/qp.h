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

struct simfab_cqe;

/**
 * struct simfab_queue_ops - how the transport reaches a QP's rings, under the fabric lock
 * @next_send: Return the oldest send that has not been carried out, or NULL.
 * @complete_send: End that send.
 * @take_recv: Consume a buffer for @pkt, or for a flush if that is NULL. Return NULL if there
 *	is none. The result is valid until the next call.
 * @complete_recv: End a buffer. @pkt is NULL for a flush.
 * @raise: Raise an event of the QP.
 * @reset: Forget what is in the rings.
 */
struct simfab_queue_ops {
	struct simfab_send *(*next_send)(struct simfab_qp *qp);
	void (*complete_send)(struct simfab_qp *qp, enum ib_wc_status status);
	const struct simfab_recv *(*take_recv)(struct simfab_qp *qp,
					       const struct simfab_packet *pkt);
	void (*complete_recv)(struct simfab_qp *qp, struct simfab_cqe *cqe,
			      const struct simfab_packet *pkt);
	void (*raise)(struct simfab_qp *qp, enum ib_event_type event);
	void (*reset)(struct simfab_qp *qp);
};

/**
 * struct simfab_qp - a queue pair
 * @ibqp: the core's object; a front end uses only its number and type
 * @ops: its rings. Those of a front end take the place of @rq, @source, @sq and @own_rq.
 * @has_srq: it receives from an SRQ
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
	const struct simfab_queue_ops *ops;
	bool has_srq;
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
extern const struct simfab_queue_ops simfab_verbs_queues;

void simfab_qp_init(struct simfab_qp *qp, struct simfab_port *port, enum simfab_kind kind,
		    const struct simfab_queue_ops *ops);
struct simfab_qp *simfab_qp_find(struct simfab_port *port, u32 qpn);
void simfab_qp_set_state(struct simfab_qp *qp, enum ib_qp_state state);
void simfab_qp_reset_all(struct simfab_adapter *adapter);

#endif
