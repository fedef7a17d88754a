// SPDX-License-Identifier: GPL-2.0
/*
 * Notifiers of the stack. A new IP address of ours needs to be announced, a neighbour that
 * answers has a path, whatever the SA said last, and a new broadcast address moves the link.
 */
#include <linux/if_arp.h>
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/netevent.h>

#include "notifier.h"
#include "announce.h"
#include "link.h"
#include "netdev.h"
#include "rivals.h"
#include "xmit.h"

/* A neighbour's link address, without flags, its IP address, and its new NUD_* state. */
struct ipoib_neigh_update {
	struct ipoib_addr key __aligned(4);
	struct in6_addr ip;
	u8 state;
};

static int ipoib_notifier_address(struct net_device *netdev, unsigned long event,
				  const struct in6_addr *ip)
{
	if (event == NETDEV_UP && ipoib_netdev_is_ours(netdev))
		ipoib_announce_address(netdev, ip);
	return NOTIFY_DONE;
}

static int ipoib_notifier_ipv4(struct notifier_block *block, unsigned long event, void *data)
{
	const struct in_ifaddr *ifa = data;
	struct in6_addr ip;

	ipv6_addr_set_v4mapped(ifa->ifa_local, &ip);
	return ipoib_notifier_address(ifa->ifa_dev->dev, event, &ip);
}

static int ipoib_notifier_ipv6(struct notifier_block *block, unsigned long event, void *data)
{
	const struct inet6_ifaddr *ifa = data;

	return ipoib_notifier_address(ifa->idev->dev, event, &ifa->addr);
}

static int ipoib_notifier_probed(struct net_device *netdev, struct netdev_nested_priv *priv)
{
	const struct ipoib_neigh_update *update = priv->data;

	if (!ipoib_netdev_is_ours(netdev))
		return 0;
	ipoib_peer_note_neighbour(ipoib_iface(netdev), &update->key, &update->ip,
				  update->state != NUD_FAILED);
	if (update->state == NUD_STALE)
		ipoib_peer_claimed(ipoib_iface(netdev), &update->key);
	else
		ipoib_peer_probed(ipoib_iface(netdev), &update->key,
				  update->state == NUD_REACHABLE);
	return 0;
}

/* A neighbour also becomes stale with age. The core backdates it only for a new link address. */
static bool ipoib_neigh_has_moved(const struct neighbour *neigh)
{
	return time_after_eq(jiffies, READ_ONCE(neigh->confirmed) +
				      2 * NEIGH_VAR(neigh->parms, BASE_REACHABLE_TIME));
}

/* The neighbour may belong to a bond. One that has failed still has its last address. */
static int ipoib_notifier_neighbour(struct notifier_block *block, unsigned long event, void *data)
{
	struct ipoib_neigh_update update;
	struct netdev_nested_priv priv = { .data = &update };
	struct neighbour *neigh = data;

	if (event != NETEVENT_NEIGH_UPDATE || neigh->dev->type != ARPHRD_INFINIBAND ||
	    neigh->dev->addr_len != INFINIBAND_ALEN)
		return NOTIFY_DONE;
	update.state = READ_ONCE(neigh->nud_state);
	if (update.state == NUD_STALE ? !ipoib_neigh_has_moved(neigh) :
					!(update.state & (NUD_REACHABLE | NUD_FAILED)))
		return NOTIFY_DONE;
	neigh_ha_snapshot((char *)&update.key, neigh, neigh->dev);
	update.key.flags = 0;
	if (neigh->tbl->key_len == sizeof(update.ip))
		memcpy(&update.ip, neigh->primary_key, sizeof(update.ip));
	else
		ipv6_addr_set_v4mapped(*(__be32 *)neigh->primary_key, &update.ip);

	rcu_read_lock();
	ipoib_notifier_probed(neigh->dev, &priv);
	netdev_walk_all_lower_dev_rcu(neigh->dev, ipoib_notifier_probed, &priv);
	rcu_read_unlock();
	return NOTIFY_DONE;
}

static int ipoib_notifier_netdev(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);

	if (event == NETDEV_CHANGEADDR && ipoib_netdev_is_ours(netdev))
		ipoib_link_follow_broadcast(ipoib_iface(netdev));
	return NOTIFY_DONE;
}

static struct notifier_block ipoib_netdev_notifier = { .notifier_call = ipoib_notifier_netdev };
static struct notifier_block ipoib_ipv4_notifier = { .notifier_call = ipoib_notifier_ipv4 };
static struct notifier_block ipoib_ipv6_notifier = { .notifier_call = ipoib_notifier_ipv6 };
static struct notifier_block ipoib_neigh_notifier = { .notifier_call = ipoib_notifier_neighbour };

int ipoib_notifier_module_init(void)
{
	int err = register_netdevice_notifier(&ipoib_netdev_notifier);

	if (err)
		return err;
	/* These chains refuse only a block that they already have. */
	register_inetaddr_notifier(&ipoib_ipv4_notifier);
	register_inet6addr_notifier(&ipoib_ipv6_notifier);
	register_netevent_notifier(&ipoib_neigh_notifier);
	ipoib_rivals_module_init();
	return 0;
}

void ipoib_notifier_module_exit(void)
{
	ipoib_rivals_module_exit();
	unregister_netevent_notifier(&ipoib_neigh_notifier);
	unregister_inet6addr_notifier(&ipoib_ipv6_notifier);
	unregister_inetaddr_notifier(&ipoib_ipv4_notifier);
	unregister_netdevice_notifier(&ipoib_netdev_notifier);
}
