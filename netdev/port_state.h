/* SPDX-License-Identifier: GPL-2.0 */
/* An interface's port, as the HCA shows it now. */
#ifndef IPOIB_PORT_STATE_H
#define IPOIB_PORT_STATE_H

#include "iface.h"

/**
 * struct ipoib_port_state - one reading of an interface's port
 * @gid: the GID that the interface should use
 * @gid_index: the index of @gid in the port's GID table
 * @has_gid: the port has @gid
 * @pkey: the P_Key that the interface should use, with the full-membership bit set
 * @pkey_index: the index of @pkey in the port's P_Key table
 * @has_pkey: the port has @pkey
 * @attr: the port's other attributes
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

static inline bool ipoib_port_state_is_usable(const struct ipoib_port_state *state)
{
	return state->attr.state == IB_PORT_ACTIVE && state->has_gid && state->has_pkey;
}

int ipoib_port_state_read(struct ipoib_iface *iface, struct ipoib_port_state *state);
unsigned int ipoib_port_mbps(const struct ib_port_attr *attr);

#endif
