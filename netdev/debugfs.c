// SPDX-License-Identifier: GPL-2.0
/*
 * The tables in debugfs; Documentation/admin/diagnostics.rst explains their columns.
 *
 * All files are read-only, which is what lockdown allows. A table is printed
 * under the worker mutex, so it is of one moment and never waits for the fabric.
 */
#include <linux/debugfs.h>

#include "debugfs.h"
#include "log.h"
#include "mcast.h"
#include "netdev.h"
#include "priv.h"
#include "xmit.h"

static struct dentry *ipoib_debugfs_root;

static int ipoib_table_show(struct seq_file *file,
			    void (*show)(struct ipoib_iface *iface, struct seq_file *file))
{
	struct ipoib_iface *iface = file->private;

	ipoib_worker_lock(&iface->worker);
	show(iface, file);
	ipoib_worker_unlock(&iface->worker);
	return 0;
}

static int peers_show(struct seq_file *file, void *unused)
{
	return ipoib_table_show(file, ipoib_peers_show);
}
DEFINE_SHOW_ATTRIBUTE(peers);

static int connections_show(struct seq_file *file, void *unused)
{
	return ipoib_table_show(file, ipoib_connections_show);
}
DEFINE_SHOW_ATTRIBUTE(connections);

static int groups_show(struct seq_file *file, void *unused)
{
	return ipoib_table_show(file, ipoib_groups_show);
}
DEFINE_SHOW_ATTRIBUTE(groups);

static int port_show(struct seq_file *file, void *unused)
{
	return ipoib_table_show(file, ipoib_health_show);
}
DEFINE_SHOW_ATTRIBUTE(port);

static int probe_sa_show(struct seq_file *file, void *unused)
{
	return ipoib_table_show(file, ipoib_health_probe_sa);
}
DEFINE_SHOW_ATTRIBUTE(probe_sa);

static int rivals_show(struct seq_file *file, void *unused)
{
	ipoib_rivals_show(file->private, file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(rivals);

static int events_show(struct seq_file *file, void *unused)
{
	ipoib_history_show(file->private, file, true);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(events);

static int history_show(struct seq_file *file, void *unused)
{
	ipoib_history_show(file->private, file, false);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(history);

/* Names repeat between namespaces, and none can hold a colon. */
static void ipoib_debugfs_create(struct ipoib_iface *iface)
{
	char name[IFNAMSIZ + sizeof(":4294967295")];
	struct net *net = dev_net(iface->netdev);
	struct dentry *dir;

	if (net_eq(net, &init_net))
		strscpy(name, iface->netdev->name, sizeof(name));
	else
		snprintf(name, sizeof(name), "%s:%u", iface->netdev->name, net->ns.inum);
	dir = debugfs_create_dir(name, ipoib_debugfs_root);
	ipoib_priv(iface)->debugfs = dir;
	debugfs_create_file("peers", 0444, dir, iface, &peers_fops);
	debugfs_create_file("connections", 0444, dir, iface, &connections_fops);
	debugfs_create_file("groups", 0444, dir, iface, &groups_fops);
	debugfs_create_file("port", 0444, dir, iface, &port_fops);
	debugfs_create_file("probe_sa", 0400, dir, iface, &probe_sa_fops);
	debugfs_create_file("rivals", 0444, dir, iface, &rivals_fops);
	debugfs_create_file("events", 0444, dir, iface, &events_fops);
	debugfs_create_file("history", 0444, dir, iface, &history_fops);
}

/* Waits for readers, so the caller must not hold the worker mutex. */
static void ipoib_debugfs_destroy(struct ipoib_iface *iface)
{
	debugfs_remove_recursive(ipoib_priv(iface)->debugfs);
	ipoib_priv(iface)->debugfs = NULL;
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
