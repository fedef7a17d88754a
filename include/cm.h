/* SPDX-License-Identifier: GPL-2.0 */
/* Connected mode: which connections to accept, to open and to send on. */
#ifndef IPOIB_CM_H
#define IPOIB_CM_H

#include "flows.h"
#include "path.h"

/**
 * struct ipoib_cm_peer - connected mode's state for one peer
 * @flows: our connections with the peer, which rc/flows.c keeps
 * @wanted: a packet found no connection; see ipoib_cm_request_conn()
 * @conn_wait_expired: packets that are too big for UD no longer wait for a connection
 * @heavy: the traffic that set @wanted was bulk, or too big for UD
 * @eager: the peer has connections, and is one of the first eager_peers that do
 * @light_bytes: how much was sent as datagrams since @light_since
 * @light_since: jiffies when the latest second of datagrams began
 * @dest: the peer
 * @path: the path to the peer
 * @waiting: packets may be waiting for a connection, so @deadline is valid
 * @deadline: jiffies when @conn_wait_expired is set
 * @backoff: the delay after failed attempts to connect
 * @waiter: the entry among those that wait for the limiter of handshakes
 * @slot_until: jiffies when our handshake gives its slot in that limiter back, or 0 without one
 * @peer_req_deadline: The peer rejected our REQ with reason 28, which may mean that its own
 *	REQ crossed ours and won (RFC 4755 section 3.3). If it has not connected by this time
 *	(jiffies), we count the REJ as a failure. It is 0 if we are not waiting.
 * @failed: the latest attempt to connect failed, and none has worked since
 * @had_rfc: the latest connection was on the RFC service ID, and no attempt has failed since
 * @silent: the REQ to the RFC service ID timed out, and the legacy ID is being tried
 * @try_legacy: the next REQ goes to the legacy service ID
 * @knows_no_rfc: the peer said that it has no listener on the RFC service ID
 * @legacy_until: jiffies until which we skip the RFC service ID, or 0
 * @connects: how often the peer has gone from no connection to having one
 * @connected_at: jiffies when it last did
 *
 * The fields are written under the worker mutex, except that the data path sets @wanted and
 * @heavy, and keeps @light_bytes and @light_since, of which a lost update does no harm.
 */
struct ipoib_cm_peer {
	struct ipoib_flows flows;
	bool wanted;
	bool conn_wait_expired;
	bool heavy;
	bool eager;
	unsigned int light_bytes;
	unsigned long light_since;
	struct ipoib_dest *dest;
	struct ipoib_path *path;
	bool waiting;
	unsigned long deadline;
	struct ipoib_backoff backoff;
	struct ipoib_waiter waiter;
	unsigned long slot_until;
	unsigned long peer_req_deadline;
	bool failed;
	bool had_rfc;
	bool silent;
	bool try_legacy;
	bool knows_no_rfc;
	unsigned long legacy_until;
	unsigned int connects;
	unsigned long connected_at;
};

/* Finds or makes the peer that a REQ came from. Returns NULL if there is no room. */
typedef struct ipoib_cm_peer *(*ipoib_find_peer_fn)(struct ipoib_iface *iface,
						    const struct ipoib_addr *key);

bool ipoib_cm_request_conn(struct ipoib_cm_peer *peer, unsigned int len, bool fits_ud);

int ipoib_cm_create(struct ipoib_iface *iface, ipoib_find_peer_fn find_peer);
void ipoib_cm_destroy(struct ipoib_iface *iface);
int ipoib_cm_listen(struct ipoib_iface *iface);
void ipoib_cm_unlisten(struct ipoib_iface *iface);
void ipoib_cm_renew_all(struct ipoib_iface *iface);
void ipoib_cm_abort_all(struct ipoib_iface *iface);

void ipoib_cm_peer_init(struct ipoib_cm_peer *peer, struct ipoib_path *path);
void ipoib_cm_peer_stop(struct ipoib_cm_peer *peer);
void ipoib_cm_peer_run(struct ipoib_cm_peer *peer, enum ipoib_need need);
const char *ipoib_cm_why_unconnected(struct ipoib_cm_peer *peer);

#endif
