/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_CM_H
#define IPOIB_CM_H

#include "path.h"
#include "rc.h"

#define IPOIB_MAX_TX_CONNS 4U

/* What more a peer that we are connected to needs. */
enum ipoib_need {
	IPOIB_NEED_NOTHING,
	IPOIB_NEED_RENEWAL,	/* our settings have changed since the handshake */
	IPOIB_NEED_EXTRA,	/* busy flows share a connection */
};

/**
 * struct ipoib_cm_peer - our connections with one peer
 * @rc: those to send on, repeated to fill the array, or none at all; read under RCU
 * @sender: the index into @rc for each bucket of flows
 * @wanted: a packet found @rc NULL; set by the data path
 * @conn_wait_expired: packets too big for UD no longer wait; read by the data path
 * @path: the way to the peer, and through it the peer itself
 * @conns: newest first
 * @waiting: @deadline is valid
 * @deadline: when to become impatient
 * @backoff: after failures
 * @waiter: to begin a handshake
 * @peer_req_deadline: if not 0, its REJ may have settled a crossing, and it has until then to connect
 * @failed: the latest attempt did, and none has worked since
 * @try_legacy: the next REQ goes to the legacy service ID
 * @knows_no_rfc: the peer said that it has no listener on the RFC service ID
 * @legacy_until: if not 0, skip the RFC service ID until then
 *
 * All are written under the control mutex, except for setting @wanted.
 */
struct ipoib_cm_peer {
	struct ipoib_rc __rcu *rc[IPOIB_MAX_TX_CONNS];
	u8 sender[IPOIB_FLOW_BUCKETS];
	bool wanted;
	bool conn_wait_expired;
	struct ipoib_path *path;
	struct list_head conns;
	bool waiting;
	unsigned long deadline;
	struct ipoib_backoff backoff;
	struct ipoib_waiter waiter;
	unsigned long peer_req_deadline;
	bool failed;
	bool try_legacy;
	bool knows_no_rfc;
	unsigned long legacy_until;
};

/**
 * struct ipoib_cm - an interface's connected mode
 * @listener: on the RFC and the legacy service ID, while the interface is up
 * @find_peer: finds or makes the peer that a REQ came from
 * @lock: guards @conns and @unread, which the listeners' callback adds to
 * @conns: every connection that is not closed
 * @unread: REQs that the control thread has not answered
 * @admitted: connections that have a peer; under the control mutex
 * @receivers: those of them that we receive on; under the control mutex
 * @generation: of the settings that a handshake fixes; under the control mutex
 * @renewed: jiffies when @generation began; under the control mutex
 * @handshakes: limits our REQs that await an answer
 */
struct ipoib_cm {
	struct ib_cm_id *listener[2];
	struct ipoib_cm_peer *(*find_peer)(struct ipoib_iface *iface,
					   const struct ipoib_addr *key);
	spinlock_t lock;	/* see above */
	struct list_head conns;
	unsigned int unread;
	unsigned int admitted;
	unsigned int receivers;
	unsigned int generation;
	unsigned long renewed;
	struct ipoib_limiter handshakes;
};

/* The connection for a bucket of flows, or NULL. */
static inline struct ipoib_rc *ipoib_cm_sender(struct ipoib_cm_peer *peer, unsigned int bucket)
{
	return rcu_dereference_check(peer->rc[READ_ONCE(peer->sender[bucket])],
				     rcu_read_lock_bh_held());
}

void ipoib_cm_init(struct ipoib_iface *iface,
		   struct ipoib_cm_peer *(*find_peer)(struct ipoib_iface *iface,
						      const struct ipoib_addr *key));
void ipoib_cm_destroy(struct ipoib_iface *iface);
int ipoib_cm_listen(struct ipoib_iface *iface);
void ipoib_cm_unlisten(struct ipoib_iface *iface);
void ipoib_cm_renew_all(struct ipoib_iface *iface);
void ipoib_cm_abort_all(struct ipoib_iface *iface);

void ipoib_cm_peer_init(struct ipoib_cm_peer *peer, struct ipoib_path *path);
bool ipoib_cm_is_connecting(struct ipoib_cm_peer *peer);
void ipoib_cm_peer_run(struct ipoib_cm_peer *peer, enum ipoib_need need);

#endif
