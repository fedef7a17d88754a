// SPDX-License-Identifier: GPL-2.0
/*
 * Child interfaces: more interfaces on a port, each in a partition of its own
 * choice and with its own UD QP. All of this runs under rtnl.
 *
 * Netlink may make any number for one P_Key. sysfs makes one at most, names it
 * after the P_Key, and deletes only those that it made.
 */
#include <linux/rtnetlink.h>
#include <linux/sched/signal.h>

#include "child.h"
#include "backend.h"
#include "config.h"
#include "netdev.h"
#include "priv.h"
#include "stats.h"

#define IPOIB_MAX_CHILDREN 1024

/* Makes a net_device from ipoib_netdev_alloc() a child, ready to be registered. */
int ipoib_child_prepare(struct net_device *netdev, struct ipoib_iface *parent, u16 pkey,
			struct netlink_ext_ack *extack)
{
	struct ipoib_iface *iface = ipoib_iface(netdev), *child;
	const struct ipoib_link *link = &ipoib_priv(parent)->link;
	unsigned int count = 0;

	ASSERT_RTNL();

	if (!(pkey & ~IPOIB_PKEY_FULL)) {
		NL_SET_ERR_MSG(extack, "P_Keys 0 and 0x8000 name no partition");
		return -EINVAL;
	}
	ipoib_for_each_child(child, parent)
		count++;
	if (count >= IPOIB_MAX_CHILDREN) {
		NL_SET_ERR_MSG(extack, "A port can have at most 1024 children");
		return -ENOSPC;
	}

	ipoib_priv(iface)->parent = parent;
	ipoib_link_preset_pkey(iface, pkey);
	ipoib_link_preset_guid(iface, link->guid, link->guid_required);
	ipoib_netdev_bind(netdev, parent->port);
	ipoib_config_inherit(iface, parent);
	return 0;
}

static struct ipoib_iface *ipoib_child_find_sysfs(struct ipoib_iface *parent, u16 pkey)
{
	struct ipoib_iface *child;

	ipoib_for_each_child(child, parent)
		if (ipoib_priv(child)->from_sysfs &&
		    READ_ONCE(child->link.pkey) == (pkey | IPOIB_PKEY_FULL))
			return child;
	return NULL;
}

/* The name shows @pkey as it was written, since scripts predict it. */
int ipoib_child_create_sysfs(struct ipoib_iface *parent, u16 pkey, struct netlink_ext_ack *extack)
{
	struct net_device *netdev;
	char name[IFNAMSIZ];
	int err;

	if (READ_ONCE(parent->link.pkey) == (pkey | IPOIB_PKEY_FULL) ||
	    ipoib_child_find_sysfs(parent, pkey)) {
		NL_SET_ERR_MSG(extack, "That P_Key already has an interface");
		return -ENOTUNIQ;
	}
	snprintf(name, sizeof(name), "%.10s.%04x", parent->netdev->name, pkey);
	/* A script that deletes and creates at once finds the name free a moment later. */
	netdev = __dev_get_by_name(dev_net(parent->netdev), name);
	if (netdev && ipoib_netdev_is_ours(netdev) &&
	    ipoib_priv(ipoib_iface(netdev))->delete_pending)
		return restart_syscall();

	netdev = ipoib_netdev_alloc(name, NET_NAME_USER,
				    min(parent->config.max_channels, IPOIB_CHANNELS),
				    ipoib_backend_suits_child(parent, pkey) ? parent->port : NULL);
	if (!netdev)
		return -ENOMEM;
	dev_net_set(netdev, dev_net(parent->netdev));
	ipoib_priv(ipoib_iface(netdev))->from_sysfs = true;

	err = ipoib_child_prepare(netdev, parent, pkey, extack) ?: register_netdevice(netdev);
	if (err)
		free_netdev(netdev);
	return err;
}

/*
 * The port's rtnl work deletes the child. Waiting for its last reference may
 * take rtnl again, which must not happen inside a sysfs file of the parent.
 */
int ipoib_child_delete_sysfs(struct ipoib_iface *parent, u16 pkey)
{
	struct ipoib_iface *child = ipoib_child_find_sysfs(parent, pkey);

	if (!child)
		return -ENODEV;
	ipoib_priv(child)->from_sysfs = false;
	ipoib_priv(child)->delete_pending = true;
	ipoib_port_schedule_rtnl_work(parent->port);
	return 0;
}

/* Children end with their namespace. The core would send them back with the parents. */
static void __net_exit ipoib_child_net_exit(struct list_head *nets)
{
	struct net_device *netdev;
	LIST_HEAD(list_kill);
	struct net *net;

	rtnl_lock();
	list_for_each_entry(net, nets, exit_list)
		for_each_netdev(net, netdev)
			if (ipoib_netdev_is_ours(netdev) && ipoib_parent(ipoib_iface(netdev)))
				ipoib_netdev_unregister_queue(netdev, &list_kill);
	unregister_netdevice_many(&list_kill);
	rtnl_unlock();
}

static struct pernet_operations ipoib_child_net_ops = {
	.exit_batch = ipoib_child_net_exit,
};

int ipoib_child_module_init(void)
{
	return register_pernet_device(&ipoib_child_net_ops);
}

void ipoib_child_module_exit(void)
{
	unregister_pernet_device(&ipoib_child_net_ops);
}
