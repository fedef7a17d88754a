// SPDX-License-Identifier: GPL-2.0
/*
 * The receiving half of the data path: finding the QP, checking keys and PSNs,
 * and filling buffers. Everything here runs under the fabric lock.
 */
#include <rdma/ib_addr.h>
#include <rdma/ib_pack.h>

#include "cq.h"
#include "dma.h"
#include "offload.h"
#include "qp.h"
#include "receive.h"
#include "sma.h"
#include "verbs.h"

#define PKEY_FULL_MEMBER	0x8000
#define GRH_VERSION		6
#define GRH_NEXT_BTH		0x1b
#define PSN_HALF_RANGE		BIT(23)

/* A position in a scatter list. */
struct cursor {
	const struct ib_sge *sge;
	const struct ib_sge *end;
	u32 offset;
};

static enum ib_wc_status scatter(struct simfab_adapter *adapter, struct cursor *at,
				 const void *data, u32 len)
{
	while (len) {
		void *memory;
		u32 chunk;

		if (at->sge == at->end)
			return IB_WC_LOC_LEN_ERR;
		memory = simfab_dma_resolve(adapter, at->sge, DMA_FROM_DEVICE);
		if (!memory)
			return IB_WC_LOC_PROT_ERR;
		chunk = min(len, at->sge->length - at->offset);
		memcpy(memory + at->offset, data, chunk);
		data += chunk;
		len -= chunk;
		at->offset += chunk;
		if (at->offset == at->sge->length) {
			at->sge++;
			at->offset = 0;
		}
	}
	return IB_WC_SUCCESS;
}

static void build_grh(const struct simfab_packet *pkt, struct ib_grh *grh)
{
	/* With no GRH the slot is undefined. All ones reads as a multicast. */
	if (!pkt->to.has_grh) {
		memset(grh, 0xff, sizeof(*grh));
		return;
	}
	*grh = (struct ib_grh) {
		.version_tclass_flow = cpu_to_be32(GRH_VERSION << 28 | pkt->to.traffic_class << 20 |
						   (pkt->to.flow_label & IB_GRH_FLOWLABEL_MASK)),
		.paylen = cpu_to_be16(IB_BTH_BYTES + IB_DETH_BYTES + ALIGN(pkt->len, 4) +
				      IB_ICRC_BYTES),
		.next_hdr = GRH_NEXT_BTH,
		.hop_limit = pkt->to.hop_limit,
		.sgid = pkt->sgid,
		.dgid = pkt->to.dgid,
	};
}

/* Put a message in a buffer, and complete that buffer. */
static enum ib_wc_status fill(struct simfab_qp *qp, const struct simfab_recv *recv,
			      const struct simfab_packet *pkt, u16 pkey_index)
{
	struct cursor at = { .sge = recv->sges, .end = recv->sges + recv->num_sge };
	struct simfab_cqe cqe = {
		.wc.wr_id = recv->wr_id,
		.wc.opcode = IB_WC_RECV,
		.wc.byte_len = pkt->len,
		.wc.ex.imm_data = pkt->imm,
		.wc.wc_flags = pkt->has_imm ? IB_WC_WITH_IMM : 0,
		.wc.src_qp = pkt->src_qpn,
		.wc.slid = pkt->slid,
		.wc.sl = pkt->to.sl,
		.wc.pkey_index = pkey_index,
		.wc.port_num = qp->port->num,
		.solicited = pkt->solicited,
	};
	struct ib_wc *wc = &cqe.wc;

	if (qp->kind != SIMFAB_RC) {
		struct ib_grh grh;

		build_grh(pkt, &grh);
		wc->status = scatter(qp->adapter, &at, &grh, sizeof(grh));
		wc->byte_len += sizeof(grh);
		wc->wc_flags |= pkt->to.has_grh ? IB_WC_GRH : 0;
	}
	if (wc->status == IB_WC_SUCCESS)
		wc->status = scatter(qp->adapter, &at, pkt->data, pkt->len);
	if (wc->status == IB_WC_SUCCESS) {
		qp->count[SIMFAB_RX_PACKETS]++;
		qp->count[SIMFAB_RX_BYTES] += pkt->len;
		qp->count[SIMFAB_RX_TOO_FAST] += pkt->mbps > simfab_rate_mbps(qp->port->rate);
		if (simfab_offload_vouches(qp, pkt)) {
			wc->wc_flags |= IB_WC_IP_CSUM_OK;
			qp->count[SIMFAB_RX_CSUM_OK]++;
		}
	}
	qp->ops->complete_recv(qp, &cqe, pkt);
	return wc->status;
}

static void flush_one(struct simfab_qp *qp, const struct simfab_recv *recv)
{
	struct simfab_cqe cqe = { .wc.wr_id = recv->wr_id, .wc.status = IB_WC_WR_FLUSH_ERR };

	qp->ops->complete_recv(qp, &cqe, NULL);
}

/* Of an SRQ's buffers, only the one that a message in progress has taken is flushed. */
void simfab_receive_flush(struct simfab_qp *qp)
{
	const struct simfab_recv *recv = simfab_rq_let_go(qp);

	if (recv)
		flush_one(qp, recv);
	while (!qp->has_srq && (recv = qp->ops->take_recv(qp, NULL)))
		flush_one(qp, recv);
}

static bool pkey_admits(const struct simfab_port *port, u16 index, u16 pkey)
{
	u16 own = be16_to_cpu(port->pkeys[index]);

	return (own & ~PKEY_FULL_MEMBER) && !((own ^ pkey) & ~PKEY_FULL_MEMBER) &&
	       ((own | pkey) & PKEY_FULL_MEMBER);
}

/* Return the P_Key index that admits a packet, or -1. QP1 is in every partition. */
static int match_pkey(const struct simfab_qp *qp, u16 pkey)
{
	int index;

	if (qp->ibqp.qp_type == IB_QPT_SMI)
		return 0;
	if (qp->ibqp.qp_type != IB_QPT_GSI)
		return pkey_admits(qp->port, qp->ctx.pkey_index, pkey) ? qp->ctx.pkey_index : -1;
	for (index = 0; index < SIMFAB_PKEYS; index++)
		if (pkey_admits(qp->port, index, pkey))
			return index;
	return -1;
}

static bool gid_is_ours(const struct simfab_qp *qp, const union ib_gid *gid)
{
	__be64 guid = gid->global.interface_id;

	if (gid->global.subnet_prefix != qp->port->info.gid_prefix &&
	    !rdma_link_local_addr((struct in6_addr *)gid))
		return false;
	if (qp->ibqp.qp_type == IB_QPT_GSI && guid == cpu_to_be64(IB_SA_WELL_KNOWN_GUID))
		return true;
	return simfab_port_has_guid(qp->port, guid);
}

/* Whether an ACK would find its way back. */
static bool leads_back(const struct simfab_qp_context *ctx, const struct simfab_packet *pkt)
{
	if (pkt->slid != ctx->to.dlid || pkt->src_qpn != ctx->dest_qpn)
		return false;
	return !pkt->routed || (ctx->to.has_grh && ctx->to.hop_limit > 1 &&
				!memcmp(&ctx->to.dgid, &pkt->sgid, sizeof(pkt->sgid)));
}

static bool admits(const struct simfab_qp *qp, const struct simfab_packet *pkt)
{
	bool rc = qp->kind == SIMFAB_RC;

	if (qp->state < IB_QPS_RTR || qp->state == IB_QPS_ERR || simfab_packet_is_rc(pkt) != rc)
		return false;
	if (pkt->to.has_grh && !simfab_lid_is_multicast(pkt->to.dlid) &&
	    !gid_is_ours(qp, &pkt->to.dgid))
		return false;
	if (rc)
		return leads_back(&qp->ctx, pkt);
	return qp->ibqp.qp_type == IB_QPT_SMI ? simfab_packet_is_smp(pkt) :
						pkt->qkey == qp->ctx.qkey;
}

static void receive_datagram(struct simfab_qp *qp, const struct simfab_packet *pkt, u16 pkey_index)
{
	const struct simfab_recv *recv = qp->ops->take_recv(qp, pkt);

	if (!recv)
		qp->count[SIMFAB_RX_EMPTY]++;
	else if (fill(qp, recv, pkt, pkey_index) == IB_WC_LOC_PROT_ERR)
		simfab_qp_set_state(qp, IB_QPS_ERR);
}

static enum simfab_answer receive_reliable(struct simfab_qp *qp, struct simfab_packet *pkt,
					   u16 pkey_index)
{
	u32 ahead = (pkt->psn - qp->ctx.rq_psn) & SIMFAB_PSN_MASK;
	u32 mtu = ib_mtu_enum_to_int(qp->ctx.path_mtu);
	const struct simfab_recv *recv;
	enum ib_wc_status status = IB_WC_SUCCESS;

	/* A PSN from the past is a duplicate: acknowledged, but not delivered. */
	if (ahead) {
		qp->count[SIMFAB_RX_DROPPED]++;
		return ahead < PSN_HALF_RANGE ? SIMFAB_NAK_SEQUENCE : SIMFAB_ACK;
	}
	if (pkt->first == qp->holding ||
	    (pkt->path_mtu != mtu && pkt->len > min_t(u32, pkt->path_mtu, mtu))) {
		qp->ops->raise(qp, IB_EVENT_QP_REQ_ERR);
		simfab_qp_set_state(qp, IB_QPS_ERR);
		return SIMFAB_NAK_INVALID;
	}
	if (qp->state == IB_QPS_RTR && !qp->established)
		qp->ops->raise(qp, IB_EVENT_COMM_EST);
	qp->established = true;

	if (!pkt->first && !pkt->last) {
		qp->ctx.rq_psn = simfab_packet_next_psn(pkt);
		return SIMFAB_ACK;
	}
	recv = pkt->first ? qp->ops->take_recv(qp, pkt) : simfab_rq_let_go(qp);
	if (!recv) {
		qp->count[SIMFAB_RX_EMPTY]++;
		pkt->rnr_timer = qp->ctx.min_rnr_timer;
		return SIMFAB_NAK_RNR;
	}
	if (pkt->last)
		status = fill(qp, recv, pkt, pkey_index);
	else
		simfab_rq_hold(qp, recv);
	if (status != IB_WC_SUCCESS) {
		simfab_qp_set_state(qp, IB_QPS_ERR);
		return status == IB_WC_LOC_LEN_ERR ? SIMFAB_NAK_INVALID : SIMFAB_NAK_OPERATION;
	}
	qp->ctx.rq_psn = simfab_packet_next_psn(pkt);
	return SIMFAB_ACK;
}

static void receive_on(struct simfab_qp *qp, struct simfab_packet *pkt)
{
	int pkey_index = match_pkey(qp, pkt->pkey);

	if (pkey_index < 0 || !admits(qp, pkt))
		qp->count[SIMFAB_RX_DROPPED]++;
	else if (qp->kind == SIMFAB_RC)
		pkt->answer = receive_reliable(qp, pkt, pkey_index);
	else
		receive_datagram(qp, pkt, pkey_index);
}

static void receive_multicast(struct simfab_port *port, struct simfab_packet *pkt, bool looped)
{
	struct simfab_adapter *adapter = simfab_port_adapter(port);
	const union ib_gid *mgid = &pkt->to.dgid;
	struct simfab_attachment *attachment;

	hash_for_each_possible(adapter->attachments, attachment, node, simfab_mgid_hash(mgid)) {
		struct simfab_qp *qp = attachment->qp;

		if (qp->port != port || memcmp(&attachment->mgid, mgid, sizeof(*mgid)))
			continue;
		if (looped && qp->ibqp.qp_num == pkt->src_qpn &&
		    (qp->create_flags & IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK))
			continue;
		receive_on(qp, pkt);
	}
}

void simfab_receive(struct simfab_port *port, struct simfab_packet *pkt)
{
	struct simfab_adapter *adapter = simfab_port_adapter(port);
	bool smp = simfab_packet_is_smp(pkt);
	u16 dlid = pkt->to.dlid;
	struct simfab_qp *qp;

	simfab_assert_locked();
	if (simfab_port_jack(port)->frozen || adapter->fatal)
		return;
	if (simfab_lid_is_multicast(dlid)) {
		receive_multicast(port, pkt, false);
		return;
	}
	if (dlid != simfab_port_lid(port) && !(smp && dlid == SIMFAB_PERMISSIVE_LID))
		return;

	/* A ConnectX's firmware is its subnet management agent, with or without a driver. */
	if (smp && adapter->frontend && simfab_sma_answer(port, pkt))
		return;
	qp = simfab_qp_find(port, pkt->dest_qpn);
	if (qp && qp->port == port)
		receive_on(qp, pkt);
	else if (smp && adapter->config.grh_required)
		simfab_sma_answer(port, pkt);
	else
		adapter->counters.kind[simfab_packet_is_rc(pkt) ? SIMFAB_RC : SIMFAB_UD]
				      [SIMFAB_RX_DROPPED]++;
}

/* Start a packet from an adapter's port: round its loopback, down its cable, or both. */
void simfab_launch(struct simfab_port *port, struct simfab_packet *pkt)
{
	simfab_assert_locked();
	if (simfab_port_jack(port)->frozen ||
	    (port->state != IB_PORT_ACTIVE && !simfab_packet_is_smp(pkt)))
		return;
	if (simfab_lid_is_multicast(pkt->to.dlid))
		receive_multicast(port, pkt, true);
	if (pkt->to.dlid == simfab_port_lid(port))
		simfab_receive(port, pkt);
	else
		simfab_port_send(port, pkt);
}
