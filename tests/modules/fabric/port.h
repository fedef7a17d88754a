/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_PORT_H
#define SIMFAB_PORT_H

#include <rdma/ib_smi.h>

#include "packet.h"
#include "rate.h"

#define SIMFAB_PKEYS		128
#define SIMFAB_GUIDS		8
#define SIMFAB_VENDOR_ID	0x0002c9

struct simfab_node;
struct simfab_port;

/**
 * struct simfab_node_ops - what differs between an adapter and a switch
 * @receive: take a packet that arrived on a port
 * @event: note a change to a port
 * @attribute: Get or Set, in place, an attribute that only this type of node
 *	has, and return the MAD status; optional
 *
 * All are called under the fabric lock.
 */
struct simfab_node_ops {
	void (*receive)(struct simfab_port *port, struct simfab_packet *pkt);
	void (*event)(struct simfab_port *port, enum ib_event_type event);
	u16 (*attribute)(struct simfab_node *node, struct ib_smp *smp);
};

/* Constant once set up. @ports is indexed by port number; a switch has a port 0. */
struct simfab_node {
	const struct simfab_node_ops *ops;
	u8 type;	/* RDMA_NODE_* */
	const char *name;
	__be64 guid;
	u8 num_ports;
	struct simfab_port *ports;
};

/**
 * struct simfab_port - one end of a cable, under the fabric lock
 * @node: owner
 * @peer: the other end, or NULL when unplugged
 * @num: port number
 * @state: logical state
 * @mtu_cap: largest MTU
 * @active_mtu: MTU of the link
 * @rate_cap: widest and fastest link
 * @rate: width and speed of the link
 * @info: the rest of PortInfo, as the subnet manager last set it
 * @guids: GUID table; entry 0 is the port GUID
 * @pkeys: P_Key table
 */
struct simfab_port {
	struct simfab_node *node;
	struct simfab_port *peer;
	u8 num;
	enum ib_port_state state;
	enum ib_mtu mtu_cap;
	enum ib_mtu active_mtu;
	struct simfab_rate rate_cap;
	struct simfab_rate rate;
	struct ib_port_info info;
	__be64 guids[SIMFAB_GUIDS];
	__be16 pkeys[SIMFAB_PKEYS];
};

static inline u16 simfab_port_lid(const struct simfab_port *port)
{
	return be16_to_cpu(port->info.lid);
}

static inline u32 simfab_port_mtu(const struct simfab_port *port)
{
	return ib_mtu_enum_to_int(port->active_mtu);
}

static inline u8 simfab_port_phys_state(const struct simfab_port *port)
{
	return port->state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_POLLING :
					     IB_PORT_PHYS_STATE_LINK_UP;
}

static inline void simfab_port_gid(const struct simfab_port *port, u8 index, union ib_gid *gid)
{
	gid->global.subnet_prefix = port->info.gid_prefix;
	gid->global.interface_id = port->guids[index];
}

bool simfab_port_has_guid(const struct simfab_port *port, __be64 guid);
void simfab_port_init(struct simfab_node *node, u8 num, __be64 guid, enum ib_mtu mtu,
		      struct simfab_rate rate);
void simfab_port_plug(struct simfab_port *a, struct simfab_port *b);
void simfab_port_unplug(struct simfab_port *port);
void simfab_port_retrain(struct simfab_port *port);
void simfab_port_send(struct simfab_port *port, struct simfab_packet *pkt);

#endif
