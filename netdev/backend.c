// SPDX-License-Identifier: GPL-2.0
/*
 * Which back end carries an interface's datagrams. All of this runs under rtnl, except for
 * ipoib_backend_free().
 *
 * A port's own interface is enhanced if the HCA's driver offers that, and so is the first child
 * in each partition. The other children are containers', and use verbs. An interface that the
 * provider turns out not to suit changes to verbs for good, and so gets a new address.
 */
#include <linux/wait_bit.h>
#include <net/netdev_lock.h>

#include "backend.h"
#include "config.h"
#include "enhanced.h"
#include "ethtool.h"
#include "mcast.h"
#include "netdev.h"
#include "params.h"
#include "priv.h"
#include "xmit.h"

/* Tells whether a new child of @parent, in its namespace, should be enhanced. */
bool ipoib_backend_suits_child(struct ipoib_iface *parent, u16 pkey)
{
	struct ipoib_iface *child;
	int enhanced = 0;

	pkey |= IPOIB_PKEY_FULL;
	if (!ipoib_is_enhanced(parent) || ipoib_port_priv(parent->port)->removing ||
	    READ_ONCE(parent->link.pkey) == pkey)
		return false;
	ipoib_for_each_child(child, parent) {
		if (READ_ONCE(child->link.pkey) == pkey && !ipoib_priv(child)->delete_pending)
			return false;
		enhanced += ipoib_is_enhanced(child);
	}
	return enhanced < READ_ONCE(ipoib_params.max_enhanced_children);
}

/* The provider resolves a child's iflink in the child's namespace, and trusts the result. */
static bool ipoib_backend_may_enhance(struct ipoib_iface *iface)
{
	struct ipoib_iface *parent = ipoib_parent(iface);

	if (ipoib_priv(iface)->sized_for != iface->port)
		return false;
	return !parent || (net_eq(dev_net(iface->netdev), dev_net(parent->netdev)) &&
			   ipoib_backend_suits_child(parent, iface->link.pkey));
}

static int ipoib_backend_create_verbs(struct ipoib_iface *iface)
{
	int err = ipoib_verbs_create(iface, ipoib_peer_heard, ipoib_path_count_received);

	if (err)
		return err;
	ipoib_config_follow_backend(iface);
	ipoib_netdev_set_ops(iface);
	iface->netdev->ethtool_ops = &ipoib_ethtool_ops;
	return 0;
}

int ipoib_backend_create(struct ipoib_iface *iface)
{
	struct net_device *netdev = iface->netdev;
	netdev_features_t hw_features = netdev->hw_features;
	const char *why;
	int err;

	if (!ipoib_backend_may_enhance(iface))
		return ipoib_backend_create_verbs(iface);

	err = ipoib_enhanced_create(iface, ipoib_parent(iface), ipoib_peer_heard, &why);
	if (err) {
		netdev_warn(netdev, "using verbs for datagrams: %s (%pe)\n", why, ERR_PTR(err));
		netdev->hw_features = hw_features;
		return netif_set_real_num_rx_queues(netdev, 1) ?: ipoib_backend_create_verbs(iface);
	}
	atomic_inc(&ipoib_port_priv(iface->port)->providers);
	ipoib_config_follow_backend(iface);
	ipoib_netdev_set_ops(iface);
	ipoib_ethtool_add_provider(iface);
	netdev->features |= netdev->hw_features & NETIF_F_RXHASH;
	return 0;
}

void ipoib_backend_destroy(struct ipoib_iface *iface)
{
	iface->ud->ops->destroy(iface->ud);
}

/* Follows ipoib_backend_destroy(), outside the worker mutex. */
void ipoib_backend_uninit(struct ipoib_iface *iface)
{
	if (!iface->enhanced)
		return;
	netdev_lock_ops(iface->netdev);
	ipoib_enhanced_close(iface->enhanced);
	netdev_unlock_ops(iface->netdev);
	ipoib_enhanced_uninit(iface->enhanced);
}

void ipoib_backend_free(struct ipoib_iface *iface)
{
	atomic_t *providers;

	if (iface->ud && !ipoib_is_enhanced(iface))
		ipoib_verbs_free(iface->ud);
	if (!iface->enhanced)
		return;
	ipoib_enhanced_free(iface->enhanced);
	providers = &ipoib_port_priv(iface->port)->providers;
	atomic_dec_return(providers);
	wake_up_var(providers);
}

/* Runs in ndo_stop, after the link has stopped. */
void ipoib_backend_close(struct ipoib_iface *iface)
{
	if (!ipoib_is_enhanced(iface))
		return;
	ipoib_enhanced_close(iface->enhanced);
	/* The parent's queues may have been open for this child alone. */
	if (ipoib_parent(iface))
		ipoib_port_schedule_rtnl_work(iface->port);
}

/* If verbs fail as well, the interface stays as it is, and its link tries again. */
static int ipoib_backend_fall_back(struct ipoib_iface *iface, const char *why)
{
	struct ipoib_ud *old = iface->ud;
	int err;

	netdev_lock_ops(iface->netdev);
	ipoib_link_suspend(iface);
	ipoib_enhanced_close(iface->enhanced);

	ipoib_worker_lock(&iface->worker);
	/* An attachment of the old QP would pass for one of the new. */
	err = ipoib_mcast_is_stuck(iface) ? -EBUSY : ipoib_backend_create_verbs(iface);
	if (!err)
		old->ops->destroy(old);
	else
		old->ops->set_channels(old, iface->config.nr_channels);
	ipoib_worker_unlock(&iface->worker);

	if (!err) {
		netdev_warn(iface->netdev, "using verbs for datagrams: %s\n", why);
		netdev_update_features(iface->netdev);
	}
	ipoib_link_resume(iface, err);
	netdev_unlock_ops(iface->netdev);
	/* The provider keeps a parent's number of queues fixed while it knows of a child. */
	if (!err && ipoib_parent(iface))
		ipoib_enhanced_uninit(iface->enhanced);
	return err;
}

static bool ipoib_backend_is_wanted(struct ipoib_iface *iface)
{
	struct ipoib_iface *child;

	ipoib_for_each_child(child, iface)
		if (ipoib_is_enhanced(child) && netif_running(child->netdev))
			return true;
	return netif_running(iface->netdev);
}

/* Runs in the port's rtnl work, for a parent before its children. */
void ipoib_backend_sync(struct ipoib_iface *iface)
{
	struct ipoib_iface *child;
	const char *why;

	if (!ipoib_is_enhanced(iface))
		return;
	netdev_lock_ops(iface->netdev);
	why = ipoib_enhanced_sync(iface->enhanced);
	netdev_unlock_ops(iface->netdev);
	if (!why || !ipoib_backend_is_wanted(iface))
		return;
	ipoib_for_each_child(child, iface) {
		if (ipoib_is_enhanced(child) && ipoib_backend_fall_back(child, "its parent does")) {
			/* The parent's link asks again after its pause. */
			ipoib_link_notify(iface, IPOIB_LINK_BROKEN);
			return;
		}
	}
	ipoib_backend_fall_back(iface, why);
}
