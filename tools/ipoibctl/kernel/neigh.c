// SPDX-License-Identifier: GPL-2.0
/* Reads the kernel's neighbour tables, which map IP addresses to link addresses. */
#include "kernel/neigh.h"

#include <unistd.h>

#include "kernel/iface.h"
#include "kernel/rtnl.h"

struct neigh_search {
	const struct iface *iface;
	bool resolved;
	void (*visit)(const struct neighbour *neighbour, struct json_object *data);
	struct json_object *data;
};

static void parse_neighbour(const struct nlmsghdr *message, void *data)
{
	const struct ndmsg *entry = mnl_nlmsg_get_payload(message);
	const struct nlattr *address = rtnl_attr(message, sizeof(*entry), NDA_LLADDR);
	struct neigh_search *search = data;
	struct neighbour neighbour;
	struct nda_cacheinfo times;

	if (!!address != search->resolved || !iface_covers(search->iface, entry->ndm_ifindex))
		return;
	rtnl_copy(&neighbour.address, sizeof(neighbour.address), address);
	rtnl_copy(&times, sizeof(times), rtnl_attr(message, sizeof(*entry), NDA_CACHEINFO));
	neighbour.idle_ms = 1000LL * times.ndm_used / sysconf(_SC_CLK_TCK);
	neighbour.ip = rtnl_ip(rtnl_attr(message, sizeof(*entry), NDA_DST));
	if (neighbour.ip && (address || entry->ndm_state & (NUD_INCOMPLETE | NUD_FAILED)))
		search->visit(&neighbour, search->data);
}

/* Visits the resolved entries, which include the multicast destinations in use. */
void visit_neighbours(const struct iface *iface,
		      void (*visit)(const struct neighbour *neighbour, struct json_object *data),
		      struct json_object *data)
{
	struct neigh_search search = { iface, true, visit, data };

	rtnl_dump(RTM_GETNEIGH, sizeof(struct ndmsg), parse_neighbour, &search);
}

static void add_unresolved(const struct neighbour *neighbour, struct json_object *found)
{
	set_number(found, neighbour->ip, neighbour->idle_ms);
}

/* Returns an object that maps each address that does not answer to the ms since it was wanted. */
struct json_object *unresolved_neighbours(const struct iface *iface)
{
	struct neigh_search search = { iface, false, add_unresolved, new_object() };

	rtnl_dump(RTM_GETNEIGH, sizeof(struct ndmsg), parse_neighbour, &search);
	return search.data;
}

/* The dump has one message for each table, then one per interface that lacks NDTA_THRESH3. */
static void parse_table(const struct nlmsghdr *message, void *data)
{
	const struct ndtmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *limit = rtnl_attr(message, sizeof(*header), NDTA_THRESH3);
	struct neigh_table *table = data;
	struct ndt_config config;
	struct ndt_stats stats;

	if (header->ndtm_family != table->family || !limit)
		return;
	rtnl_copy(&config, sizeof(config), rtnl_attr(message, sizeof(*header), NDTA_CONFIG));
	rtnl_copy(&stats, sizeof(stats), rtnl_attr(message, sizeof(*header), NDTA_STATS));
	table->entries = config.ndtc_entries;
	table->limit = rtnl_number(limit);
	table->overflows = stats.ndts_table_fulls;
}

/* Permanent and externally learned entries do not count against gc_thresh3. */
static void discount_exempt(const struct nlmsghdr *message, void *data)
{
	const struct ndmsg *entry = mnl_nlmsg_get_payload(message);
	struct neigh_table *table = data;

	if (entry->ndm_family == table->family &&
	    (entry->ndm_state & NUD_PERMANENT || entry->ndm_flags & NTF_EXT_LEARNED))
		table->entries--;
}

void read_neigh_table(struct neigh_table *table)
{
	rtnl_dump(RTM_GETNEIGHTBL, sizeof(struct ndtmsg), parse_table, table);
	rtnl_dump(RTM_GETNEIGH, sizeof(struct ndmsg), discount_exempt, table);
}
