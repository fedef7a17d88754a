// SPDX-License-Identifier: GPL-2.0
/* Ports and the cables between them. */
#include "lock.h"
#include "port.h"

#define VL0_ONLY		1
#define RESPONSE_TIME_268MS	16

bool simfab_port_has_guid(const struct simfab_port *port, __be64 guid)
{
	int i;

	for (i = 0; guid && i < SIMFAB_GUIDS; i++)
		if (guid == port->guids[i])
			return true;
	return false;
}

void simfab_port_init(struct simfab_node *node, u8 num, __be64 guid, enum ib_mtu mtu,
		      struct simfab_rate rate)
{
	struct simfab_port *port = &node->ports[num];

	port->node = node;
	port->num = num;
	port->state = IB_PORT_DOWN;
	port->mtu_cap = mtu;
	port->active_mtu = mtu;
	port->rate_cap = rate;
	port->rate = rate;
	port->guids[0] = guid;
	port->pkeys[0] = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
	port->info = (struct ib_port_info) {
		.gid_prefix = cpu_to_be64(0xfe80ULL << 48),
		.cap_mask = cpu_to_be32(IB_PORT_SYS_IMAGE_GUID_SUP | IB_PORT_EXTENDED_SPEEDS_SUP),
		.vlcap_inittype = VL0_ONLY << 4,
		.operationalvl_pei_peo_fpi_fpo = VL0_ONLY << 4,
		.guid_cap = SIMFAB_GUIDS,
		.resv_resptimevalue = RESPONSE_TIME_268MS,
	};
}

static void link_up(struct simfab_port *port, struct simfab_port *peer)
{
	port->peer = peer;
	port->state = IB_PORT_INIT;
	port->active_mtu = min(port->mtu_cap, peer->mtu_cap);
	port->rate = simfab_rate_agree(port->rate_cap, peer->rate_cap);
}

/* A node hears of any change of link as IB_EVENT_PORT_ERR: the port is not active. */
static void link_changed(struct simfab_port *a, struct simfab_port *b)
{
	a->node->ops->event(a, IB_EVENT_PORT_ERR);
	b->node->ops->event(b, IB_EVENT_PORT_ERR);
}

void simfab_port_plug(struct simfab_port *a, struct simfab_port *b)
{
	simfab_assert_locked();
	if (a->peer || b->peer)
		return;
	link_up(a, b);
	link_up(b, a);
	link_changed(a, b);
}

void simfab_port_unplug(struct simfab_port *port)
{
	struct simfab_port *peer = port->peer;

	simfab_assert_locked();
	if (!peer)
		return;
	port->peer = NULL;
	port->state = IB_PORT_DOWN;
	peer->peer = NULL;
	peer->state = IB_PORT_DOWN;
	link_changed(port, peer);
}

/* Take the link down and up, so that it settles on the ports' present limits. */
void simfab_port_retrain(struct simfab_port *port)
{
	struct simfab_port *peer = port->peer;

	simfab_port_unplug(port);
	port->active_mtu = port->mtu_cap;
	port->rate = port->rate_cap;
	if (peer)
		simfab_port_plug(port, peer);
}
EXPORT_SYMBOL_GPL(simfab_port_retrain);

/* Until both ends are armed, a link carries only subnet management. */
void simfab_port_send(struct simfab_port *port, struct simfab_packet *pkt)
{
	u32 largest = simfab_packet_is_rc(pkt) ? min_t(u32, pkt->len, pkt->path_mtu) : pkt->len;
	struct simfab_port *peer = port->peer;

	simfab_assert_locked();
	if (!peer || largest > simfab_port_mtu(port))
		return;
	if (!simfab_packet_is_smp(pkt) &&
	    (port->state < IB_PORT_ARMED || peer->state < IB_PORT_ARMED))
		return;
	peer->node->ops->receive(peer, pkt);
}
