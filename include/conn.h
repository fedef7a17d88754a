/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_CONN_H
#define IPOIB_CONN_H

#include <rdma/ib_cm.h>

#include "fsm.h"
#include "rc.h"

struct ipoib_conn;

/* How a connection reports to its owner. All run under the control mutex. */
struct ipoib_conn_ops {
	/* Decides on a REQ: returns IPOIB_EV_ACCEPT or IPOIB_EV_REFUSE. */
	enum ipoib_event (*admit)(struct ipoib_conn *conn);
	/* The state has changed. A closed connection is gone after this call. */
	void (*changed)(struct ipoib_conn *conn, enum ipoib_state from, enum ipoib_event cause);
	/* Busy flows are sharing the connection. */
	void (*wants_more_conns)(struct ipoib_conn *conn);
};

/**
 * struct ipoib_request - what a REQ was aimed at
 * @gid: the local GID it names
 * @port: the port it arrived on
 * @pkey: the partition it names
 * @bth_pkey: the partition it travelled in
 * @qp_type: the transport it asks for
 */
struct ipoib_request {
	union ib_gid gid;
	u32 port;
	u16 pkey;
	u16 bth_pkey;
	enum ib_qp_type qp_type;
};

/**
 * struct ipoib_conn - one connection, from REQ until its QP has drained
 * @rc: the data path
 * @iface: owner
 * @ops: the owner's policy
 * @id: in the IB CM
 * @service: fixed by the REQ
 * @active: we sent the REQ
 * @routed: the path leaves the subnet
 * @extra: it adds to the peer's connections, and replaces none
 * @extended: both ends made the offer of bundle.h
 * @superseded: a newer connection has taken over our packets
 * @offered: the IPOIB_FEATURE_* that we named in the handshake
 * @generation: of our settings at that time
 * @state: changed by ipoib_conn_event() alone
 * @since: jiffies when @state was entered; updated after the owner is told
 * @events: bitmap of events that the CM reported and the task has not handled
 * @remote_data: private data of the REQ or REP; written before the event is set
 * @rej_reason: of a REJ; written before the event is set
 * @notified: the first packet has been turned into an event
 * @path: while the REQ is being sent
 * @remote: the link address at the other end
 * @request: if the peer sent the REQ
 * @peer: NULL until admitted
 * @peer_node: in the peer's list
 * @node: in the interface's list
 * @task: handles events and deadlines
 * @free_work: once closed
 *
 * Unless noted otherwise, fields belong to the control mutex.
 */
struct ipoib_conn {
	struct ipoib_rc rc;
	struct ipoib_iface *iface;
	const struct ipoib_conn_ops *ops;
	struct ib_cm_id *id;
	enum ipoib_service service;
	bool active;
	bool routed;
	bool extra;
	bool extended;
	bool superseded;
	u8 offered;
	unsigned int generation;
	enum ipoib_state state;
	unsigned long since;
	unsigned long events;
	struct ipoib_private_data remote_data;
	unsigned int rej_reason;
	bool notified;
	struct sa_path_rec *path;
	struct ipoib_addr remote __aligned(4);
	struct ipoib_request request;
	struct ipoib_cm_peer *peer;
	struct list_head peer_node;
	struct list_head node;
	struct ipoib_task task;
	struct ipoib_free_work free_work;
};

struct ipoib_conn *ipoib_conn_create(struct ipoib_iface *iface, const struct ipoib_conn_ops *ops,
				     enum ipoib_service service, bool active);
void ipoib_conn_open(struct ipoib_conn *conn, const struct ipoib_addr *to,
		     struct sa_path_rec *path);
void ipoib_conn_adopt(struct ipoib_conn *conn, struct ib_cm_id *id,
		      const struct ib_cm_event *req);
bool ipoib_conn_event(struct ipoib_conn *conn, enum ipoib_event event);

#endif
