// SPDX-License-Identifier: GPL-2.0
/*
 * The table of destinations, and the packets that wait for one.
 *
 * The data path looks a destination up under RCU and takes no reference. It may
 * insert one; only the control thread removes one.
 */
#include "iface.h"

#define IPOIB_MAX_PEERS		16384
#define IPOIB_MAX_GROUPS	4096
/* Newcomers that are let in while the control thread makes room for them. */
#define IPOIB_DEST_SLACK	64
/* A destination that cannot be reached counts as idle this many times as long. */
#define IPOIB_UNREACHED_AGEING	16
#define IPOIB_PENDING_PACKETS	256
#define IPOIB_PENDING_BYTES	SZ_4M
#define IPOIB_ALL_PENDING_BYTES	SZ_16M
/* Whatever other destinations hold, each has room for this much. */
#define IPOIB_PENDING_RESERVE	SZ_4K

static const struct rhashtable_params ipoib_dest_params = {
	.head_offset		= offsetof(struct ipoib_dest, hash),
	.key_offset		= offsetof(struct ipoib_dest, addr),
	.key_len		= sizeof(struct ipoib_addr),
	.automatic_shrinking	= true,
};

int ipoib_dests_create(struct ipoib_iface *iface, void (*release)(struct ipoib_task *task))
{
	struct ipoib_dests *dests = &iface->dests;

	spin_lock_init(&dests->pending_lock);
	spin_lock_init(&dests->lock);
	INIT_LIST_HEAD(&dests->peers.list);
	INIT_LIST_HEAD(&dests->groups.list);
	INIT_LIST_HEAD(&dests->ready);
	dests->peers.limit = IPOIB_MAX_PEERS;
	dests->groups.limit = IPOIB_MAX_GROUPS;
	ipoib_task_init(&dests->release, &iface->worker, release);
	return rhashtable_init(&dests->table, &ipoib_dest_params);
}

void ipoib_dests_destroy(struct ipoib_iface *iface)
{
	ipoib_task_stop(&iface->dests.release);
	rhashtable_destroy(&iface->dests.table);
}

/* Walks a set from NULL to NULL. The control mutex keeps its members alive. */
struct ipoib_dest *ipoib_dests_next(struct ipoib_iface *iface, struct ipoib_dest_set *set,
				    struct ipoib_dest *prev)
{
	struct list_head *next;

	ipoib_assert_worker(iface);

	spin_lock_bh(&iface->dests.lock);
	next = prev ? prev->node.next : set->list.next;
	spin_unlock_bh(&iface->dests.lock);
	return next == &set->list ? NULL : list_entry(next, struct ipoib_dest, node);
}

static long ipoib_dest_idleness(struct ipoib_dest *dest, unsigned long now)
{
	long idle = max_t(long, now - READ_ONCE(dest->used), 0);

	return rcu_access_pointer(dest->ah) ? idle : idle * IPOIB_UNREACHED_AGEING;
}

/*
 * For a set's evict task. If the set is over its limit, calls @evict on the idlest that
 * @evictable. Those nearly as idle follow it, so that a flood costs no search per packet.
 */
void ipoib_dests_trim(struct ipoib_iface *iface, struct ipoib_dest_set *set,
		      bool (*evictable)(struct ipoib_dest *dest),
		      void (*evict)(struct ipoib_dest *dest))
{
	unsigned int left = IPOIB_DEST_SLACK;
	struct ipoib_dest *dest = NULL, *next;
	unsigned long now = jiffies;
	long longest = -1;

	if (READ_ONCE(set->count) <= set->limit)
		return;
	while ((dest = ipoib_dests_next(iface, set, dest)))
		if (evictable(dest))
			longest = max(longest, ipoib_dest_idleness(dest, now));
	if (longest < 0)
		return;

	for (dest = ipoib_dests_next(iface, set, NULL); dest && left; dest = next) {
		next = ipoib_dests_next(iface, set, dest);
		if (evictable(dest) && ipoib_dest_idleness(dest, now) >= longest - longest / 16) {
			evict(dest);
			left--;
		}
	}
	ipoib_task_schedule(&set->evict);
}

struct ipoib_dest *ipoib_dests_pop_ready(struct ipoib_iface *iface)
{
	struct ipoib_dest *dest;

	ipoib_assert_worker(iface);

	spin_lock_bh(&iface->dests.lock);
	dest = list_first_entry_or_null(&iface->dests.ready, struct ipoib_dest, ready);
	if (dest)
		list_del_init(&dest->ready);
	spin_unlock_bh(&iface->dests.lock);
	return dest;
}

/* @key is 4-byte aligned. */
struct ipoib_dest *ipoib_dest_find_rcu(struct ipoib_iface *iface, const struct ipoib_addr *key)
{
	return rhashtable_lookup(&iface->dests.table, key, ipoib_dest_params);
}

/* The control mutex keeps the result alive. */
struct ipoib_dest *ipoib_dest_find(struct ipoib_iface *iface, const struct ipoib_addr *key)
{
	struct ipoib_dest *dest;

	ipoib_assert_worker(iface);

	rcu_read_lock();
	dest = ipoib_dest_find_rcu(iface, key);
	rcu_read_unlock();
	return dest;
}

static struct ipoib_dest_set *ipoib_dest_set_of(struct ipoib_dest *dest)
{
	struct ipoib_dests *dests = &dest->iface->dests;

	return ipoib_addr_is_multicast(&dest->addr) ? &dests->groups : &dests->peers;
}

/**
 * ipoib_dest_insert - publish a new destination, from any context but hard IRQ
 * @iface: owner
 * @dest: zeroed, inside an object that is otherwise ready for use
 * @key: its address, without flags
 * @run: its task
 *
 * Return: @dest; or the one that got there first; or NULL if there is no room.
 */
struct ipoib_dest *ipoib_dest_insert(struct ipoib_iface *iface, struct ipoib_dest *dest,
				     const struct ipoib_addr *key,
				     void (*run)(struct ipoib_task *task))
{
	struct ipoib_dests *dests = &iface->dests;
	struct ipoib_dest *other = ERR_PTR(-ENOSPC);
	struct ipoib_dest_set *set;

	dest->iface = iface;
	dest->addr = *key;
	dest->used = jiffies;
	dest->epoch = READ_ONCE(dests->epoch);
	__skb_queue_head_init(&dest->pending);
	INIT_LIST_HEAD(&dest->ready);
	ipoib_task_init(&dest->task, &iface->worker, run);
	set = ipoib_dest_set_of(dest);

	spin_lock_bh(&dests->lock);
	if (set->count < set->limit + IPOIB_DEST_SLACK)
		other = rhashtable_lookup_get_insert_fast(&dests->table, &dest->hash,
							  ipoib_dest_params);
	if (!other) {
		list_add_tail(&dest->node, &set->list);
		WRITE_ONCE(set->count, set->count + 1);
		if (set->count > set->limit)
			ipoib_task_schedule(&set->evict);
		ipoib_task_schedule(&dest->task);
	}
	spin_unlock_bh(&dests->lock);

	if (IS_ERR(other))
		return NULL;
	return other ?: dest;
}

/*
 * A sender that found @dest earlier may still hold a packet on it and kick its
 * task, which no longer runs. So @free must call ipoib_dest_purge().
 */
void ipoib_dest_remove(struct ipoib_dest *dest, void (*free)(struct ipoib_free_work *free_work))
{
	struct ipoib_iface *iface = dest->iface;

	spin_lock_bh(&iface->dests.lock);
	rhashtable_remove_fast(&iface->dests.table, &dest->hash, ipoib_dest_params);
	/* Pairs with the acquire in ipoib_tx_search(). */
	smp_store_release(&iface->dests.removals, iface->dests.removals + 1);
	list_del(&dest->node);
	ipoib_dest_set_of(dest)->count--;
	list_del_init(&dest->ready);
	dest->removed = true;
	spin_unlock_bh(&iface->dests.lock);

	ipoib_task_stop(&dest->task);
	ipoib_dest_set_ah(dest, NULL);
	ipoib_defer_free(&iface->worker, &dest->free_work, free);
}

/* From the data path, about once a jiffy: a packet is leaving for an address with @flags. */
void ipoib_dest_touch(struct ipoib_dest *dest, u8 flags)
{
	WRITE_ONCE(dest->used, jiffies);
	WRITE_ONCE(dest->flags, flags);
	/* After a change of SM, paths are refreshed as they are used. */
	if (READ_ONCE(dest->epoch) != READ_ONCE(dest->iface->dests.epoch))
		ipoib_task_schedule(&dest->task);
}

/* Every refusal by the SA reads as -EINVAL. */
void ipoib_dest_set_sa_error(struct ipoib_dest *dest, const char *request, int err)
{
	const char *fate = err == -ETIMEDOUT ? "timeout" : "error";

	ipoib_dest_set_error(dest, "%s-%s", request, err == -EINVAL ? "refused" : fate);
}

void ipoib_dest_set_ah(struct ipoib_dest *dest, struct ipoib_ah *ah)
{
	struct ipoib_iface *iface = dest->iface;
	struct ipoib_ah *old;

	old = rcu_replace_pointer(dest->ah, ah, lockdep_is_held(&iface->worker.mutex));
	if (old)
		ipoib_ah_retire(iface, old);
	if (ah)
		ipoib_dest_wake(dest);
}

/* Has the held packets tried again, as soon as the UD ring has room. */
void ipoib_dest_wake(struct ipoib_dest *dest)
{
	struct ipoib_dests *dests = &dest->iface->dests;

	spin_lock_bh(&dests->lock);
	if (!dest->removed && list_empty(&dest->ready))
		list_add_tail(&dest->ready, &dests->ready);
	spin_unlock_bh(&dests->lock);
	ipoib_ud_await_room(dest->iface, &dests->release);
}

static void ipoib_dest_assert_locked(struct ipoib_dest *dest)
{
	lockdep_assert_held(&dest->iface->dests.pending_lock);
}

static void ipoib_dest_charge(struct ipoib_dest *dest, int bytes)
{
	dest->pending_bytes += bytes;
	dest->iface->dests.pending_bytes += bytes;
}

static bool ipoib_dest_has_room(const struct ipoib_dest *dest, const struct sk_buff *skb)
{
	if (dest->pending_bytes + skb->truesize <= IPOIB_PENDING_RESERVE)
		return true;
	return skb_queue_len(&dest->pending) < IPOIB_PENDING_PACKETS &&
	       dest->pending_bytes < IPOIB_PENDING_BYTES &&
	       dest->iface->dests.pending_bytes < IPOIB_ALL_PENDING_BYTES;
}

/*
 * Consumes @skb, which goes to the front if it is @urgent. The first packet to
 * wait makes the destination's task run.
 */
void ipoib_dest_enqueue(struct ipoib_dest *dest, struct sk_buff *skb, bool urgent)
{
	ipoib_dest_assert_locked(dest);

	if (!ipoib_dest_has_room(dest, skb)) {
		ipoib_tx_drop(dest->iface, skb, unresolved);
		return;
	}
	ipoib_skb_orphan_unconnected(skb);
	ipoib_dest_charge(dest, skb->truesize);
	if (urgent)
		__skb_queue_head(&dest->pending, skb);
	else
		__skb_queue_tail(&dest->pending, skb);
	if (!dest->has_pending) {
		WRITE_ONCE(dest->has_pending, true);
		ipoib_task_schedule(&dest->task);
	}
}

/* Puts back @packets that are older than all that are held. */
void ipoib_dest_enqueue_head(struct ipoib_dest *dest, struct sk_buff_head *packets)
{
	struct sk_buff *skb;

	ipoib_dest_assert_locked(dest);

	skb_queue_walk(packets, skb)
		ipoib_dest_charge(dest, skb->truesize);
	skb_queue_splice_init(packets, &dest->pending);
	WRITE_ONCE(dest->has_pending, !skb_queue_empty(&dest->pending));
}

/* New packets keep queueing until a call finds nothing, so none overtakes the last. */
struct sk_buff *ipoib_dest_dequeue(struct ipoib_dest *dest)
{
	struct sk_buff *skb;

	ipoib_dest_assert_locked(dest);

	skb = __skb_dequeue(&dest->pending);
	if (skb)
		ipoib_dest_charge(dest, -skb->truesize);
	else
		WRITE_ONCE(dest->has_pending, false);
	return skb;
}

/* Finds another route for @packets that a connection could not send. */
void ipoib_dest_requeue(struct ipoib_dest *dest, struct sk_buff_head *packets)
{
	spin_lock_bh(&dest->iface->dests.pending_lock);
	ipoib_dest_enqueue_head(dest, packets);
	spin_unlock_bh(&dest->iface->dests.pending_lock);
	ipoib_dest_wake(dest);
}

void ipoib_dest_purge(struct ipoib_dest *dest)
{
	struct sk_buff *skb;

	spin_lock_bh(&dest->iface->dests.pending_lock);
	while ((skb = ipoib_dest_dequeue(dest)))
		ipoib_tx_drop(dest->iface, skb, unresolved);
	spin_unlock_bh(&dest->iface->dests.pending_lock);
}
