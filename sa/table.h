/* SPDX-License-Identifier: GPL-2.0 */
/* The state that dest.c and pending.c share. */
#ifndef IPOIB_TABLE_H
#define IPOIB_TABLE_H

#include <linux/rhashtable.h>

#include "dest.h"

/**
 * struct ipoib_dest_set - all peers, or all groups
 * @list: the destinations; only a holder of the worker mutex removes one
 * @count: the length of @list
 * @limit: the @count above which @trim is scheduled
 * @trim: evicts destinations until @count is within @limit
 */
struct ipoib_dest_set {
	struct list_head list;
	unsigned int count;
	unsigned int limit;
	struct ipoib_task trim;
};

/**
 * struct ipoib_dests - an interface's destinations
 * @table: the destinations by link address; read under RCU
 * @lock: the table's lock
 * @sets: the destinations by kind
 * @pending_lock: the pending lock, which is not taken for a packet that can be sent at once
 * @pending_bytes: the sum of truesize over all pending packets
 * @ready: the destinations whose pending packets should be tried again
 * @resume_task: calls @resume for each of those, when the datagram back end has room
 * @resume: sends a destination's pending packets
 */
struct ipoib_dests {
	struct rhashtable table;
	spinlock_t lock;		/* guards changes to @table, and @sets and @ready */
	struct ipoib_dest_set sets[IPOIB_NR_DEST_KINDS];
	spinlock_t pending_lock;	/* guards every pending queue, and @pending_bytes */
	unsigned int pending_bytes;
	struct list_head ready;
	struct ipoib_task resume_task;
	void (*resume)(struct ipoib_dest *dest);
};

void ipoib_pending_resume(struct ipoib_task *task);

#endif
