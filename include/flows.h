/* SPDX-License-Identifier: GPL-2.0 */
/* One peer's connections, and which of them carries each flow. */
#ifndef IPOIB_FLOWS_H
#define IPOIB_FLOWS_H

#include "conn.h"

/* Only a link of 400 Gb/s takes more than half of these. */
#define IPOIB_MAX_TX_CONNS 8U

/* What a peer that we are already connected to still needs. */
enum ipoib_need {
	IPOIB_NEED_NOTHING,
	IPOIB_NEED_RENEWAL,	/* Our settings changed, or a connection is doubted or moves. */
	IPOIB_NEED_EXTRA,	/* Bulk flows compete for one connection. */
};

/**
 * struct ipoib_flows - one peer's connections; written under the worker mutex
 * @rc: the connections to send on, repeated to fill the array, or all NULL; read under RCU
 * @rc_of_bucket: the index into @rc for each bucket of flows
 * @conns: every connection with the peer that is not closed, newest first
 * @closed: the totals of those that are
 */
struct ipoib_flows {
	struct ipoib_rc __rcu *rc[IPOIB_MAX_TX_CONNS];
	u8 rc_of_bucket[IPOIB_FLOW_BUCKETS];
	struct list_head conns;
	struct ipoib_conn_totals closed;
};

#define ipoib_for_each_conn(conn, flows) list_for_each_entry(conn, &(flows)->conns, flows_node)

static inline bool ipoib_flows_are_connected(const struct ipoib_flows *flows)
{
	return rcu_access_pointer(flows->rc[0]);
}

static inline bool ipoib_flows_are_spread(const struct ipoib_flows *flows)
{
	return rcu_access_pointer(flows->rc[0]) != rcu_access_pointer(flows->rc[1]);
}

/* Returns the connection for a bucket of flows, or NULL. */
static inline struct ipoib_rc *ipoib_flows_rc(struct ipoib_flows *flows, unsigned int bucket)
{
	return rcu_dereference_check(flows->rc[READ_ONCE(flows->rc_of_bucket[bucket])],
				     rcu_read_lock_bh_held());
}

void ipoib_flows_init(struct ipoib_flows *flows);
void ipoib_flows_add(struct ipoib_flows *flows, struct ipoib_conn *conn);
void ipoib_flows_del(struct ipoib_conn *conn);
void ipoib_flows_supersede(struct ipoib_flows *flows, struct ipoib_conn *by);
bool ipoib_flows_publish(struct ipoib_flows *flows);
bool ipoib_flows_may_move(struct ipoib_conn *conn);
void ipoib_flows_cancel_move(struct ipoib_flows *flows);
bool ipoib_flows_are_shared(struct ipoib_flows *flows);
struct ipoib_conn_totals ipoib_flows_totals(struct ipoib_flows *flows);
enum ipoib_need ipoib_flows_need(struct ipoib_flows *flows);

#endif
