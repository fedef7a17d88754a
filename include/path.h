/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_PATH_H
#define IPOIB_PATH_H

#include <rdma/ib_sa.h>

#include "dest.h"

enum ipoib_path_state {
	IPOIB_PATH_IDLE,
	IPOIB_PATH_QUERYING,
	IPOIB_PATH_ANSWERED,
};

/**
 * struct ipoib_path - the SA's way to one peer
 * @dest: the peer
 * @rec: the latest good record, if @dest has an address handle
 * @reversible: @rec may be used for a connection
 * @stale: ask again, and keep using @rec meanwhile
 * @one_way: the SA refused a reversible path, so the next query asks for any
 * @backoff: after failed queries
 * @queried: jiffies of the latest query
 * @waiter: to make one
 * @lid: that of @rec; read at any time
 * @heard_lid: where the peer's latest multicast came from; written by NAPI
 * @refresh_requested: the peer may have moved; set from any context
 * @lock: guards the fields below it, which the SA's callback shares
 * @state: of the query
 * @query: while asking
 * @query_id: while asking
 * @status: once answered
 * @answer: once answered well
 * @answered: the callback has run
 *
 * The fields down to @lid belong to the control mutex.
 */
struct ipoib_path {
	struct ipoib_dest *dest;
	struct sa_path_rec rec;
	bool reversible;
	bool stale;
	bool one_way;
	struct ipoib_backoff backoff;
	unsigned long queried;
	struct ipoib_waiter waiter;
	u32 lid;
	u32 heard_lid;
	bool refresh_requested;
	spinlock_t lock;	/* see above */
	enum ipoib_path_state state;
	struct ib_sa_query *query;
	int query_id;
	int status;
	struct sa_path_rec answer;
	struct completion answered;
};

void ipoib_path_init(struct ipoib_path *path, struct ipoib_dest *dest);
void ipoib_path_stop(struct ipoib_path *path);
void ipoib_path_destroy(struct ipoib_path *path);
void ipoib_path_new_sm(struct ipoib_path *path);
void ipoib_path_request_refresh(struct ipoib_path *path);
void ipoib_path_run(struct ipoib_path *path, bool wanted);

#endif
