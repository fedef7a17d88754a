// SPDX-License-Identifier: GPL-2.0
/*
 * The subnet management agent of adapters and switches (IBA volume 1, 14.2.5).
 *
 * Each attribute's function applies a Set, then writes the current value over
 * the request, and returns the MAD status. M_Keys are stored but not checked.
 */
#include "lock.h"
#include "sma.h"

#define PKEYS_PER_BLOCK		32
#define PORT_NUMBER_MASK	0x7fffffff	/* bit 31 asks for extended speeds */
#define CLIENT_REREGISTER	0x80
#define LINK_DOWN_POLLING	2

static bool is_set(const struct ib_smp *smp)
{
	return smp->method == IB_MGMT_METHOD_SET;
}

/* The port that holds the LID and the tables: port 0 on a switch. */
static struct simfab_port *end_port(struct simfab_port *port)
{
	return port->node->type == RDMA_NODE_IB_SWITCH ? &port->node->ports[0] : port;
}

static void raise_event(struct simfab_port *port, enum ib_event_type event)
{
	port->node->ops->event(port, event);
}

static u16 node_description(struct simfab_port *port, struct ib_smp *smp)
{
	if (is_set(smp))
		return SIMFAB_MAD_UNSUPPORTED;
	strscpy_pad(smp->data, port->node->name, sizeof(smp->data));
	return 0;
}

static u16 node_info(struct simfab_port *port, struct ib_smp *smp)
{
	if (is_set(smp))
		return SIMFAB_MAD_UNSUPPORTED;
	*(struct ib_node_info *)smp->data = (struct ib_node_info) {
		.base_version = 1,
		.class_version = 1,
		.node_type = port->node->type,
		.num_ports = port->node->num_ports,
		.sys_guid = port->node->guid,
		.node_guid = port->node->guid,
		.port_guid = end_port(port)->guids[0],
		.partition_cap = cpu_to_be16(SIMFAB_PKEYS),
		.local_port_num = port->num,
		.vendor_id = { 0, SIMFAB_VENDOR_ID >> 8, SIMFAB_VENDOR_ID & 0xff },
	};
	return 0;
}

static void table_block(struct simfab_port *port, struct ib_smp *smp, void *block,
			enum ib_event_type event)
{
	if (is_set(smp) && memcmp(block, smp->data, sizeof(smp->data))) {
		memcpy(block, smp->data, sizeof(smp->data));
		raise_event(port, event);
	}
	memcpy(smp->data, block, sizeof(smp->data));
}

static u16 guid_info(struct simfab_port *port, struct ib_smp *smp)
{
	if (smp->attr_mod)
		return SIMFAB_MAD_INVALID;
	/* The port GUID is read-only. */
	memcpy(smp->data, &port->guids[0], sizeof(port->guids[0]));
	table_block(port, smp, port->guids, IB_EVENT_GID_CHANGE);
	return 0;
}

static u16 pkey_table(struct simfab_port *port, struct ib_smp *smp)
{
	u32 block = be32_to_cpu(smp->attr_mod);

	if (block >= SIMFAB_PKEYS / PKEYS_PER_BLOCK)
		return SIMFAB_MAD_INVALID;
	table_block(port, smp, &port->pkeys[block * PKEYS_PER_BLOCK], IB_EVENT_PKEY_CHANGE);
	return 0;
}

static void set_addresses(struct simfab_port *port, const struct ib_port_info *new)
{
	struct ib_port_info *info = &port->info;

	info->mkey = new->mkey;
	info->mkey_lease_period = new->mkey_lease_period;
	info->clientrereg_resv_subnetto = new->clientrereg_resv_subnetto & ~CLIENT_REREGISTER;
	if (info->gid_prefix != new->gid_prefix) {
		info->gid_prefix = new->gid_prefix;
		raise_event(port, IB_EVENT_GID_CHANGE);
	}
	if (info->lid != new->lid) {
		info->lid = new->lid;
		raise_event(port, IB_EVENT_LID_CHANGE);
	}
	if (info->sm_lid != new->sm_lid) {
		info->sm_lid = new->sm_lid;
		raise_event(port, IB_EVENT_SM_CHANGE);
	}
	if (new->clientrereg_resv_subnetto & CLIENT_REREGISTER)
		raise_event(port, IB_EVENT_CLIENT_REREGISTER);
}

static u16 set_state(struct simfab_port *port, enum ib_port_state state)
{
	if (state == IB_PORT_NOP || state == port->state || !port->num)
		return 0;
	if (state == IB_PORT_DOWN) {
		simfab_port_retrain(port);
		return 0;
	}
	if ((state != IB_PORT_ARMED && state != IB_PORT_ACTIVE) || state != port->state + 1)
		return SIMFAB_MAD_INVALID;
	port->state = state;
	if (state == IB_PORT_ACTIVE)
		raise_event(port, IB_EVENT_PORT_ACTIVE);
	return 0;
}

static u16 set_port_info(struct simfab_port *port, const struct ib_port_info *new)
{
	enum ib_mtu mtu = new->neighbormtu_mastersmsl >> 4;
	struct ib_port_info *info = &port->info;

	if (mtu >= IB_MTU_256 && mtu <= port->mtu_cap)
		port->active_mtu = mtu;
	info->neighbormtu_mastersmsl = new->neighbormtu_mastersmsl & 0xf;
	info->vl_high_limit = new->vl_high_limit;
	info->vlstallcnt_hoqlife = new->vlstallcnt_hoqlife;
	info->localphyerrors_overrunerrors = new->localphyerrors_overrunerrors;
	if (port == end_port(port))
		set_addresses(port, new);
	return set_state(port, new->linkspeed_portstate & 0xf);
}

static u16 port_info(struct simfab_port *ingress, struct ib_smp *smp)
{
	u32 num = be32_to_cpu(smp->attr_mod) & PORT_NUMBER_MASK;
	struct simfab_port *port;
	struct ib_port_info info;
	u16 status = 0;

	if (num > ingress->node->num_ports)
		return SIMFAB_MAD_INVALID;
	port = num ? &ingress->node->ports[num] : end_port(ingress);
	if (is_set(smp)) {
		memcpy(&info, smp->data, min(sizeof(info), sizeof(smp->data)));
		status = set_port_info(port, &info);
	}

	info = port->info;
	info.local_port_num = ingress->num;
	info.linkspeed_portstate |= port->state;
	info.portphysstate_linkdown = simfab_port_phys_state(port) << 4 | LINK_DOWN_POLLING;
	info.neighbormtu_mastersmsl |= port->active_mtu << 4;
	info.inittypereply_mtucap = port->mtu_cap;
	memset(smp->data, 0, sizeof(smp->data));
	memcpy(smp->data, &info, offsetofend(struct ib_port_info, link_roundtrip_latency));
	simfab_rate_encode(port->rate, smp->data);
	return status;
}

static u16 attribute(struct simfab_port *port, struct ib_smp *smp)
{
	struct simfab_node *node = port->node;

	if (smp->attr_id == IB_SMP_ATTR_NODE_DESC)
		return node_description(port, smp);
	if (smp->attr_id == IB_SMP_ATTR_NODE_INFO)
		return node_info(port, smp);
	if (smp->attr_id == IB_SMP_ATTR_GUID_INFO)
		return guid_info(end_port(port), smp);
	if (smp->attr_id == IB_SMP_ATTR_PKEY_TABLE)
		return pkey_table(end_port(port), smp);
	if (smp->attr_id == IB_SMP_ATTR_PORT_INFO)
		return port_info(port, smp);
	return node->ops->attribute ? node->ops->attribute(node, smp) : SIMFAB_MAD_UNSUPPORTED;
}

/**
 * simfab_sma_process() - answer a subnet management request
 * @port: where it arrived
 * @in: the request
 * @out: filled with the response
 *
 * Return: false if the MAD is not the agent's. SMInfo, traps and responses
 * belong to a subnet manager on the same port.
 */
bool simfab_sma_process(struct simfab_port *port, const struct ib_smp *in, struct ib_smp *out)
{
	bool directed = in->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;

	simfab_assert_locked();
	if (!directed && in->mgmt_class != IB_MGMT_CLASS_SUBN_LID_ROUTED)
		return false;
	if ((in->method != IB_MGMT_METHOD_GET && !is_set(in)) ||
	    in->attr_id == IB_SMP_ATTR_SM_INFO)
		return false;

	*out = *in;
	out->status = cpu_to_be16(attribute(port, out));
	out->method = IB_MGMT_METHOD_GET_RESP;
	if (directed)
		out->status |= IB_SMP_DIRECTION;
	return true;
}
EXPORT_SYMBOL_GPL(simfab_sma_process);

/* Answer an SMP that ends where no host does the routing. Return false if it is not ours. */
bool simfab_sma_answer(struct simfab_port *port, const struct simfab_packet *pkt)
{
	struct ib_smp smp;
	struct simfab_packet reply = {
		.to.dlid = pkt->slid,
		.slid = pkt->to.dlid,
		.pkey = IB_DEFAULT_PKEY_FULL,
		.len = sizeof(smp),
		.data = &smp,
	};

	if (!simfab_sma_process(port, pkt->data, &smp))
		return false;
	if (smp.mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE) {
		if (smp.hop_ptr != smp.hop_cnt || smp.hop_cnt >= IB_SMP_MAX_PATH_HOPS)
			return true;
		smp.return_path[smp.hop_ptr] = port->num;
	}
	simfab_port_send(port, &reply);
	return true;
}
