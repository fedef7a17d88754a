// SPDX-License-Identifier: GPL-2.0
/* Walks the list of IPoIB interfaces, and reads their IP addresses. */
#include "kernel/iface.h"

#include "kernel/rtnl.h"
#include "lib/memory.h"
#include "lib/value.h"

/* Returns @iface if it is chosen, else the next chosen interface, or NULL. */
const struct iface *next_chosen(const struct iface *iface)
{
	while (iface && !iface->chosen)
		iface = iface->next;
	return iface;
}

/* Returns the first chosen interface of the list *@rest, and moves *@rest past it. */
const struct iface *take_chosen(const struct iface **rest)
{
	const struct iface *iface = next_chosen(*rest);

	*rest = iface ? iface->next : NULL;
	return iface;
}

/*
 * Returns true if @index is @iface or its bond. A bond's addresses, neighbours and groups
 * count as those of its members.
 */
bool iface_covers(const struct iface *iface, int index)
{
	return index == iface->index || (iface->master && index == iface->master);
}

struct address_search {
	const struct iface *iface;
	struct json_object *found;
};

static void add_address(const struct nlmsghdr *message, void *data)
{
	const struct ifaddrmsg *entry = mnl_nlmsg_get_payload(message);
	struct address_search *search = data;
	const char *ip;

	if (!iface_covers(search->iface, entry->ifa_index))
		return;
	ip = rtnl_ip(rtnl_attr(message, sizeof(*entry), IFA_LOCAL) ?:
		     rtnl_attr(message, sizeof(*entry), IFA_ADDRESS));
	if (ip)
		append_item(search->found, new_text(format("%s/%u", ip, entry->ifa_prefixlen)));
}

struct json_object *iface_addresses(const struct iface *iface)
{
	struct address_search search = { iface, new_array() };

	rtnl_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), add_address, &search);
	return search.found;
}
