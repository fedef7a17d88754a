// SPDX-License-Identifier: GPL-2.0
/*
 * The tables in debugfs; Documentation/admin/diagnostics.rst explains their columns.
 *
 * All files are read-only, which is what lockdown allows. A table is printed
 * under the control mutex, so it is of one moment and never waits for the fabric.
 */
#include <linux/debugfs.h>

#include "conn.h"
#include "debugfs.h"
#include "group.h"
#include "iface.h"
#include "netdev.h"
#include "peer.h"

static struct dentry *ipoib_debugfs_root;

static unsigned int ipoib_idle_ms(unsigned long used)
{
	return jiffies_delta_to_msecs(jiffies - used);
}

static const char *ipoib_dest_error(const struct ipoib_dest *dest)
{
	return dest->error[0] ? dest->error : "-";
}

/* Why packets to @peer take no connection, or NULL if they take @rc. */
static const char *ipoib_peer_obstacle(struct ipoib_peer *peer, const struct ipoib_rc *rc)
{
	struct ipoib_dest *dest = &peer->dest;
	struct ipoib_iface *iface = dest->iface;
	bool has_path = rcu_access_pointer(dest->ah);

	if (!rc && !has_path)
		return ipoib_dest_has_pending(dest) || peer->path.backoff.failures ? "no-path" : "unused";
	if (READ_ONCE(iface->mode) != IPOIB_MODE_CONNECTED)
		return "datagram-mode";
	if (!(READ_ONCE(dest->flags) & IPOIB_FLAG_RC))
		return "peer-datagram-only";
	if (rc)
		return rc->mtu < iface->ud.mtu ? "small-receive-mtu" : NULL;
	if (!ipoib_addr_cmp(&dest->addr, &iface->link.addr))
		return "own-address";
	if (!peer->path.reversible)
		return "no-reversible-path";
	if (peer->cm.failed)
		return "connect-failed";
	return READ_ONCE(peer->cm.wanted) || peer->cm.peer_req_deadline ||
	       ipoib_cm_is_connecting(&peer->cm) ? "connecting" : "unused";
}

static void ipoib_peer_show(struct seq_file *file, struct ipoib_dest *dest)
{
	struct ipoib_peer *peer = ipoib_peer_of(dest);
	struct sa_path_rec *path = &peer->path.rec;
	bool has_path = rcu_access_pointer(dest->ah);
	struct ipoib_iface *iface = dest->iface;
	unsigned int connections = 0;
	struct list_head *node;
	struct ipoib_rc *rc;
	const char *why;

	rc = rcu_dereference_protected(peer->cm.rc[0], lockdep_is_held(&iface->worker.mutex));
	why = ipoib_peer_obstacle(peer, rc);
	list_for_each(node, &peer->cm.conns)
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
		seq_printf(file, "ud %s %u", why, iface->ud.mtu);
	else
		seq_printf(file, "none %s -", why);
	seq_printf(file, " %u %u %u %s\n", connections, skb_queue_len_lockless(&dest->pending),
		   ipoib_idle_ms(READ_ONCE(dest->used)), ipoib_dest_error(dest));
}

static const char *ipoib_group_state(const struct ipoib_group *group)
{
	if (group->refusals)
		return "no-listener";
	if (group->backoff.failures)
		return "failed";
	if (rcu_access_pointer(group->dest.ah))
		return "joined";
	return group->join ? "joining" : "idle";
}

static void ipoib_group_show(struct seq_file *file, struct ipoib_dest *dest)
{
	const struct ipoib_group *group = ipoib_group_of(dest);
	const char *role = group->listening ? "listen" : "send";

	seq_printf(file, "%pI6c %s %s ", dest->addr.gid,
		   ipoib_group_is_broadcast(group) ? "broadcast" : role, ipoib_group_state(group));
	if (rcu_access_pointer(dest->ah))
		seq_printf(file, "0x%04x", group->mlid);
	else
		seq_putc(file, '-');
	seq_printf(file, " %u %u %s\n", skb_queue_len_lockless(&dest->pending),
		   group->backoff.failures, ipoib_dest_error(dest));
}

static int ipoib_dests_show(struct seq_file *file, struct ipoib_dest_set *set,
			    void (*show)(struct seq_file *file, struct ipoib_dest *dest))
{
	struct ipoib_iface *iface = file->private;
	struct ipoib_dest *dest = NULL;

	ipoib_worker_lock(&iface->worker);
	while (!seq_has_overflowed(file) && (dest = ipoib_dests_next(iface, set, dest)))
		show(file, dest);
	ipoib_worker_unlock(&iface->worker);
	return 0;
}

static int ipoib_peers_show(struct seq_file *file, void *unused)
{
	struct ipoib_iface *iface = file->private;

	seq_puts(file, "qpn gid lid sl rate_mbps path_mtu hop_limit transport why mtu connections held idle_ms error\n");
	return ipoib_dests_show(file, &iface->dests.peers, ipoib_peer_show);
}
DEFINE_SHOW_ATTRIBUTE(ipoib_peers);

static int ipoib_groups_show(struct seq_file *file, void *unused)
{
	struct ipoib_iface *iface = file->private;

	seq_puts(file, "mgid role state mlid held failures error\n");
	return ipoib_dests_show(file, &iface->dests.groups, ipoib_group_show);
}
DEFINE_SHOW_ATTRIBUTE(ipoib_groups);

static void ipoib_conn_show(struct seq_file *file, const struct ipoib_conn *conn)
{
	static const char *const exts[IPOIB_EXTS_KNOWN + 1] = {
		"-", "bundle", "defer-csum", "bundle,defer-csum",
	};
	const struct ipoib_rc *rc = &conn->rc;

	seq_printf(file, "0x%06x %pI6c %s %s %s 0x%06x %u %u %s %u %u %u\n",
		   ipoib_addr_qpn(&conn->remote), conn->remote.gid,
		   conn->superseded ? "superseded" : ipoib_state_names[conn->state],
		   ipoib_service_name(conn->service), conn->active ? "us" : "peer",
		   rc->qp->qp_num, rc->channel->cq.queue, rc->mtu, exts[rc->exts],
		   ipoib_txring_used(&rc->ring), skb_queue_len_lockless(&rc->backlog),
		   ipoib_idle_ms(READ_ONCE(rc->used)));
}

/* Outside a task, every connection that has a peer has a QP too. */
static void ipoib_peer_show_conns(struct seq_file *file, struct ipoib_dest *dest)
{
	struct ipoib_conn *conn;

	list_for_each_entry_reverse(conn, &ipoib_peer_of(dest)->cm.conns, peer_node)
		ipoib_conn_show(file, conn);
}

static int ipoib_connections_show(struct seq_file *file, void *unused)
{
	struct ipoib_iface *iface = file->private;

	seq_puts(file, "qpn gid state service opener local_qpn queue mtu features in_flight backlog idle_ms\n");
	return ipoib_dests_show(file, &iface->dests.peers, ipoib_peer_show_conns);
}
DEFINE_SHOW_ATTRIBUTE(ipoib_connections);

static int ipoib_notes_show(struct seq_file *file, void *unused)
{
	struct ipoib_iface *iface = file->private;

	ipoib_history_show(&iface->history, file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(ipoib_notes);

/* Names repeat between namespaces, and none can hold a colon. */
static void ipoib_debugfs_create(struct ipoib_iface *iface)
{
	char name[IFNAMSIZ + sizeof(":4294967295")];
	struct net *net = dev_net(iface->netdev);

	if (net_eq(net, &init_net))
		strscpy(name, iface->netdev->name, sizeof(name));
	else
		snprintf(name, sizeof(name), "%s:%u", iface->netdev->name, net->ns.inum);
	iface->debugfs = debugfs_create_dir(name, ipoib_debugfs_root);
	debugfs_create_file("peers", 0444, iface->debugfs, iface, &ipoib_peers_fops);
	debugfs_create_file("connections", 0444, iface->debugfs, iface, &ipoib_connections_fops);
	debugfs_create_file("groups", 0444, iface->debugfs, iface, &ipoib_groups_fops);
	debugfs_create_file("history", 0444, iface->debugfs, iface, &ipoib_notes_fops);
}

/* Waits for readers, so the caller must not hold the control mutex. */
static void ipoib_debugfs_destroy(struct ipoib_iface *iface)
{
	debugfs_remove_recursive(iface->debugfs);
	iface->debugfs = NULL;
}

/* A move to another namespace shows as an unregistration and a registration. */
static int ipoib_debugfs_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);

	if (!ipoib_netdev_is_ours(netdev))
		return NOTIFY_DONE;
	if (event == NETDEV_UNREGISTER || event == NETDEV_CHANGENAME)
		ipoib_debugfs_destroy(ipoib_iface(netdev));
	if (event == NETDEV_REGISTER || event == NETDEV_CHANGENAME)
		ipoib_debugfs_create(ipoib_iface(netdev));
	return NOTIFY_DONE;
}

static struct notifier_block ipoib_debugfs_notifier = {
	.notifier_call = ipoib_debugfs_event,
};

int ipoib_debugfs_module_init(void)
{
	int err;

	ipoib_debugfs_root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	err = register_netdevice_notifier(&ipoib_debugfs_notifier);
	if (err)
		debugfs_remove_recursive(ipoib_debugfs_root);
	return err;
}

void ipoib_debugfs_module_exit(void)
{
	unregister_netdevice_notifier(&ipoib_debugfs_notifier);
	debugfs_remove_recursive(ipoib_debugfs_root);
}
