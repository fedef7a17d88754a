// SPDX-License-Identifier: GPL-2.0
/*
 * Unicast peers. One is made by the first packet to it or the first REQ from it,
 * and goes after five minutes without either a packet or a connection.
 */
#include "iface.h"
#include "peer.h"
#include "flows.h"

#define IPOIB_PEER_IDLE		(300 * HZ)
#define IPOIB_MAX_PATH_QUERIES	64

static void ipoib_peer_free(struct ipoib_free_work *free_work)
{
	struct ipoib_peer *peer = container_of(free_work, struct ipoib_peer, dest.free_work);

	ipoib_path_destroy(&peer->path);
	ipoib_dest_purge(&peer->dest);
	kfree(peer);
}

/* It has no connections. */
static void ipoib_peer_remove(struct ipoib_peer *peer)
{
	ipoib_waiter_cancel(&peer->cm.waiter);
	ipoib_path_stop(&peer->path);
	ipoib_dest_remove(&peer->dest, ipoib_peer_free);
}

static bool ipoib_peer_evictable(struct ipoib_dest *dest)
{
	return list_empty(&ipoib_peer_of(dest)->cm.conns);
}

static void ipoib_peer_evict(struct ipoib_dest *dest)
{
	ipoib_count(dest->iface, peers_evicted);
	ipoib_log(dest->iface, IPOIB_ON_PEER, &dest->addr, "evicted");
	ipoib_peer_remove(ipoib_peer_of(dest));
}

static void ipoib_peers_trim(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);

	ipoib_dests_trim(iface, &iface->dests.peers, ipoib_peer_evictable, ipoib_peer_evict);
}

static void ipoib_peer_run(struct ipoib_task *task)
{
	struct ipoib_peer *peer = container_of(task, struct ipoib_peer, dest.task);
	enum ipoib_need need = ipoib_flows_need(&peer->cm);
	struct ipoib_dest *dest = &peer->dest;

	if (dest->epoch != dest->iface->dests.epoch) {
		WRITE_ONCE(dest->epoch, dest->iface->dests.epoch);
		ipoib_path_new_sm(&peer->path);
	}
	ipoib_path_run(&peer->path, ipoib_dest_has_pending(dest) || need != IPOIB_NEED_NOTHING);
	ipoib_cm_peer_run(&peer->cm, need);

	/* The closing of its last connection kicks the task again. */
	if (!ipoib_task_wait_until(task, READ_ONCE(dest->used) + IPOIB_PEER_IDLE) &&
	    ipoib_peer_evictable(dest)) {
		ipoib_log(dest->iface, IPOIB_ON_PEER, &dest->addr, "expired");
		ipoib_peer_remove(peer);
	}
}

/* Under RCU. An interface whose link is not ready may have no table. */
static struct ipoib_path *ipoib_peer_find_path(struct ipoib_iface *iface,
					       const struct ipoib_addr *key)
{
	struct ipoib_dest *dest;

	if (!READ_ONCE(iface->link.ready) || ipoib_addr_is_multicast(key))
		return NULL;
	dest = ipoib_dest_find_rcu(iface, key);
	return dest ? &ipoib_peer_of(dest)->path : NULL;
}

/* Under RCU: the peer has fallen silent. */
void ipoib_peer_request_refresh(struct ipoib_iface *iface, const struct ipoib_addr *key)
{
	struct ipoib_path *path = ipoib_peer_find_path(iface, key);

	if (path)
		ipoib_path_request_refresh(path);
}

/* From NAPI: a multicast shows its sender's LID. A port may have several, so each counts once. */
static void ipoib_peer_heard(struct ipoib_iface *iface, const struct ipoib_addr *key, u32 lid)
{
	struct ipoib_path *path;

	rcu_read_lock();
	path = ipoib_peer_find_path(iface, key);
	if (path && path->heard_lid != lid) {
		path->heard_lid = lid;
		if (READ_ONCE(path->lid) && READ_ONCE(path->lid) != lid)
			ipoib_path_request_refresh(path);
	}
	rcu_read_unlock();
}

/* From any context but hard IRQ. Returns NULL if there is no room. */
struct ipoib_dest *ipoib_peer_create(struct ipoib_iface *iface, const struct ipoib_addr *key)
{
	struct ipoib_peer *peer = kzalloc(sizeof(*peer), GFP_ATOMIC | __GFP_NOWARN);
	struct ipoib_dest *dest;

	if (!peer)
		return NULL;
	ipoib_path_init(&peer->path, &peer->dest);
	ipoib_cm_peer_init(&peer->cm, &peer->path);
	dest = ipoib_dest_insert(iface, &peer->dest, key, ipoib_peer_run);
	if (dest != &peer->dest)
		kfree(peer);
	return dest;
}

struct ipoib_cm_peer *ipoib_peer_for_request(struct ipoib_iface *iface,
					     const struct ipoib_addr *key)
{
	struct ipoib_dest *dest = ipoib_dest_find(iface, key) ?: ipoib_peer_create(iface, key);

	if (!dest)
		return NULL;
	WRITE_ONCE(dest->flags, IPOIB_FLAG_RC);
	return &ipoib_peer_of(dest)->cm;
}

/* Sending must have ceased. Connections go first: they point to their peers. */
void ipoib_peer_remove_all(struct ipoib_iface *iface)
{
	struct ipoib_dest *dest;

	ipoib_cm_abort_all(iface);
	while ((dest = ipoib_dests_next(iface, &iface->dests.peers, NULL)))
		ipoib_peer_remove(ipoib_peer_of(dest));
}

void ipoib_peers_init(struct ipoib_iface *iface)
{
	iface->ud.heard = ipoib_peer_heard;
	ipoib_limiter_init(&iface->path_queries, &iface->worker, IPOIB_MAX_PATH_QUERIES);
	ipoib_task_init(&iface->dests.peers.evict, &iface->worker, ipoib_peers_trim);
}

void ipoib_peers_destroy(struct ipoib_iface *iface)
{
	ipoib_task_stop(&iface->dests.peers.evict);
	ipoib_limiter_destroy(&iface->path_queries);
}
