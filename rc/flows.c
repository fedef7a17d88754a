// SPDX-License-Identifier: GPL-2.0
/*
 * Which of a peer's connections carry our packets, and on which channels.
 *
 * Flows are hashed into buckets, and the buckets are spread over several connections.
 * A new connection replaces the others unless its REQ called it an extra. Those that it
 * replaces go on receiving until both directions are quiet, so a renewal loses nothing.
 *
 * A channel in use costs its receive buffers, so a few connections share one before the next is
 * opened. When they compete for it, they move to emptier channels by renewal.
 */
#include "flows.h"
#include "channel.h"
#include "rc_qp.h"
#include "stats.h"

/* A channel takes this many connections before the next one is opened. */
#define IPOIB_PACKED_CONNS 12

static bool ipoib_conn_is_usable(const struct ipoib_conn *conn)
{
	return conn->state == IPOIB_ST_ESTABLISHED && !conn->superseded && ipoib_conn_sends(conn);
}

static bool ipoib_conn_is_outdated(const struct ipoib_conn *conn)
{
	return conn->generation != conn->iface->config.generation || READ_ONCE(conn->rc.doubted) ||
	       conn->moving;
}

static void ipoib_flows_count(struct ipoib_conn *conn, int change)
{
	ipoib_channel_count(conn->rc.channel, ipoib_conn_sends(conn), ipoib_conn_receives(conn),
			    change);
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
		ipoib_flows_count(loser, -1);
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

/* One connection is taken to carry 50 Gb/s. */
static unsigned int ipoib_flows_most(const struct ipoib_iface *iface)
{
	return min(iface->config.nr_channels, max(2 * ipoib_rate_scale(iface), 4U));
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
			wanted = ipoib_flows_most(conn->iface);
		count++;
	}
	return count < wanted ? IPOIB_NEED_EXTRA : IPOIB_NEED_NOTHING;
}

/* Returns how many connections @channel has in the directions that @conn carries. */
static unsigned int ipoib_flows_load(const struct ipoib_channel *channel,
				     const struct ipoib_conn *conn)
{
	return ipoib_conn_sends(conn) * channel->senders +
	       ipoib_conn_receives(conn) * channel->receivers;
}

static bool ipoib_flows_use(struct ipoib_flows *flows, const struct ipoib_channel *channel)
{
	struct ipoib_conn *conn;

	ipoib_for_each_conn(conn, flows)
		if (ipoib_conn_is_usable(conn) && conn->rc.channel == channel)
			return true;
	return false;
}

static bool ipoib_flows_are_moving(struct ipoib_flows *flows)
{
	struct ipoib_conn *conn;

	ipoib_for_each_conn(conn, flows)
		if (ipoib_conn_is_usable(conn) && conn->moving)
			return true;
	return false;
}

/* Only a shared connection can move, since a peer renews its one-way connections itself. */
static int ipoib_flows_cost(struct ipoib_flows *flows, const struct ipoib_channel *channel,
			    const struct ipoib_conn *new)
{
	int load = ipoib_flows_load(channel, new);

	if (new->extra || ipoib_flows_are_moving(flows))
		return load + (ipoib_flows_use(flows, channel) ? U16_MAX : 0);
	if (new->service != IPOIB_SERVICE_RFC)
		return load;
	/* @new is about to replace the peer's connections, and may as well use their buffers. */
	if (ipoib_flows_are_shared(flows) && ipoib_flows_use(flows, channel))
		return load - 2 * U16_MAX;
	return load < 2 * IPOIB_PACKED_CONNS ? -load : load;
}

static unsigned int ipoib_flows_pick_channel(struct ipoib_flows *flows,
					     const struct ipoib_conn *new)
{
	int cost, least = INT_MAX;
	unsigned int best = 0, i;

	for (i = 0; i < new->iface->config.nr_channels; i++) {
		cost = ipoib_flows_cost(flows, &new->iface->channels[i], new);
		if (cost < least) {
			least = cost;
			best = i;
		}
	}
	return best;
}

/*
 * @conn competes with others for its channel. Marks it for renewal if that would even out the
 * channels. Another stack might refuse a second connection.
 */
bool ipoib_flows_may_move(struct ipoib_conn *conn)
{
	unsigned int load = ipoib_flows_load(conn->rc.channel, conn), i;
	struct ipoib_iface *iface = conn->iface;
	const struct ipoib_channel *channel;

	if (!conn->extended || !ipoib_conn_is_usable(conn) || ipoib_flows_are_moving(conn->flows))
		return false;
	for (i = 0; i < iface->config.nr_channels && !conn->moving; i++) {
		channel = &iface->channels[i];
		/* The connection counts twice on either channel, once for each direction. */
		conn->moving = ipoib_flows_load(channel, conn) + 2 * 2 <= load &&
			       !ipoib_flows_use(conn->flows, channel);
	}
	if (conn->moving)
		ipoib_count(iface, cm_moved);
	return conn->moving;
}

/* An attempt to connect has failed. A move is not worth another, unless the crowding lasts. */
void ipoib_flows_cancel_move(struct ipoib_flows *flows)
{
	struct ipoib_conn *conn;

	ipoib_for_each_conn(conn, flows)
		conn->moving = false;
}

/* Gives a connection that has no QP yet its peer and its channel. */
void ipoib_flows_add(struct ipoib_flows *flows, struct ipoib_conn *conn)
{
	conn->flows = flows;
	conn->rc.channel_index = ipoib_flows_pick_channel(flows, conn);
	conn->rc.channel = &conn->iface->channels[conn->rc.channel_index];
	list_add(&conn->flows_node, &flows->conns);
	ipoib_flows_count(conn, 1);
}

struct ipoib_conn_totals ipoib_flows_totals(struct ipoib_flows *flows)
{
	struct ipoib_conn_totals totals = flows->closed;
	struct ipoib_conn *conn;

	ipoib_for_each_conn(conn, flows)
		ipoib_rc_add_totals(&conn->rc, &totals);
	return totals;
}

/* The sends that are still outstanding will be flushed, too late to be counted. */
void ipoib_flows_del(struct ipoib_conn *conn)
{
	ipoib_rc_add_totals(&conn->rc, &conn->flows->closed);
	conn->flows->closed.drops += ipoib_txring_awaited(&conn->rc.txring);
	list_del(&conn->flows_node);
	if (!conn->superseded)
		ipoib_flows_count(conn, -1);
}

void ipoib_flows_init(struct ipoib_flows *flows)
{
	INIT_LIST_HEAD(&flows->conns);
}
