// SPDX-License-Identifier: GPL-2.0
/* Where an interface belongs on its port: which GID and P_Key, and at which indexes. */
#include <rdma/ib_cache.h>

#include "port_state.h"
#include "priv.h"

/* Picks the port's first GID, or the one with the GUID that the operator chose. */
static int ipoib_port_state_read_gid(struct ipoib_iface *iface, struct ipoib_port_state *state)
{
	const struct ipoib_link *link = &ipoib_priv(iface)->link;
	const struct ipoib_port *port = iface->port;
	const struct ib_gid_attr *entry;
	union ib_gid chosen;
	int err;

	state->has_gid = true;
	err = rdma_query_gid(port->ibdev, port->num, 0, &state->gid);
	if (err || !link->guid)
		return err;

	chosen = state->gid;
	chosen.global.interface_id = link->guid;
	entry = rdma_find_gid_by_port(port->ibdev, &chosen, IB_GID_TYPE_IB, port->num, NULL);
	if (!IS_ERR(entry)) {
		state->gid = chosen;
		state->gid_index = entry->index;
		rdma_put_gid_attr(entry);
	} else if (link->guid_required) {
		state->gid = chosen;
		state->has_gid = false;
	}
	return 0;
}

/* A parent follows whatever P_Key is at index 0. A child follows its P_Key to any index. */
static int ipoib_port_state_read_pkey(struct ipoib_iface *iface, struct ipoib_port_state *state)
{
	const struct ipoib_port *port = iface->port;
	int err = 0;

	state->pkey = iface->link.pkey;
	if (ipoib_parent(iface)) {
		state->has_pkey = !ib_find_cached_pkey(port->ibdev, port->num, state->pkey,
						       &state->pkey_index);
	} else {
		err = ib_query_pkey(port->ibdev, port->num, 0, &state->pkey);
		state->has_pkey = state->pkey & ~IPOIB_PKEY_FULL;
	}
	state->pkey |= IPOIB_PKEY_FULL;
	return err;
}

int ipoib_port_state_read(struct ipoib_iface *iface, struct ipoib_port_state *state)
{
	*state = (struct ipoib_port_state) {};
	return ib_query_port(iface->port->ibdev, iface->port->num, &state->attr) ?:
	       ipoib_port_state_read_gid(iface, state) ?:
	       ipoib_port_state_read_pkey(iface, state);
}

/* Returns the port's rate in Mb/s, or 0 for a speed that we do not know. */
unsigned int ipoib_port_mbps(const struct ib_port_attr *attr)
{
	/* A lane's rate, by bit of the speed: SDR, DDR, QDR, FDR10, FDR, EDR, HDR, NDR, XDR. */
	static const unsigned int lane[] = {
		0, 2500, 5000, 10000, 10000, 14000, 25000, 50000, 100000, 200000,
	};
	unsigned int speed = fls(attr->active_speed);

	if (speed >= ARRAY_SIZE(lane))
		return 0;
	return lane[speed] * max(ib_width_enum_to_int(attr->active_width), 0);
}
