// SPDX-License-Identifier: GPL-2.0
/*
 * Which of a peer's connections carry our packets, and on which channels.
 *
 * Flows are hashed into buckets, and the buckets are spread over up to four connections.
 * A new connection replaces the others unless its REQ called it an extra. Those that it
 * replaces go on receiving until both directions are quiet, so a renewal loses nothing.
 */
#include "flows.h"
#include "channel.h"
#include "rc_qp.h"

static bool ipoib_conn_is_usable(const struct ipoib_conn *conn)
{
	return conn->state == IPOIB_ST_ESTABLISHED && !conn->superseded && ipoib_conn_sends(conn);
}

static bool ipoib_conn_is_outdated(const struct ipoib_conn *conn)
{
	return conn->generation != conn->iface->config.generation || READ_ONCE(conn->rc.doubted);
}

/* @by has just been established. A shared connection is worth more than a one-way one. */
void ipoib_flows_supersede(struct ipoib_flows *flows, struct ipoib_conn *by)
{
	struct ipoib_conn *conn, *loser;

	ipoib_for_each_conn(conn, flows) {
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
static void ipoib_flows_spread(struct ipoib_flows *flows, struct ipoib_rc **usable,
			       unsigned int count)
{
	DECLARE_BITMAP(active, IPOIB_FLOW_BUCKETS) = {};
	unsigned int turn = 0, i;

	for (i = 0; i < count; i++)
		ipoib_rc_take_flows(usable[i], active);
	for_each_set_bit(i, active, IPOIB_FLOW_BUCKETS)
		WRITE_ONCE(flows->rc_of_bucket[i], turn++ % count);
	for_each_clear_bit(i, active, IPOIB_FLOW_BUCKETS)
		WRITE_ONCE(flows->rc_of_bucket[i], turn++ % count);
}

/* Moves flows only if the set has changed. Returns false if there is nothing to send on. */
bool ipoib_flows_publish(struct ipoib_flows *flows)
{
	struct ipoib_rc *usable[IPOIB_MAX_TX_CONNS], *rc;
	unsigned int count = 0, i;
	struct ipoib_conn *conn;
	bool changed = false;

	list_for_each_entry_reverse(conn, &flows->conns, flows_node)
		if (ipoib_conn_is_usable(conn) && count < IPOIB_MAX_TX_CONNS)
			usable[count++] = &conn->rc;

	for (i = 0; i < IPOIB_MAX_TX_CONNS; i++) {
		rc = count ? usable[i % count] : NULL;
		changed |= rc != rcu_access_pointer(flows->rc[i]);
		rcu_assign_pointer(flows->rc[i], rc);
	}
	if (changed && count)
		ipoib_flows_spread(flows, usable, count);
	return count;
}

/* Tells whether we send on a connection that carries both directions. */
bool ipoib_flows_are_shared(struct ipoib_flows *flows)
{
	struct ipoib_conn *conn;

	ipoib_for_each_conn(conn, flows)
		if (ipoib_conn_is_usable(conn) && conn->service == IPOIB_SERVICE_RFC)
			return true;
	return false;
}

enum ipoib_need ipoib_flows_need(struct ipoib_flows *flows)
{
	unsigned int count = 0, wanted = 0;
	struct ipoib_conn *conn;

	ipoib_for_each_conn(conn, flows) {
		if (!ipoib_conn_is_usable(conn))
			continue;
		if (ipoib_conn_is_outdated(conn))
			return IPOIB_NEED_RENEWAL;
		/* Other stacks receive on one CPU however many connections we open. */
		if (conn->extended && READ_ONCE(conn->rc.wants_more_conns))
			wanted = min(conn->iface->config.nr_channels, IPOIB_MAX_TX_CONNS);
		count++;
	}
	return count < wanted ? IPOIB_NEED_EXTRA : IPOIB_NEED_NOTHING;
}

/* Returns what @conn, another connection with the same peer, adds to the cost of its channel. */
static int ipoib_flows_bias(const struct ipoib_conn *conn, const struct ipoib_conn *new)
{
	if (new->extra)
		return ipoib_conn_is_usable(conn) ? U16_MAX : 0;
	/* @new is about to replace @conn in both directions, and may as well use its buffers. */
	return conn->service == IPOIB_SERVICE_RFC && new->service == IPOIB_SERVICE_RFC ? -2 : 0;
}

/*
 * Returns the channel with the fewest connections in the directions that @new carries. An
 * extra connection goes to a channel that the peer is not on yet.
 */
static unsigned int ipoib_flows_pick_channel(struct ipoib_flows *flows,
					     const struct ipoib_conn *new)
{
	const struct ipoib_channel *channel;
	int cost, least = INT_MAX;
	unsigned int best = 0, i;
	struct ipoib_conn *conn;

	for (i = 0; i < new->iface->config.nr_channels; i++) {
		channel = &new->iface->channels[i];
		cost = ipoib_conn_sends(new) * channel->senders +
		       ipoib_conn_receives(new) * channel->receivers;
		ipoib_for_each_conn(conn, flows)
			if (conn->rc.channel == channel)
				cost += ipoib_flows_bias(conn, new);
		if (cost < least) {
			least = cost;
			best = i;
		}
	}
	return best;
}

/* Gives a connection that has no QP yet its peer and its channel. */
void ipoib_flows_add(struct ipoib_flows *flows, struct ipoib_conn *conn)
{
	conn->flows = flows;
	conn->rc.channel_index = ipoib_flows_pick_channel(flows, conn);
	conn->rc.channel = &conn->iface->channels[conn->rc.channel_index];
	list_add(&conn->flows_node, &flows->conns);
	ipoib_channel_count(conn->rc.channel, ipoib_conn_sends(conn), ipoib_conn_receives(conn), 1);
}

void ipoib_flows_del(struct ipoib_conn *conn)
{
	list_del(&conn->flows_node);
	ipoib_channel_count(conn->rc.channel, ipoib_conn_sends(conn), ipoib_conn_receives(conn),
			    -1);
}

void ipoib_flows_init(struct ipoib_flows *flows)
{
	INIT_LIST_HEAD(&flows->conns);
}
