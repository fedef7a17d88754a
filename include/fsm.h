/* SPDX-License-Identifier: GPL-2.0 */
/* The decisions of connected mode, as pure functions. */
#ifndef IPOIB_FSM_H
#define IPOIB_FSM_H

#include "wire.h"

enum ipoib_state {
	IPOIB_ST_IDLE,		/* Our REQ has not been sent yet. */
	IPOIB_ST_REQ_SENT,
	IPOIB_ST_ABANDONED,	/* Our REQ lost to a crossing one, and awaits its answer. */
	IPOIB_ST_REQ_RCVD,
	IPOIB_ST_REP_SENT,
	IPOIB_ST_ESTABLISHED,
	IPOIB_ST_DREQ_SENT,
	IPOIB_ST_CLOSED,
	IPOIB_NR_STATES
};

/* Events that are pending together are handled in this order. */
enum ipoib_event {
	IPOIB_EV_OPEN,		/* We want this connection. */
	IPOIB_EV_ACCEPT,	/* We take the peer's REQ. */
	IPOIB_EV_REFUSE,	/* We will not, or cannot, take the peer's REQ or REP. */
	IPOIB_EV_YIELD,		/* The peer's REQ beat ours. */
	IPOIB_EV_REP,
	IPOIB_EV_RTU,		/* An RTU came, or the CM says that none is needed. */
	IPOIB_EV_DATA,		/* The first packet came. */
	IPOIB_EV_REJ,
	IPOIB_EV_DREQ,
	IPOIB_EV_DREP,
	IPOIB_EV_TIMEOUT,	/* The CM ran out of retries. */
	IPOIB_EV_ERROR,		/* The QP failed. */
	IPOIB_EV_CLOSE,		/* Close, and await the answer. */
	IPOIB_EV_ABORT,		/* Close now. */
	IPOIB_NR_EVENTS
};

enum ipoib_action {
	IPOIB_DO_NOTHING,
	IPOIB_DO_REQ,
	IPOIB_DO_REP,
	IPOIB_DO_RTU,
	IPOIB_DO_REJ,
	IPOIB_DO_NOTIFY,	/* Tell the CM that data stands in for the RTU. */
	IPOIB_DO_DREQ,
	IPOIB_DO_DREP,
};

struct ipoib_step {
	enum ipoib_state next;
	enum ipoib_action action;
};

enum ipoib_verdict {
	IPOIB_ACCEPT,
	IPOIB_ACCEPT_AND_YIELD,
	IPOIB_REJECT,
};

/* What a failed attempt to connect tells us about the next one. */
enum ipoib_retry {
	IPOIB_RETRY_BACKOFF,
	IPOIB_RETRY_LEGACY,	/* Try the legacy service ID at once. */
	IPOIB_RETRY_AFTER_PEER,	/* The peer's own REQ is probably on the way. */
};

extern const char *const ipoib_state_names[IPOIB_NR_STATES];
extern const char *const ipoib_event_names[IPOIB_NR_EVENTS];

struct ipoib_step ipoib_fsm_step(enum ipoib_state state, enum ipoib_event event);
enum ipoib_event ipoib_fsm_action_failed(enum ipoib_action action);
bool ipoib_fsm_may_send(enum ipoib_service service, bool active);
bool ipoib_fsm_may_receive(enum ipoib_service service, bool active);
bool ipoib_fsm_serves_us(enum ipoib_state state, enum ipoib_service service, bool active);
enum ipoib_verdict ipoib_fsm_arbitrate(enum ipoib_service service, bool our_req_is_out,
				       const struct ipoib_addr *ours,
				       const struct ipoib_addr *theirs);
enum ipoib_retry ipoib_fsm_retry(enum ipoib_service service, enum ipoib_event cause,
				 unsigned int rej_reason);

#endif
