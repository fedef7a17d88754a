// SPDX-License-Identifier: GPL-2.0
/*
 * Lists multicast groups with their IP addresses (RFC 4391 section 4).
 *
 * An MGID holds all of an IPv4 group's address, but only the last 80 bits of an
 * IPv6 one. The full IPv6 address is looked up among the groups that the host
 * listens or sends to.
 */
#include "state/groups.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/debugfs.h"
#include "kernel/hwaddr.h"
#include "kernel/iface.h"
#include "kernel/neigh.h"
#include "lib/file.h"
#include "lib/text.h"
#include "lib/value.h"

#define SIGNATURE_IPV4	0x401b
#define SIGNATURE_IPV6	0x601b
#define IPV6_BYTES_LOST	6

/* /proc prints addresses as bare hex digits. */
static bool parse_hex(const char *text, void *bytes, size_t size)
{
	if (!text || strlen(text) != 2 * size)
		return false;
	for (size_t i = 0; i < size; i++)
		if (sscanf(text + 2 * i, "%2hhx", (uint8_t *)bytes + i) != 1)
			return false;
	return true;
}

/* Cuts lines off @text until one is about @iface, and returns what follows the name. */
static char *next_line_of(const struct iface *iface, char **text)
{
	char *line;

	while ((line = next_line(text)))
		if (iface_covers(iface, atoi(next_word(&line) ?: "0")) && next_word(&line))
			return line;
	return NULL;
}

/* Returns the 80 bits that an IPv6 group and its MGID have in common, as text. */
static const char *ipv6_key(struct in6_addr address)
{
	memset(&address, 0, IPV6_BYTES_LOST);
	return ip_text(AF_INET6, &address);
}

static void index_ipv6(struct json_object *index, struct in6_addr group)
{
	const char *key = ipv6_key(group);

	append_once(get_member(index, key) ?: set_member(index, key, new_array()),
		    ip_text(AF_INET6, &group));
}

static void index_destination(const struct neighbour *neighbour, struct json_object *index)
{
	struct in6_addr group;

	if (inet_pton(AF_INET6, neighbour->ip, &group) == 1 && IN6_IS_ADDR_MULTICAST(&group))
		index_ipv6(index, group);
}

/* Returns an object that maps each ipv6_key() to an array of group addresses. */
static struct json_object *index_ipv6_groups(const struct iface *iface)
{
	char *text = read_file("/proc/net/igmp6"), *line;
	struct json_object *index = new_object();
	struct in6_addr group;

	while ((line = next_line_of(iface, &text)))
		if (parse_hex(next_word(&line), &group, sizeof(group)) &&
		    !IN6_IS_ADDR_MC_NODELOCAL(&group))
			index_ipv6(index, group);
	visit_neighbours(iface, index_destination, index);
	return index;
}

static struct json_object *group_addresses(const char *text, struct json_object *ipv6_index)
{
	struct in6_addr mgid = {};
	struct json_object *addresses;
	in_addr_t ipv4;

	inet_pton(AF_INET6, text ?: "", &mgid);
	if (ntohs(mgid.s6_addr16[1]) == SIGNATURE_IPV6)
		return json_object_get(get_member(ipv6_index, ipv6_key(mgid))) ?: new_array();

	addresses = new_array();
	/* The broadcast group has all 32 bits set already. */
	ipv4 = mgid.s6_addr32[3] | htonl(INADDR_UNSPEC_GROUP);
	if (ntohs(mgid.s6_addr16[1]) == SIGNATURE_IPV4)
		append_item(addresses, new_text(ip_text(AF_INET, &ipv4)));
	return addresses;
}

/* Stock shows no groups, so we list those that the network stack has asked it to join. */
static struct json_object *read_stock_groups(const struct iface *iface)
{
	char *text = read_file("/proc/net/dev_mcast"), *line;
	struct iface alone = { .index = iface->index };
	struct json_object *rows = new_array(), *row;
	struct hwaddr group;

	while ((line = next_line_of(&alone, &text))) {
		if (!parse_hex(strrchr(line, ' ') + 1, &group, sizeof(group)))
			continue;
		row = append_item(rows, new_object());
		set_text(row, "interface", iface->name);
		set_text(row, "mgid", hwaddr_gid(&group));
		set_text(row, "role", "listen");
	}
	return rows;
}

struct json_object *read_groups(const struct iface *iface)
{
	struct json_object *rows = iface->ours ? debugfs_table(iface, "groups") :
				   read_stock_groups(iface);
	struct json_object *index = index_ipv6_groups(iface), *row;

	for_each_item(row, rows)
		set_member(row, "addresses", group_addresses(get_text(row, "mgid"), index));
	json_object_put(index);
	return rows;
}
