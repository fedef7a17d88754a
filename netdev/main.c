// SPDX-License-Identifier: GPL-2.0
/* IP over InfiniBand (RFC 4391, RFC 4755): the module and its IB client. */
#include <linux/module.h>

#include "child.h"
#include "debugfs.h"
#include "lookup.h"
#include "netlink.h"
#include "notifier.h"
#include "params.h"
#include "pool.h"
#include "port.h"
#include "sysfs.h"
#include "version.h"
#include "worker.h"
#include "xmit.h"

static struct ipoib_module ipoib_module = {
	.link_ops	= &ipoib_link_ops,
	.sysfs		= &ipoib_sysfs_group,
};

static struct ib_client ipoib_client;

/* A port that fails does not take the HCA's other ports with it. */
static int ipoib_add_hca(struct ib_device *ibdev)
{
	struct ipoib_port_priv *port;
	struct list_head *ports;
	unsigned int num;

	ports = kmalloc(sizeof(*ports), GFP_KERNEL);
	if (!ports)
		return -ENOMEM;
	INIT_LIST_HEAD(ports);

	rdma_for_each_port(ibdev, num) {
		if (!rdma_protocol_ib(ibdev, num))
			continue;
		port = ipoib_port_create(&ipoib_module, ibdev, num);
		if (IS_ERR(port))
			ibdev_err(ibdev, "no IPoIB interface for port %u: %pe\n", num, port);
		else
			list_add(&port->node, ports);
	}

	if (list_empty(ports)) {
		kfree(ports);
		return -EOPNOTSUPP;
	}
	ib_set_client_data(ibdev, &ipoib_client, ports);
	return 0;
}

static void ipoib_remove_hca(struct ib_device *ibdev, void *data)
{
	struct list_head *ports = data;
	struct ipoib_port_priv *port, *next;

	list_for_each_entry_safe(port, next, ports, node)
		ipoib_port_destroy(port);
	kfree(ports);
}

static struct net_device *ipoib_find_netdev(struct ib_device *ibdev, u32 num, u16 pkey,
					    const union ib_gid *gid, const struct sockaddr *addr,
					    void *data)
{
	struct list_head *ports = data;
	struct ipoib_port_priv *port;

	list_for_each_entry(port, ports, node)
		if (port->port.num == num)
			return ipoib_lookup(port, pkey, gid, addr);
	return NULL;
}

static struct ib_client ipoib_client = {
	.name			= IPOIB_KIND,
	.add			= ipoib_add_hca,
	.remove			= ipoib_remove_hca,
	.get_net_dev_by_params	= ipoib_find_netdev,
};

static int __init ipoib_init(void)
{
	int err;

	ipoib_params_check();

	err = ipoib_pool_module_init();
	if (err)
		return err;
	err = ipoib_peer_module_init();
	if (err)
		goto exit_pool;
	err = ipoib_worker_module_init();
	if (err)
		goto exit_peer;
	err = ipoib_child_module_init();
	if (err)
		goto exit_worker;
	err = ipoib_debugfs_module_init();
	if (err)
		goto exit_child;
	err = ipoib_notifier_module_init();
	if (err)
		goto exit_debugfs;
	err = rtnl_link_register(&ipoib_link_ops);
	if (err)
		goto exit_notifier;
	ib_sa_register_client(&ipoib_module.sa);
	err = ib_register_client(&ipoib_client);
	if (err)
		goto unregister_sa;
	return 0;

unregister_sa:
	ib_sa_unregister_client(&ipoib_module.sa);
	rtnl_link_unregister(&ipoib_link_ops);
exit_notifier:
	ipoib_notifier_module_exit();
exit_debugfs:
	ipoib_debugfs_module_exit();
exit_child:
	ipoib_child_module_exit();
exit_worker:
	ipoib_worker_module_exit();
exit_peer:
	ipoib_peer_module_exit();
exit_pool:
	ipoib_pool_module_exit();
	return err;
}
module_init(ipoib_init);

static void __exit ipoib_exit(void)
{
	ib_unregister_client(&ipoib_client);
	ib_sa_unregister_client(&ipoib_module.sa);
	rtnl_link_unregister(&ipoib_link_ops);
	ipoib_notifier_module_exit();
	ipoib_debugfs_module_exit();
	ipoib_child_module_exit();
	ipoib_worker_module_exit();
	ipoib_peer_module_exit();
	ipoib_pool_module_exit();
}
module_exit(ipoib_exit);

MODULE_DESCRIPTION("IP over InfiniBand, datagram and connected mode");
MODULE_LICENSE("GPL");
MODULE_VERSION(IPOIB_VERSION);
MODULE_ALIAS_RTNL_LINK(IPOIB_KIND);
