// SPDX-License-Identifier: GPL-2.0
/*
 * Which of a peer's connections carry our packets, and on which lanes.
 *
 * Flows are hashed into buckets, and the buckets dealt out to up to four
 * connections. A new connection replaces the others unless its REQ called it
 * an extra. Those it replaces go on receiving until both directions are quiet,
 * so a renewal loses nothing.
 */
#include "iface.h"
#include "senders.h"

#define IPOIB_MAX_SENDERS 4U

static bool ipoib_conn_is_usable(const struct ipoib_conn *conn)
{
	return conn->state == IPOIB_ST_ESTABLISHED && !conn->superseded &&
	       ipoib_fsm_may_send(conn->service, conn->opener);
}

static bool ipoib_conn_is_outdated(const struct ipoib_conn *conn)
{
	return conn->generation != conn->iface->cm.generation;
}

/* @by has just been established. A shared connection is worth more than a one-way one. */
void ipoib_senders_supersede(struct ipoib_cm_peer *peer, struct ipoib_conn *by)
{
	struct ipoib_conn *conn, *loser;

	list_for_each_entry(conn, &peer->conns, peer_node) {
		if (conn == by || !ipoib_conn_is_usable(conn) || !ipoib_conn_is_usable(by) ||
		    (by->extra && conn->service == IPOIB_SERVICE_RFC))
			continue;
		loser = conn;
		if (conn->service == IPOIB_SERVICE_RFC && by->service != IPOIB_SERVICE_RFC &&
		    !ipoib_conn_is_outdated(conn))
			loser = by;
		loser->superseded = true;
		ipoib_task_kick(&loser->task);
	}
}

/* Deals the buckets out afresh. Returns false if there is no connection to send on. */
bool ipoib_senders_publish(struct ipoib_cm_peer *peer)
{
	struct ipoib_rc *senders[IPOIB_MAX_SENDERS];
	struct ipoib_conn *conn;
	unsigned int count = 0, i;

	list_for_each_entry_reverse(conn, &peer->conns, peer_node) {
		if (!ipoib_conn_is_usable(conn) || count == IPOIB_MAX_SENDERS)
			continue;
		WRITE_ONCE(conn->rc.crowded, false);
		senders[count++] = &conn->rc;
	}
	for (i = 0; i < IPOIB_BUCKETS; i++)
		rcu_assign_pointer(peer->rc[i], count ? senders[i % count] : NULL);
	return count;
}

enum ipoib_need ipoib_senders_need(struct ipoib_cm_peer *peer)
{
	struct ipoib_iface *iface = peer->path->dest->iface;
	struct ipoib_conn *conn;
	unsigned int count = 0;
	bool crowded = false;

	list_for_each_entry(conn, &peer->conns, peer_node) {
		if (!ipoib_conn_is_usable(conn))
			continue;
		if (ipoib_conn_is_outdated(conn))
			return IPOIB_NEED_RENEWAL;
		/* Other stacks receive on one CPU however many we open. */
		crowded |= conn->extended && READ_ONCE(conn->rc.crowded);
		count++;
	}
	return crowded && count < min(iface->channels, IPOIB_MAX_SENDERS) ?
	       IPOIB_NEED_EXTRA : IPOIB_NEED_NOTHING;
}

/* The lane with the fewest connections; for an extra, among those the peer is not on. */
struct ipoib_lane *ipoib_senders_pick_lane(struct ipoib_cm_peer *peer, bool extra)
{
	struct ipoib_iface *iface = peer->path->dest->iface;
	unsigned int cost, least = UINT_MAX;
	struct ipoib_lane *lane, *best = NULL;
	struct ipoib_conn *conn;

	for (lane = iface->lanes; lane < iface->lanes + iface->channels; lane++) {
		cost = atomic_read(&lane->users);
		list_for_each_entry(conn, &peer->conns, peer_node)
			if (extra && conn->rc.lane == lane && ipoib_conn_is_usable(conn))
				cost += U16_MAX;
		if (cost < least) {
			least = cost;
			best = lane;
		}
	}
	return best;
}
