// SPDX-License-Identifier: GPL-2.0
/* Where an interface belongs on its port: which GID and P_Key, and in which slots. */
#include <rdma/ib_cache.h>

#include "iface.h"
#include "port_state.h"

/* The port's first GID, or the one with the GUID that the operator chose. */
static int ipoib_port_state_read_gid(struct ipoib_iface *iface, struct ipoib_port_state *port_state)
{
	struct ipoib_port *port = iface->port;
	const struct ib_gid_attr *entry;
	union ib_gid chosen;
	int err;

	port_state->has_gid = true;
	err = rdma_query_gid(port->ibdev, port->num, 0, &port_state->gid);
	if (err || !iface->link.guid)
		return err;

	chosen = port_state->gid;
	chosen.global.interface_id = iface->link.guid;
	entry = rdma_find_gid_by_port(port->ibdev, &chosen, IB_GID_TYPE_IB, port->num, NULL);
	if (!IS_ERR(entry)) {
		port_state->gid = chosen;
		port_state->gid_index = entry->index;
		rdma_put_gid_attr(entry);
	} else if (iface->link.guid_required) {
		port_state->gid = chosen;
		port_state->has_gid = false;
	}
	return 0;
}

/* A parent follows whatever is in the first slot. A child follows its P_Key to any slot. */
static int ipoib_port_state_read_pkey(struct ipoib_iface *iface, struct ipoib_port_state *port_state)
{
	struct ipoib_port *port = iface->port;
	int err = 0;

	port_state->pkey = iface->link.pkey;
	if (iface->parent) {
		port_state->has_pkey = !ib_find_cached_pkey(port->ibdev, port->num, port_state->pkey,
							    &port_state->pkey_index);
	} else {
		err = ib_query_pkey(port->ibdev, port->num, 0, &port_state->pkey);
		port_state->has_pkey = port_state->pkey & ~IPOIB_PKEY_FULL;
	}
	port_state->pkey |= IPOIB_PKEY_FULL;
	return err;
}

int ipoib_port_state_read(struct ipoib_iface *iface, struct ipoib_port_state *port_state)
{
	*port_state = (struct ipoib_port_state) {};
	return ib_query_port(iface->port->ibdev, iface->port->num, &port_state->attr) ?:
	       ipoib_port_state_read_gid(iface, port_state) ?: ipoib_port_state_read_pkey(iface, port_state);
}
