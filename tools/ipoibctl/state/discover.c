// SPDX-License-Identifier: GPL-2.0
/* Finds the IPoIB interfaces of this network namespace, whichever driver they belong to. */
#include "state/discover.h"

#include <net/if.h>
#include <net/if_arp.h>
#include <string.h>

#include "kernel/ethtool.h"
#include "kernel/iface.h"
#include "kernel/rtnl.h"
#include "kernel/sysfs.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/text.h"

static const struct nlattr *link_attr(const struct nlmsghdr *message, int type)
{
	return rtnl_attr(message, sizeof(struct ifinfomsg), type);
}

/* A bond of IPoIB interfaces is also ARPHRD_INFINIBAND, so the link kind must decide. */
static bool is_ipoib(const struct nlmsghdr *message)
{
	const struct nlattr *kind = rtnl_nested(link_attr(message, IFLA_LINKINFO), IFLA_INFO_KIND);
	const struct ifinfomsg *link = mnl_nlmsg_get_payload(message);

	return link->ifi_type == ARPHRD_INFINIBAND && kind &&
	       starts_with(mnl_attr_get_str(kind), "ipoib");
}

static struct iface *parse_link(const struct nlmsghdr *message)
{
	const struct nlattr *data = rtnl_nested(link_attr(message, IFLA_LINKINFO), IFLA_INFO_DATA);
	const struct ifinfomsg *link = mnl_nlmsg_get_payload(message);
	struct iface *iface = allocate(sizeof(*iface));
	struct rtnl_link_stats64 stats;

	iface->name = format("%s", mnl_attr_get_str(link_attr(message, IFLA_IFNAME)));
	iface->chosen = true;
	iface->index = link->ifi_index;
	iface->master = rtnl_number(link_attr(message, IFLA_MASTER));
	iface->mtu = rtnl_number(link_attr(message, IFLA_MTU));
	iface->pkey = rtnl_number(rtnl_nested(data, IFLA_IPOIB_PKEY));
	iface->up = link->ifi_flags & IFF_UP;
	iface->carrier = iface->up && rtnl_number(link_attr(message, IFLA_CARRIER));
	iface->had_carrier = rtnl_number(link_attr(message, IFLA_CARRIER_UP_COUNT));
	iface->connected = rtnl_number(rtnl_nested(data, IFLA_IPOIB_MODE)) == IPOIB_MODE_CONNECTED;
	rtnl_copy(&iface->address, sizeof(iface->address), link_attr(message, IFLA_ADDRESS));
	rtnl_copy(&iface->broadcast, sizeof(iface->broadcast), link_attr(message, IFLA_BROADCAST));
	rtnl_copy(&stats, sizeof(stats), link_attr(message, IFLA_STATS64));
	iface->tx_bytes = stats.tx_bytes;
	iface->rx_bytes = stats.rx_bytes;
	return iface;
}

static void add_link(const struct nlmsghdr *message, void *list)
{
	struct iface **link = list, *iface;

	if (!is_ipoib(message))
		return;
	iface = parse_link(message);
	/* The interface may have been deleted since the dump. */
	if (!ethtool_identify(iface))
		return;
	while (*link && (*link)->index < iface->index)
		link = &(*link)->next;
	iface->next = *link;
	*link = iface;
}

/* "ip link" shows a child as "ib0.8002@ib0:", and people paste that. */
static int index_of(const char *name)
{
	int index = if_nametoindex(name);

	if (!index)
		index = if_nametoindex(format("%.*s", (int)strcspn(name, "@:"), name));
	if (!index)
		die("no interface \"%s\" in this network namespace", name);
	return index;
}

/* Returns a list of all IPoIB interfaces, each of them chosen. sysfs may not show them. */
struct iface *list_ifaces(void)
{
	struct iface *list = NULL;

	rtnl_dump(RTM_GETLINK, sizeof(struct ifinfomsg), add_link, &list);
	return list;
}

/*
 * Returns a list of all IPoIB interfaces. The one called @name is marked as chosen, or
 * every one if @name is NULL.
 */
struct iface *find_ifaces(const char *name)
{
	int index = name ? index_of(name) : 0;
	struct iface *list = list_ifaces();

	for (struct iface *iface = list; iface; iface = iface->next)
		iface->chosen = !name || iface->index == index;
	if (name && !next_chosen(list))
		die("\"%s\" is not an IPoIB interface", name);
	sysfs_prepare(list);
	return list;
}
