/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_DEST_H
#define IPOIB_DEST_H

#include <linux/rhashtable.h>
#include <linux/skbuff.h>

#include "worker.h"
#include "wire.h"

struct ipoib_iface;

/**
 * struct ipoib_dest - what peers and groups have in common
 * @hash: in the table
 * @addr: the key: the link address with its flags zeroed
 * @ah: how to reach it by UD; written under the control mutex
 * @used: jiffies of the latest packet sent to it
 * @epoch: the table's epoch when it was last looked at; under the control mutex
 * @flags: of the link address that a recent packet was sent to
 * @no_listeners: a group that nobody listens to; written under the control mutex
 * @has_pending: @pending has packets, or its last is on its way; written under the hold lock
 * @pending: packets that wait for a route; under the hold lock
 * @pending_bytes: their true size; under the hold lock
 * @error: the last thing that went wrong, in one word; under the control mutex
 * @iface: owner
 * @task: the peer's or group's own work
 * @node: in the set of its kind; under the table's lock
 * @ready: in the table's ready list; under the table's lock
 * @removed: can no longer become ready; under the table's lock
 * @free_work: after removal
 */
struct ipoib_dest {
	struct rhash_head hash;
	struct ipoib_addr addr;
	struct ipoib_ah __rcu *ah;
	unsigned long used;
	unsigned int epoch;
	u8 flags;
	bool no_listeners;
	bool has_pending;
	struct sk_buff_head pending;
	unsigned int pending_bytes;
	char error[16];
	struct ipoib_iface *iface;
	struct ipoib_task task;
	struct list_head node;
	struct list_head ready;
	bool removed;
	struct ipoib_free_work free_work;
};

/**
 * struct ipoib_dest_set - all peers, or all groups
 * @list: only a holder of the control mutex removes from it
 * @count: of @list
 * @limit: above which @evict is kicked
 * @evict: makes room
 */
struct ipoib_dest_set {
	struct list_head list;
	unsigned int count;
	unsigned int limit;
	struct ipoib_task evict;
};

/**
 * struct ipoib_dests - an interface's destinations
 * @table: by link address; read under RCU
 * @removals: from @table, each counted before its grace period; under @lock
 * @epoch: grows when the SA may have changed its mind; under the control mutex
 * @pending_lock: guards all held packets; never taken while a route is in place
 * @pending_bytes: their true size
 * @lock: guards the lists
 * @peers: unicast destinations
 * @groups: multicast destinations
 * @ready: destinations whose held packets should be tried again
 * @release: tries them
 */
struct ipoib_dests {
	struct rhashtable table;
	unsigned long removals;
	unsigned int epoch;
	spinlock_t pending_lock;	/* see above */
	unsigned int pending_bytes;
	spinlock_t lock;	/* see above */
	struct ipoib_dest_set peers;
	struct ipoib_dest_set groups;
	struct list_head ready;
	struct ipoib_task release;
};

int ipoib_dests_create(struct ipoib_iface *iface, void (*release)(struct ipoib_task *task));
void ipoib_dests_destroy(struct ipoib_iface *iface);
struct ipoib_dest *ipoib_dests_next(struct ipoib_iface *iface, struct ipoib_dest_set *set,
				    struct ipoib_dest *prev);
void ipoib_dests_trim(struct ipoib_iface *iface, struct ipoib_dest_set *set,
		      bool (*evictable)(struct ipoib_dest *dest),
		      void (*evict)(struct ipoib_dest *dest));
struct ipoib_dest *ipoib_dests_pop_ready(struct ipoib_iface *iface);

struct ipoib_dest *ipoib_dest_find(struct ipoib_iface *iface, const struct ipoib_addr *key);
struct ipoib_dest *ipoib_dest_find_rcu(struct ipoib_iface *iface, const struct ipoib_addr *key);
struct ipoib_dest *ipoib_dest_insert(struct ipoib_iface *iface, struct ipoib_dest *dest,
				     const struct ipoib_addr *key,
				     void (*run)(struct ipoib_task *task));
void ipoib_dest_remove(struct ipoib_dest *dest, void (*free)(struct ipoib_free_work *free_work));
void ipoib_dest_touch(struct ipoib_dest *dest, u8 flags);
void ipoib_dest_set_sa_error(struct ipoib_dest *dest, const char *request, int err);
void ipoib_dest_set_ah(struct ipoib_dest *dest, struct ipoib_ah *ah);

void ipoib_dest_enqueue(struct ipoib_dest *dest, struct sk_buff *skb, bool urgent);
void ipoib_dest_enqueue_head(struct ipoib_dest *dest, struct sk_buff_head *packets);
struct sk_buff *ipoib_dest_dequeue(struct ipoib_dest *dest);
void ipoib_dest_wake(struct ipoib_dest *dest);
void ipoib_dest_requeue(struct ipoib_dest *dest, struct sk_buff_head *packets);
void ipoib_dest_purge(struct ipoib_dest *dest);

#define ipoib_dest_set_error(dest, ...) snprintf((dest)->error, sizeof((dest)->error), __VA_ARGS__)

static inline bool ipoib_dest_has_pending(const struct ipoib_dest *dest)
{
	return READ_ONCE(dest->has_pending);
}

#endif
