/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_PORT_STATE_H
#define IPOIB_PORT_STATE_H

#include <rdma/ib_verbs.h>

struct ipoib_iface;

/**
 * struct ipoib_port_state - an interface's port as the adapter shows it now
 * @gid: that the interface should use
 * @gid_index: its slot
 * @has_gid: the port has it
 * @pkey: that the interface should use, with the full-membership bit set
 * @pkey_index: its slot
 * @has_pkey: the port has it
 * @attr: all the rest
 */
struct ipoib_port_state {
	union ib_gid gid;
	u8 gid_index;
	bool has_gid;
	u16 pkey;
	u16 pkey_index;
	bool has_pkey;
	struct ib_port_attr attr;
};

static inline bool ipoib_port_state_is_usable(const struct ipoib_port_state *port_state)
{
	return port_state->attr.state == IB_PORT_ACTIVE && port_state->has_gid && port_state->has_pkey;
}

int ipoib_port_state_read(struct ipoib_iface *iface, struct ipoib_port_state *port_state);

#endif
