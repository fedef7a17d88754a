// SPDX-License-Identifier: GPL-2.0
/* Where an interface belongs on its port: which GID and P_Key, and in which slots. */
#include <rdma/ib_cache.h>

#include "iface.h"
#include "port_state.h"

/* The port's first GID, or the one with the GUID that the operator chose. */
static int ipoib_place_read_gid(struct ipoib_iface *iface, struct ipoib_place *place)
{
	struct ipoib_port *port = iface->port;
	const struct ib_gid_attr *entry;
	union ib_gid chosen;
	int err;

	place->has_gid = true;
	err = rdma_query_gid(port->ibdev, port->num, 0, &place->gid);
	if (err || !iface->link.guid)
		return err;

	chosen = place->gid;
	chosen.global.interface_id = iface->link.guid;
	entry = rdma_find_gid_by_port(port->ibdev, &chosen, IB_GID_TYPE_IB, port->num, NULL);
	if (!IS_ERR(entry)) {
		place->gid = chosen;
		place->gid_index = entry->index;
		rdma_put_gid_attr(entry);
	} else if (iface->link.guid_required) {
		place->gid = chosen;
		place->has_gid = false;
	}
	return 0;
}

/* A parent follows whatever is in the first slot. A child follows its P_Key to any slot. */
static int ipoib_place_read_pkey(struct ipoib_iface *iface, struct ipoib_place *place)
{
	struct ipoib_port *port = iface->port;
	int err = 0;

	place->pkey = iface->link.pkey;
	if (iface->parent) {
		place->has_pkey = !ib_find_cached_pkey(port->ibdev, port->num, place->pkey,
						       &place->pkey_index);
	} else {
		err = ib_query_pkey(port->ibdev, port->num, 0, &place->pkey);
		place->has_pkey = place->pkey & ~IPOIB_PKEY_FULL;
	}
	place->pkey |= IPOIB_PKEY_FULL;
	return err;
}

int ipoib_place_read(struct ipoib_iface *iface, struct ipoib_place *place)
{
	*place = (struct ipoib_place) {};
	return ib_query_port(iface->port->ibdev, iface->port->num, &place->attr) ?:
	       ipoib_place_read_gid(iface, place) ?: ipoib_place_read_pkey(iface, place);
}
