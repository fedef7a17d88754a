// SPDX-License-Identifier: GPL-2.0
/* Lists peers and connections, with their IP addresses from the neighbour table. */
#include "state/peers.h"

#include "kernel/debugfs.h"
#include "kernel/hwaddr.h"
#include "kernel/neigh.h"
#include "lib/memory.h"
#include "lib/value.h"

static const char *peer_key(const char *qpn, const char *gid)
{
	return format("%s %s", qpn ?: "", gid ?: "");
}

static void index_neighbour(const struct neighbour *neighbour, struct json_object *index)
{
	const char *qpn = hwaddr_qpn(&neighbour->address), *gid = hwaddr_gid(&neighbour->address);
	struct json_object *peer = get_member(index, peer_key(qpn, gid));

	if (hwaddr_is_multicast(&neighbour->address))
		return;
	if (!peer) {
		peer = set_member(index, peer_key(qpn, gid), new_object());
		set_text(peer, "qpn", qpn);
		set_text(peer, "gid", gid);
		set_member(peer, "addresses", new_array());
	}
	append_item(get_member(peer, "addresses"), new_text(neighbour->ip));
}

/* Returns an object that maps the peer_key() of each unicast link address to a row. */
static struct json_object *index_neighbours(const struct iface *iface)
{
	struct json_object *index = new_object();

	visit_neighbours(iface, index_neighbour, index);
	return index;
}

static struct json_object *read_with_addresses(const struct iface *iface, const char *file)
{
	struct json_object *rows = debugfs_table(iface, file);
	struct json_object *index = index_neighbours(iface), *row;

	for_each_item(row, rows) {
		const char *key = peer_key(get_text(row, "qpn"), get_text(row, "gid"));
		struct json_object *peer = get_member(index, key);

		set_member(row, "addresses",
			   json_object_get(get_member(peer, "addresses")) ?: new_array());
	}
	json_object_put(index);
	return rows;
}

static struct json_object *read_stock_peers(const struct iface *iface)
{
	struct json_object *rows = new_array(), *index = index_neighbours(iface);
	struct json_object_iter peer;

	json_object_object_foreachC(index, peer)
		set_text(append_item(rows, json_object_get(peer.val)), "interface", iface->name);
	json_object_put(index);
	return rows;
}

struct json_object *read_peers(const struct iface *iface)
{
	return iface->ours ? read_with_addresses(iface, "peers") : read_stock_peers(iface);
}

struct json_object *read_connections(const struct iface *iface)
{
	return iface->ours ? read_with_addresses(iface, "connections") : new_array();
}
