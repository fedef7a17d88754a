// SPDX-License-Identifier: GPL-2.0
/* The debugfs tables "peers" and "connections". Both are printed under the worker mutex. */
#include <linux/seq_file.h>

#include "peer.h"
#include "log.h"
#include "ud.h"
#include "xmit.h"

/* Says in one word why packets to @peer take no connection, or returns NULL if they take @rc. */
static const char *ipoib_peer_why_not_rc(struct ipoib_peer *peer, const struct ipoib_rc *rc)
{
	struct ipoib_dest *dest = &peer->dest;
	bool sought = ipoib_dest_has_pending(dest) || peer->path.backoff.failures;

	if (!rc && !rcu_access_pointer(dest->ah))
		return sought ? "no-path" : "unused";
	if (!ipoib_peer_may_connect(dest->iface, IPOIB_FLAG_RC))
		return "datagram-mode";
	if (!ipoib_peer_may_connect(dest->iface, READ_ONCE(dest->flags)))
		return "peer-datagram-only";
	if (!rc)
		return ipoib_cm_why_unconnected(&peer->cm);
	return ipoib_peer_rc_pays(dest->iface, rc) ? NULL : "small-receive-mtu";
}

static void ipoib_peer_show_age(struct seq_file *file, bool known, unsigned long since)
{
	if (known)
		seq_printf(file, " %llu", div_u64((u64)(jiffies - since) * MSEC_PER_SEC, HZ));
	else
		seq_puts(file, " -");
}

/* Prints the columns from tx_packets on. */
static void ipoib_peer_show_counts(struct ipoib_peer *peer, struct seq_file *file)
{
	struct ipoib_conn_totals all = ipoib_flows_totals(&peer->cm.flows);
	struct ipoib_dest *dest = &peer->dest;
	bool sees_all = dest->iface->ud->hears_answers && !ipoib_path_is_routed(&peer->path);

	ipoib_tally_add(&all.tx, atomic_long_read(&dest->tx_packets),
			atomic_long_read(&dest->tx_bytes));
	ipoib_tally_merge(&all.rx, &peer->path.received);
	seq_printf(file, " %lu %lu %lu %lu %s %lu %u %u %u", all.tx.packets, all.tx.bytes,
		   all.rx.packets, all.rx.bytes, sees_all ? "all" : "partial",
		   all.drops + atomic_long_read(&dest->tx_drops), all.stalls.count,
		   jiffies_to_msecs(ipoib_stalls_recent(&all.stalls)),
		   max(peer->cm.connects, 1U) - 1);
	ipoib_peer_show_age(file, ipoib_flows_are_connected(&peer->cm.flows),
			    peer->cm.connected_at);
	ipoib_peer_show_age(file, dest->error[0], dest->error_at);

	spin_lock_bh(&peer->lock);
	seq_printf(file, " %d ", peer->unanswered);
	ipoib_seq_put_ip(file, &peer->ip);
	spin_unlock_bh(&peer->lock);
	seq_putc(file, '\n');
}

static void ipoib_peer_show(struct ipoib_peer *peer, struct seq_file *file)
{
	struct sa_path_rec *path = &peer->path.rec;
	struct ipoib_dest *dest = &peer->dest;
	bool has_path = rcu_access_pointer(dest->ah);
	struct ipoib_iface *iface = dest->iface;
	unsigned int connections = 0;
	struct ipoib_conn *conn;
	struct ipoib_rc *rc;
	const char *why;

	rc = rcu_dereference_protected(peer->cm.flows.rc[0], lockdep_is_held(&iface->worker.mutex));
	why = ipoib_peer_why_not_rc(peer, rc);
	ipoib_for_each_conn(conn, &peer->cm.flows)
		connections++;

	seq_printf(file, "0x%06x %pI6c ", ipoib_addr_qpn(&dest->addr), dest->addr.gid);
	if (has_path)
		seq_printf(file, "%u %u %d %d %u ", be32_to_cpu(sa_path_get_dlid(path)), path->sl,
			   ib_rate_to_mbps(path->rate), ib_mtu_enum_to_int(path->mtu),
			   path->hop_limit);
	else
		seq_puts(file, "- - - - - ");
	if (!why)
		seq_printf(file, "rc connected %u", rc->mtu);
	else if (has_path)
		seq_printf(file, "ud %s %u", why, iface->link.mtu);
	else
		seq_printf(file, "none %s -", why);
	seq_printf(file, " %u %u %u %s", connections, skb_queue_len_lockless(&dest->pending),
		   jiffies_delta_to_msecs(jiffies - READ_ONCE(dest->used)), ipoib_dest_error(dest));
	ipoib_peer_show_counts(peer, file);
}

/* Prints the table "peers". */
void ipoib_peers_show(struct ipoib_iface *iface, struct seq_file *file)
{
	struct ipoib_dest *dest;

	seq_puts(file, "qpn gid lid sl rate_mbps path_mtu hop_limit transport why mtu connections held idle_ms error ");
	seq_puts(file, "tx_packets tx_bytes rx_packets rx_bytes rx_counted drops stalls stalled_ms reconnections connected_ms error_ms unanswered last_ip\n");
	ipoib_for_each_dest(dest, iface, IPOIB_PEERS) {
		if (seq_has_overflowed(file))
			return;
		ipoib_peer_show(ipoib_peer_of(dest), file);
	}
}

/* Prints the table "connections". */
void ipoib_connections_show(struct ipoib_iface *iface, struct seq_file *file)
{
	struct ipoib_conn *conn;
	struct ipoib_dest *dest;

	seq_puts(file, "qpn gid state service opener local_qpn queue mtu features in_flight backlog idle_ms age_ms\n");
	ipoib_for_each_dest(dest, iface, IPOIB_PEERS) {
		if (seq_has_overflowed(file))
			return;
		list_for_each_entry_reverse(conn, &ipoib_peer_of(dest)->cm.flows.conns, flows_node)
			ipoib_conn_show(conn, file);
	}
}
