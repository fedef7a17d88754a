// SPDX-License-Identifier: GPL-2.0
/*
 * Which multicast groups an interface has (RFC 4391 sections 4, 5 and 10).
 *
 * The broadcast group comes first and defines the link. Then come those that
 * the stack listens to, and those that it sends to.
 */
#include <net/addrconf.h>
#include <net/ip.h>

#include "group.h"
#include "iface.h"

#define IPOIB_MAX_JOINS		64
#define IPOIB_SYNC_RETRY	HZ

static struct ipoib_group *ipoib_mcast_listen(struct ipoib_iface *iface, const void *addr)
{
	struct ipoib_addr key __aligned(4);
	struct ipoib_group *group;
	struct ipoib_dest *dest;

	memcpy(&key, addr, sizeof(key));
	ipoib_addr_set_link(&key, iface->link.pkey);
	dest = ipoib_dest_find(iface, &key) ?: ipoib_group_create(iface, &key);
	if (!dest)
		return NULL;

	group = ipoib_group_of(dest);
	group->scan = iface->mcast.scan;
	ipoib_group_listen(group);
	return group;
}

/* With umcast, a group that something else on this port has joined is left to it. */
static bool ipoib_mcast_is_taken(struct ipoib_iface *iface, const void *addr)
{
	struct ipoib_addr key __aligned(4);
	struct ib_sa_mcmember_rec rec;
	union ib_gid mgid;

	if (!READ_ONCE(iface->umcast))
		return false;
	memcpy(&key, addr, sizeof(key));
	ipoib_addr_set_link(&key, iface->link.pkey);
	memcpy(&mgid, key.gid, sizeof(mgid));
	return !ipoib_dest_find(iface, &key) &&
	       !ib_sa_get_mcmember_rec(iface->port->ibdev, iface->port->num, &mgid, &rec);
}

/* Makes the groups that we listen to match the stack's list. */
static void ipoib_mcast_sync(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);
	struct ipoib_dest_set *groups = &iface->dests.groups;
	struct ipoib_dest *dest, *next;
	struct netdev_hw_addr *entry;
	struct ipoib_group *group;
	unsigned int missed = 0;

	if (!iface->mcast.bcast_joined)
		return;

	iface->mcast.broadcast->scan = ++iface->mcast.scan;
	netif_addr_lock_bh(iface->netdev);
	netdev_for_each_mc_addr(entry, iface->netdev) {
		if (!ipoib_addr_is_multicast((const struct ipoib_addr *)entry->addr))
			continue;
		/* No event tells when it is free, and the taker may be a join that we have left. */
		if (ipoib_mcast_is_taken(iface, entry->addr))
			ipoib_task_wait_until(task, jiffies + IPOIB_SYNC_RETRY);
		else if (!ipoib_mcast_listen(iface, entry->addr))
			missed++;
	}
	netif_addr_unlock_bh(iface->netdev);

	for (dest = ipoib_dests_next(iface, groups, NULL); dest; dest = next) {
		next = ipoib_dests_next(iface, groups, dest);
		group = ipoib_group_of(dest);
		if (group->listening && group->scan != iface->mcast.scan)
			ipoib_group_remove(group);
	}

	if (!missed)
		return;
	ipoib_count_add(iface, join_failures, missed);
	if (net_ratelimit())
		netdev_warn(iface->netdev, "no room for %u multicast groups\n", missed);
	ipoib_task_wait_until(task, jiffies + IPOIB_SYNC_RETRY);
}

/* Sets @routers to the all-routers group, if @skb is multicast that may leave the link. */
static bool ipoib_mcast_routers_for(struct ipoib_iface *iface, const struct sk_buff *skb,
				    struct ipoib_addr *routers)
{
	const u8 *broadcast = (const u8 *)&iface->link.broadcast;
	const struct in6_addr all_routers = IN6ADDR_LINKLOCAL_ALLROUTERS_INIT;
	struct in6_addr v6;
	__be32 v4;

	switch (ntohs(((const struct ipoib_header *)skb->data)->encap.type)) {
	case ETH_P_IP:
		ip_ib_mc_map(htonl(INADDR_ALLRTRS_GROUP), broadcast, (char *)routers);
		return !skb_copy_bits(skb, IPOIB_HLEN + offsetof(struct iphdr, daddr), &v4,
				      sizeof(v4)) &&
		       ipv4_is_multicast(v4) && !ipv4_is_local_multicast(v4);
	case ETH_P_IPV6:
		ipv6_ib_mc_map(&all_routers, broadcast, (char *)routers);
		return !skb_copy_bits(skb, IPOIB_HLEN + offsetof(struct ipv6hdr, daddr), &v6,
				      sizeof(v6)) &&
		       ipv6_addr_is_multicast(&v6) &&
		       IPV6_ADDR_MC_SCOPE(&v6) > IPV6_ADDR_SCOPE_LINKLOCAL;
	default:
		return false;
	}
}

/**
 * ipoib_mcast_all_routers_ah - route a packet whose group nobody on the link listens to
 * @iface: the sender
 * @skb: under RCU, with BHs off
 *
 * A router may have listeners elsewhere: RFC 4391 section 10.
 *
 * Return: the all-routers group's handle; NULL to wait for it; or an error for
 * a packet that nobody wants.
 */
struct ipoib_ah *ipoib_mcast_all_routers_ah(struct ipoib_iface *iface, const struct sk_buff *skb)
{
	struct ipoib_addr key __aligned(4);
	struct ipoib_dest *routers;
	struct ipoib_ah *ah;

	if (!ipoib_mcast_routers_for(iface, skb, &key))
		return ERR_PTR(-ENOENT);
	rcu_read_lock();
	routers = ipoib_dest_find_rcu(iface, &key) ?: ipoib_group_create(iface, &key);
	rcu_read_unlock();
	if (!routers)
		return ERR_PTR(-ENOMEM);
	ipoib_dest_touch(routers, 0);
	if (READ_ONCE(routers->no_listeners))
		return ERR_PTR(-ENOENT);
	ah = rcu_dereference_bh(routers->ah);
	if (!ah)
		ipoib_task_schedule(&routers->task);
	return ah;
}

static bool ipoib_mcast_evictable(struct ipoib_dest *dest)
{
	return !ipoib_group_of(dest)->listening;
}

static void ipoib_mcast_evict(struct ipoib_dest *dest)
{
	ipoib_count(dest->iface, groups_evicted);
	ipoib_group_remove(ipoib_group_of(dest));
}

static void ipoib_mcast_trim(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);

	ipoib_dests_trim(iface, &iface->dests.groups, ipoib_mcast_evictable, ipoib_mcast_evict);
}

void ipoib_mcast_set_umcast(struct ipoib_iface *iface, bool on)
{
	WRITE_ONCE(iface->umcast, on);
	ipoib_task_schedule(&iface->mcast.sync);
}

/* A new SM may grant what the old one refused. */
void ipoib_mcast_retry(struct ipoib_iface *iface)
{
	struct ipoib_dest *dest = NULL;

	while ((dest = ipoib_dests_next(iface, &iface->dests.groups, dest)))
		ipoib_task_schedule(&dest->task);
}

int ipoib_mcast_start(struct ipoib_iface *iface)
{
	ipoib_assert_worker(iface);

	iface->mcast.broadcast = ipoib_mcast_listen(iface, &iface->link.broadcast);
	return iface->mcast.broadcast ? 0 : -ENOMEM;
}

/* Sending must have ceased. */
void ipoib_mcast_stop(struct ipoib_iface *iface)
{
	struct ipoib_dest *dest;

	while ((dest = ipoib_dests_next(iface, &iface->dests.groups, NULL)))
		ipoib_group_remove(ipoib_group_of(dest));
	iface->mcast.broadcast = NULL;
	iface->mcast.bcast_joined = false;
	iface->mcast.error = 0;
}

void ipoib_mcast_init(struct ipoib_iface *iface)
{
	ipoib_task_init(&iface->mcast.sync, &iface->worker, ipoib_mcast_sync);
	ipoib_task_init(&iface->dests.groups.evict, &iface->worker, ipoib_mcast_trim);
	ipoib_limiter_init(&iface->mcast.listeners, &iface->worker, IPOIB_MAX_JOINS);
	ipoib_limiter_init(&iface->mcast.senders, &iface->worker, IPOIB_MAX_JOINS);
	ipoib_attachments_init(&iface->mcast.attachments, &iface->worker);
}

void ipoib_mcast_destroy(struct ipoib_iface *iface)
{
	ipoib_attachments_destroy(&iface->mcast.attachments);
	ipoib_limiter_destroy(&iface->mcast.senders);
	ipoib_limiter_destroy(&iface->mcast.listeners);
	ipoib_task_stop(&iface->dests.groups.evict);
	ipoib_task_stop(&iface->mcast.sync);
}
