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
#include "flows.h"

static bool ipoib_conn_is_usable(const struct ipoib_conn *conn)
{
	return conn->state == IPOIB_ST_ESTABLISHED && !conn->superseded &&
	       ipoib_fsm_may_send(conn->service, conn->active);
}

static bool ipoib_conn_is_outdated(const struct ipoib_conn *conn)
{
	return conn->generation != conn->iface->cm.generation;
}

/* @by has just been established. A shared connection is worth more than a one-way one. */
void ipoib_flows_supersede(struct ipoib_cm_peer *peer, struct ipoib_conn *by)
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
		/* The peer may not have switched yet. */
		WRITE_ONCE(loser->rc.used, jiffies);
		ipoib_task_schedule(&loser->task);
	}
}

/* The buckets in use go first, so that they spread evenly however they were hashed. */
static void ipoib_flows_spread(struct ipoib_cm_peer *peer, struct ipoib_rc **senders,
			       unsigned int count)
{
	DECLARE_BITMAP(active, IPOIB_FLOW_BUCKETS) = {};
	unsigned int turn = 0, i;

	for (i = 0; i < count; i++) {
		ipoib_rc_read_active(senders[i], active);
		WRITE_ONCE(senders[i]->wants_more_conns, false);
	}
	for_each_set_bit(i, active, IPOIB_FLOW_BUCKETS)
		WRITE_ONCE(peer->sender[i], turn++ % count);
	for_each_clear_bit(i, active, IPOIB_FLOW_BUCKETS)
		WRITE_ONCE(peer->sender[i], turn++ % count);
}

/* Moves flows only if the set has changed. Returns false if there is nothing to send on. */
bool ipoib_flows_publish(struct ipoib_cm_peer *peer)
{
	struct ipoib_rc *senders[IPOIB_MAX_TX_CONNS], *rc;
	unsigned int count = 0, i;
	struct ipoib_conn *conn;
	bool changed = false;

	list_for_each_entry_reverse(conn, &peer->conns, peer_node)
		if (ipoib_conn_is_usable(conn) && count < IPOIB_MAX_TX_CONNS)
			senders[count++] = &conn->rc;

	for (i = 0; i < IPOIB_MAX_TX_CONNS; i++) {
		rc = count ? senders[i % count] : NULL;
		changed |= rc != rcu_access_pointer(peer->rc[i]);
		rcu_assign_pointer(peer->rc[i], rc);
	}
	if (changed && count)
		ipoib_flows_spread(peer, senders, count);
	return count;
}

bool ipoib_flows_are_shared(struct ipoib_cm_peer *peer)
{
	struct ipoib_conn *conn;

	list_for_each_entry(conn, &peer->conns, peer_node)
		if (ipoib_conn_is_usable(conn) && conn->service == IPOIB_SERVICE_RFC)
			return true;
	return false;
}

enum ipoib_need ipoib_flows_need(struct ipoib_cm_peer *peer)
{
	struct ipoib_iface *iface = peer->path->dest->iface;
	struct ipoib_conn *conn;
	unsigned int count = 0;
	bool wants_more_conns = false;

	list_for_each_entry(conn, &peer->conns, peer_node) {
		if (!ipoib_conn_is_usable(conn))
			continue;
		if (ipoib_conn_is_outdated(conn))
			return IPOIB_NEED_RENEWAL;
		/* Other stacks receive on one CPU however many we open. */
		wants_more_conns |= conn->extended && READ_ONCE(conn->rc.wants_more_conns);
		count++;
	}
	return wants_more_conns && count < min(iface->nr_channels, IPOIB_MAX_TX_CONNS) ?
	       IPOIB_NEED_EXTRA : IPOIB_NEED_NOTHING;
}

/* What one of the peer's connections adds to the cost of its lane, beyond its count. */
static int ipoib_flows_bias(const struct ipoib_conn *conn, const struct ipoib_conn *new)
{
	if (new->extra)
		return ipoib_conn_is_usable(conn) ? U16_MAX : 0;
	/* It is about to give way, in both directions, so its lane need not grow another. */
	return conn->service == IPOIB_SERVICE_RFC && new->service == IPOIB_SERVICE_RFC ? -2 : 0;
}

/*
 * The lane with the fewest connections in the directions that @new carries; for
 * an extra, among those that the peer is not on.
 */
struct ipoib_channel *ipoib_flows_pick_channel(struct ipoib_cm_peer *peer,
					       const struct ipoib_conn *new)
{
	struct ipoib_iface *iface = peer->path->dest->iface;
	struct ipoib_channel *channel, *best = iface->channels;
	int cost, least = INT_MAX;
	struct ipoib_conn *conn;

	for (channel = iface->channels; channel < iface->channels + iface->nr_channels; channel++) {
		cost = ipoib_fsm_may_send(new->service, new->active) * channel->senders +
		       ipoib_fsm_may_receive(new->service, new->active) * channel->receivers;
		list_for_each_entry(conn, &peer->conns, peer_node)
			if (conn->rc.channel == channel)
				cost += ipoib_flows_bias(conn, new);
		if (cost < least) {
			least = cost;
			best = channel;
		}
	}
	return best;
}
