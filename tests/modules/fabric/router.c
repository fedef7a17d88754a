// SPDX-License-Identifier: GPL-2.0
/*
 * A router between two subnets. It forwards unicast by the GRH, and knows
 * every LID without asking a subnet manager. Multicast does not cross it.
 */
#include "adapter.h"
#include "router.h"
#include "sma.h"

static void forward(struct simfab_port *egress, struct simfab_packet *pkt)
{
	struct simfab_port *target = simfab_port_by_gid(&pkt->to.dgid);
	struct simfab_packet next = *pkt;

	if (!target || target->info.gid_prefix != egress->info.gid_prefix)
		return;
	next.slid = simfab_port_lid(egress);
	next.to.dlid = simfab_port_lid(target);
	next.to.hop_limit--;
	next.routed = true;
	simfab_port_send(egress, &next);
	pkt->answer = next.answer;
	pkt->rnr_timer = next.rnr_timer;
}

static void router_receive(struct simfab_port *port, struct simfab_packet *pkt)
{
	if (simfab_packet_is_smp(pkt))
		simfab_sma_answer(port, pkt);
	else if (pkt->to.dlid == simfab_port_lid(port) && pkt->to.has_grh && pkt->to.hop_limit > 1)
		forward(&port->node->ports[port->num == 1 ? 2 : 1], pkt);
}

static void router_event(struct simfab_port *port, enum ib_event_type event)
{
}

static const struct simfab_node_ops router_ops = {
	.receive = router_receive,
	.event = router_event,
};

void simfab_router_init(struct simfab_router *router, const char *name, u64 guid)
{
	int num;

	*router = (struct simfab_router) {
		.node.ops = &router_ops,
		.node.type = RDMA_NODE_IB_ROUTER,
		.node.name = name,
		.node.guid = cpu_to_be64(guid),
		.node.num_ports = 2,
		.node.ports = router->ports,
	};
	for (num = 1; num <= router->node.num_ports; num++)
		simfab_port_init(&router->node, num, cpu_to_be64(guid + num), IB_MTU_4096,
				 SIMFAB_RATE(4, SIMFAB_QDR));
}
