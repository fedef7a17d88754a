// SPDX-License-Identifier: GPL-2.0
/* Walks the list of IPoIB interfaces, and reads their IP addresses. */
#include "kernel/iface.h"

#include <net/if.h>

#include "kernel/rtnl.h"
#include "lib/memory.h"
#include "lib/text.h"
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

/* Returns true if it has been deleted, renamed or moved since it was listed. */
bool iface_is_gone(const struct iface *iface)
{
	char name[IF_NAMESIZE];

	return !streq(if_indextoname(iface->index, name), iface->name);
}

struct address_search {
	const struct iface *iface;
	unsigned int flags;
	struct json_object *found;
};

static void add_address(const struct nlmsghdr *message, void *data)
{
	const struct ifaddrmsg *entry = mnl_nlmsg_get_payload(message);
	struct address_search *search = data;
	const char *ip;

	if (!iface_covers(search->iface, entry->ifa_index) || search->flags & ~entry->ifa_flags)
		return;
	ip = rtnl_ip(rtnl_attr(message, sizeof(*entry), IFA_LOCAL) ?:
		     rtnl_attr(message, sizeof(*entry), IFA_ADDRESS));
	if (ip)
		append_item(search->found, new_text(format("%s/%u", ip, entry->ifa_prefixlen)));
}

static struct json_object *find_addresses(const struct iface *iface, unsigned int flags)
{
	struct address_search search = { iface, flags, new_array() };

	rtnl_dump(RTM_GETADDR, sizeof(struct ifaddrmsg), add_address, &search);
	return search.found;
}

struct json_object *iface_addresses(const struct iface *iface)
{
	return find_addresses(iface, 0);
}

/* Returns the IPv6 addresses that the stack does not use, because another host has them. */
struct json_object *iface_duplicate_addresses(const struct iface *iface)
{
	return find_addresses(iface, IFA_F_DADFAILED);
}

bool iface_has_address(const struct iface *iface, const struct address *address)
{
	struct json_object *addresses = iface_addresses(iface), *item;
	bool found = false;

	for_each_item(item, addresses)
		found |= address_covers(address, json_object_get_string(item));
	json_object_put(addresses);
	return found;
}
