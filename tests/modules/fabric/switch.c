// SPDX-License-Identifier: GPL-2.0
/*
 * A switch. It forwards by the tables that the subnet manager writes, and
 * directed-route SMPs by their own paths (IBA volume 1, 14.2.2).
 */
#include <linux/slab.h>

#include "engine.h"
#include "lock.h"
#include "sma.h"
#include "switch.h"

#define NUM_PORTS		64
#define UNICAST_LIDS		4096
#define MULTICAST_LIDS		2048
#define NO_ROUTE		0xff
#define MAX_SWITCHES_CROSSED	8

#define PORTS_PER_MASK		16
#define MASKS			(NUM_PORTS / PORTS_PER_MASK + 1)
#define MASKS_PER_BLOCK		32

#define PORT_STATE_CHANGE	0x04
#define LIFETIME_MASK		0xf8
#define TRAP_LINK_STATE		128
#define NOTICE_GENERIC_URGENT	0x81

struct switch_info {
	__be16 linear_cap;
	__be16 random_cap;
	__be16 multicast_cap;
	__be16 linear_top;
	u8 default_ports[3];
	u8 lifetime_state;
} __packed;

/* Under the fabric lock. */
struct simfab_switch {
	struct simfab_node node;
	struct simfab_port ports[NUM_PORTS + 1];
	DECLARE_BITMAP(claimed, NUM_PORTS + 1);
	struct switch_info info;
	u8 linear[UNICAST_LIDS];
	__be16 multicast[MASKS][MULTICAST_LIDS];
	u32 traps_sent;
};

static struct simfab_switch *to_switch(struct simfab_node *node)
{
	return container_of(node, struct simfab_switch, node);
}

static void send_on(struct simfab_switch *sw, u8 num, struct simfab_packet *pkt)
{
	if (num && num <= NUM_PORTS)
		simfab_port_send(&sw->ports[num], pkt);
}

static void forward_unicast(struct simfab_switch *sw, struct simfab_packet *pkt)
{
	u16 dlid = pkt->to.dlid;

	if (dlid < UNICAST_LIDS && dlid <= be16_to_cpu(sw->info.linear_top))
		send_on(sw, sw->linear[dlid], pkt);
}

static void forward_multicast(struct simfab_switch *sw, u8 ingress, struct simfab_packet *pkt)
{
	unsigned int index = pkt->to.dlid - SIMFAB_MULTICAST_LID;
	unsigned int i, bit;

	if (index >= MULTICAST_LIDS)
		return;
	for (i = 0; i < MASKS; i++) {
		unsigned long mask = be16_to_cpu(sw->multicast[i][index]);

		for_each_set_bit(bit, &mask, PORTS_PER_MASK)
			if (i * PORTS_PER_MASK + bit != ingress)
				send_on(sw, i * PORTS_PER_MASK + bit, pkt);
	}
}

static void forward_directed(struct simfab_port *port, struct simfab_packet *pkt)
{
	struct simfab_switch *sw = to_switch(port->node);
	struct ib_smp *smp = pkt->data;

	if (smp->mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE ||
	    smp->hop_cnt >= IB_SMP_MAX_PATH_HOPS || !smp->hop_ptr || smp->hop_ptr > smp->hop_cnt)
		return;

	if (ib_get_smp_direction(smp)) {
		smp->hop_ptr--;
		send_on(sw, smp->return_path[smp->hop_ptr], pkt);
	} else if (smp->hop_ptr < smp->hop_cnt) {
		smp->return_path[smp->hop_ptr++] = port->num;
		send_on(sw, smp->initial_path[smp->hop_ptr], pkt);
	} else {
		simfab_sma_answer(port, pkt);
	}
}

static void switch_receive(struct simfab_port *port, struct simfab_packet *pkt)
{
	struct simfab_switch *sw = to_switch(port->node);
	u16 dlid = pkt->to.dlid;

	/* Forwarding is recursive, so a loop in the tables must end. */
	if (pkt->switches == MAX_SWITCHES_CROSSED)
		return;

	pkt->switches++;
	if (simfab_lid_is_multicast(dlid))
		forward_multicast(sw, port->num, pkt);
	else if (simfab_packet_is_smp(pkt) && dlid == SIMFAB_PERMISSIVE_LID)
		forward_directed(port, pkt);
	else if (simfab_packet_is_smp(pkt) && dlid == simfab_port_lid(&sw->ports[0]))
		simfab_sma_answer(port, pkt);
	else
		forward_unicast(sw, pkt);
	pkt->switches--;
}

static void send_link_trap(struct simfab_switch *sw)
{
	const struct ib_port_info *info = &sw->ports[0].info;
	struct ib_smp smp = {
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED,
		.class_version = 1,
		.method = IB_MGMT_METHOD_TRAP,
		.tid = cpu_to_be64(++sw->traps_sent),
		.attr_id = IB_SMP_ATTR_NOTICE,
	};
	struct ib_mad_notice_attr notice = {
		.generic_type = NOTICE_GENERIC_URGENT,
		.prod_type_lsb = cpu_to_be16(RDMA_NODE_IB_SWITCH),
		.trap_num = cpu_to_be16(TRAP_LINK_STATE),
		.issuer_lid = info->lid,
	};
	struct simfab_packet pkt = {
		.to.dlid = be16_to_cpu(info->sm_lid),
		.slid = be16_to_cpu(info->lid),
		.pkey = IB_DEFAULT_PKEY_FULL,
		.len = sizeof(smp),
		.data = &smp,
	};

	memcpy(notice.details.raw_data.details, &info->lid, sizeof(info->lid));
	memcpy(smp.data, &notice, sizeof(smp.data));
	forward_unicast(sw, &pkt);
	simfab_engine_kick();
}

/* Without the trap, the subnet manager would notice only at its next sweep. */
static void switch_event(struct simfab_port *port, enum ib_event_type event)
{
	struct simfab_switch *sw = to_switch(port->node);

	if (event != IB_EVENT_PORT_ERR)
		return;
	sw->info.lifetime_state |= PORT_STATE_CHANGE;
	if (sw->ports[0].info.sm_lid)
		send_link_trap(sw);
}

static u16 switch_info(struct simfab_switch *sw, struct ib_smp *smp)
{
	const struct switch_info *new = (const struct switch_info *)smp->data;

	if (smp->method == IB_MGMT_METHOD_SET) {
		/* Writing 1 clears the state-change bit. */
		u8 changed = sw->info.lifetime_state & ~new->lifetime_state & PORT_STATE_CHANGE;

		sw->info.linear_top = new->linear_top;
		sw->info.lifetime_state = (new->lifetime_state & LIFETIME_MASK) | changed;
	}
	memset(smp->data, 0, sizeof(smp->data));
	memcpy(smp->data, &sw->info, sizeof(sw->info));
	return 0;
}

static u16 table_block(struct ib_smp *smp, void *block)
{
	if (smp->method == IB_MGMT_METHOD_SET)
		memcpy(block, smp->data, sizeof(smp->data));
	else
		memcpy(smp->data, block, sizeof(smp->data));
	return 0;
}

static u16 switch_attribute(struct simfab_node *node, struct ib_smp *smp)
{
	struct simfab_switch *sw = to_switch(node);
	u32 modifier = be32_to_cpu(smp->attr_mod);

	if (smp->attr_id == IB_SMP_ATTR_SWITCH_INFO)
		return switch_info(sw, smp);
	if (smp->attr_id == IB_SMP_ATTR_LINEAR_FORWARD_TABLE) {
		if (modifier >= UNICAST_LIDS / IB_SMP_DATA_SIZE)
			return SIMFAB_MAD_INVALID;
		return table_block(smp, &sw->linear[modifier * IB_SMP_DATA_SIZE]);
	}
	if (smp->attr_id == IB_SMP_ATTR_MCAST_FORWARD_TABLE) {
		u32 position = modifier >> 28, first = (modifier & 0x1ff) * MASKS_PER_BLOCK;

		if (position >= MASKS || first >= MULTICAST_LIDS)
			return SIMFAB_MAD_INVALID;
		return table_block(smp, &sw->multicast[position][first]);
	}
	return SIMFAB_MAD_UNSUPPORTED;
}

static const struct simfab_node_ops switch_ops = {
	.receive = switch_receive,
	.event = switch_event,
	.attribute = switch_attribute,
};

struct simfab_switch *simfab_switch_create(const char *name, u64 guid)
{
	struct simfab_switch *sw = kvzalloc(sizeof(*sw), GFP_KERNEL);
	int num;

	if (!sw)
		return NULL;
	sw->node = (struct simfab_node) {
		.ops = &switch_ops,
		.type = RDMA_NODE_IB_SWITCH,
		.name = name,
		.guid = cpu_to_be64(guid),
		.num_ports = NUM_PORTS,
		.ports = sw->ports,
	};
	for (num = 0; num <= NUM_PORTS; num++)
		simfab_port_init(&sw->node, num, sw->node.guid, IB_MTU_4096,
				 SIMFAB_RATE(12, SIMFAB_HDR));
	sw->ports[0].state = IB_PORT_ACTIVE;
	sw->ports[0].info.cap_mask |= cpu_to_be32(IB_PORT_TRAP_SUP);
	__set_bit(0, sw->claimed);
	sw->info.linear_cap = cpu_to_be16(UNICAST_LIDS);
	sw->info.multicast_cap = cpu_to_be16(MULTICAST_LIDS);
	memset(sw->linear, NO_ROUTE, sizeof(sw->linear));
	return sw;
}

void simfab_switch_destroy(struct simfab_switch *sw)
{
	kvfree(sw);
}

/* How many ports are reserved for cables. */
unsigned int simfab_switch_cables(const struct simfab_switch *sw)
{
	return bitmap_weight(sw->claimed, NUM_PORTS + 1) - 1;
}

/* Reserve the lowest free port for a cable, or return NULL. */
struct simfab_port *simfab_switch_claim_port(struct simfab_switch *sw)
{
	unsigned int num = find_first_zero_bit(sw->claimed, NUM_PORTS + 1);

	simfab_assert_locked();
	if (num > NUM_PORTS)
		return NULL;
	__set_bit(num, sw->claimed);
	return &sw->ports[num];
}

void simfab_switch_release_port(struct simfab_port *port)
{
	simfab_port_unplug(port);
	__clear_bit(port->num, to_switch(port->node)->claimed);
}
