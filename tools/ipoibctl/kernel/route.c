// SPDX-License-Identifier: GPL-2.0
/* Asks the kernel for the route to an address. */
#include "kernel/route.h"

#include <sys/socket.h>

#include "kernel/rtnl.h"

static void parse_way(const struct nlmsghdr *message, void *data)
{
	const struct rtmsg *entry = mnl_nlmsg_get_payload(message);
	const struct nlattr *gateway = rtnl_attr(message, sizeof(*entry), RTA_GATEWAY);
	struct route *route = data;

	route->local = entry->rtm_type == RTN_LOCAL;
	route->index = rtnl_number(rtnl_attr(message, sizeof(*entry), RTA_OIF));
	if (gateway)
		rtnl_copy(route->next_hop.bytes, sizeof(route->next_hop.bytes), gateway);
}

static void parse_mtu(const struct nlmsghdr *message, void *data)
{
	const struct nlattr *metrics = rtnl_attr(message, sizeof(struct rtmsg), RTA_METRICS);
	struct route *route = data;

	route->mtu = rtnl_number(rtnl_nested(metrics, RTAX_MTU));
}

static struct nlmsghdr *route_request(const struct address *address, int index, int flags)
{
	struct nlmsghdr *request = rtnl_request(RTM_GETROUTE, NLM_F_ACK);
	struct rtmsg *entry = mnl_nlmsg_put_extra_header(request, sizeof(*entry));

	entry->rtm_family = address->family;
	entry->rtm_dst_len = 8 * address_size(address);
	entry->rtm_flags = flags;
	mnl_attr_put(request, RTA_DST, address_size(address), address->bytes);
	if (index)
		mnl_attr_put_u32(request, RTA_OIF, index);
	return request;
}

/*
 * If @index is not 0, only routes through that interface count. The MTU comes from the table's
 * own entry, because a plain lookup also gives one that the stack has learnt and will forget.
 */
struct route find_route(const struct address *address, int index)
{
	struct route route = { .next_hop = *address };

	route.error = rtnl_ask(route_request(address, index, 0), parse_way, &route);
	rtnl_ask(route_request(address, index, RTM_F_FIB_MATCH), parse_mtu, &route);
	return route;
}
