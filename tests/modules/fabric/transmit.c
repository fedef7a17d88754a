// SPDX-License-Identifier: GPL-2.0
/*
 * The sending half of the data path: carrying out work requests, RC retries,
 * and flushing. Everything here runs in the engine, under the fabric lock.
 */
#include "dma.h"
#include "fault.h"
#include "frame.h"
#include "offload.h"
#include "qp.h"
#include "receive.h"
#include "transmit.h"

#define QKEY_FROM_QP		BIT(31)
#define RNR_RETRY_FOREVER	7
#define ACK_TIMEOUT_UNIT_NS	4096ULL

/* Not an ib_wc_status: the request stays at the head of its queue. */
#define SEND_AGAIN		(-1)

/* RNR timer codes in units of 10 microseconds (IBA volume 1, table 45). */
static const u32 rnr_delays[32] = {
	65536, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192,
	256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 12288,
	16384, 24576, 32768, 49152,
};

static int gather(struct simfab_qp *qp, struct simfab_send *send, struct simfab_packet *pkt)
{
	int i;

	memcpy(pkt->data, simfab_send_copy(send), send->copied);
	pkt->len = send->copied;
	for (i = 0; i < send->num_sge; i++) {
		const struct ib_sge *sge = &send->sges[i];
		const void *memory = simfab_dma_resolve(qp->adapter, sge, DMA_TO_DEVICE);

		if (!memory)
			return IB_WC_LOC_PROT_ERR;
		if (sge->length > SIMFAB_MAX_MESSAGE - pkt->len) {
			simfab_qp_violation(qp, SIMFAB_TOO_LONG, "message above %d bytes",
					    SIMFAB_MAX_MESSAGE);
			return IB_WC_LOC_LEN_ERR;
		}
		memcpy(pkt->data + pkt->len, memory, sge->length);
		pkt->len += sge->length;
	}
	return IB_WC_SUCCESS;
}

static void set_headers(struct simfab_qp *qp, const struct simfab_send *send,
			struct simfab_packet *pkt)
{
	u16 pkey_index = qp->ibqp.qp_type == IB_QPT_GSI ? send->pkey_index : qp->ctx.pkey_index;

	if (qp->kind == SIMFAB_RC) {
		pkt->to = qp->ctx.to;
		pkt->dest_qpn = qp->ctx.dest_qpn;
		pkt->psn = qp->ctx.sq_psn;
		pkt->path_mtu = ib_mtu_enum_to_int(qp->ctx.path_mtu);
	} else {
		pkt->to = send->to;
		pkt->dest_qpn = send->remote_qpn;
		pkt->qkey = send->remote_qkey & QKEY_FROM_QP ? qp->ctx.qkey : send->remote_qkey;
	}
	pkt->slid = pkt->to.dlid == SIMFAB_PERMISSIVE_LID ? SIMFAB_PERMISSIVE_LID :
							    simfab_port_lid(qp->port);
	simfab_port_gid(qp->port, pkt->to.sgid_index, &pkt->sgid);
	pkt->pkey = pkey_index < SIMFAB_PKEYS ? be16_to_cpu(qp->port->pkeys[pkey_index]) : 0;
	pkt->mbps = simfab_rate_mbps(qp->port->rate);
	if (pkt->to.static_rate != IB_RATE_PORT_CURRENT)
		pkt->mbps = min_t(u32, pkt->mbps, ib_rate_to_mbps(pkt->to.static_rate));
	pkt->src_qpn = qp->ibqp.qp_num;
	pkt->has_imm = send->opcode == IB_WR_SEND_WITH_IMM;
	pkt->imm = send->imm;
	pkt->solicited = send->flags & IB_SEND_SOLICITED;
}

static void count_message(struct simfab_qp *qp, const struct simfab_packet *pkt)
{
	qp->count[SIMFAB_TX_PACKETS]++;
	if (simfab_lid_is_multicast(pkt->to.dlid))
		qp->count[SIMFAB_TX_MCAST_GRH]++;
	else
		qp->count[pkt->to.has_grh ? SIMFAB_TX_UCAST_GRH : SIMFAB_TX_UCAST_NO_GRH]++;
}

static void launch_payload(struct simfab_qp *qp, struct simfab_packet *pkt)
{
	if (qp->kind == SIMFAB_MGMT) {
		simfab_fault_send_mad(qp->port, pkt);
		return;
	}
	simfab_frame_inspect(pkt, qp->count);
	simfab_fault_damage(simfab_port_jack(qp->port), pkt);
	if (simfab_fault_loses(simfab_port_jack(qp->port)))
		qp->count[SIMFAB_TX_LOST]++;
	else
		simfab_launch(qp->port, pkt);
}

static void emit(struct simfab_qp *qp, struct simfab_packet *pkt)
{
	count_message(qp, pkt);
	qp->count[SIMFAB_TX_BYTES] += pkt->len;
	launch_payload(qp, pkt);
}

static bool fits_port(struct simfab_qp *qp, u32 len)
{
	if (len <= simfab_port_mtu(qp->port))
		return true;
	/* A consumer cannot know in time that a link has come back with a smaller MTU. */
	if (qp->port->state == IB_PORT_ACTIVE || len > qp->adapter->config.mtu)
		simfab_qp_violation(qp, SIMFAB_TOO_LONG,
				    "datagram of %u bytes on a port with MTU %u",
				    len, simfab_port_mtu(qp->port));
	return false;
}

static int send_segments(struct simfab_qp *qp, struct simfab_send *send,
			 struct simfab_packet *pkt, int *budget)
{
	struct simfab_lso lso;

	if (!simfab_lso_start(&lso, &qp->adapter->config, pkt, simfab_send_copy(send),
			      send->copied, send->mss)) {
		simfab_qp_violation(qp, SIMFAB_OFFLOAD, "LSO of something that it cannot segment");
		return IB_WC_LOC_QP_OP_ERR;
	}
	if (!fits_port(qp, min_t(u32, pkt->len, send->copied + send->mss)))
		return IB_WC_LOC_LEN_ERR;

	qp->count[SIMFAB_TX_LSO]++;
	while (simfab_lso_next(&lso, pkt)) {
		qp->count[SIMFAB_TX_CSUM_OFFLOAD]++;
		emit(qp, pkt);
		--*budget;
	}
	return IB_WC_SUCCESS;
}

static int send_datagram(struct simfab_qp *qp, struct simfab_send *send,
			 struct simfab_packet *pkt, int *budget)
{
	if (simfab_lid_is_multicast(pkt->to.dlid) &&
	    (!pkt->to.has_grh || pkt->dest_qpn != IB_MULTICAST_QPN)) {
		qp->count[SIMFAB_TX_MCAST_NO_GRH] += !pkt->to.has_grh;
		simfab_qp_violation(qp, SIMFAB_MULTICAST, "multicast to QP %#x %s a GRH",
				    pkt->dest_qpn, pkt->to.has_grh ? "with" : "without");
		return IB_WC_SUCCESS;
	}
	if (send->opcode == IB_WR_LSO)
		return send_segments(qp, send, pkt, budget);
	if (!fits_port(qp, pkt->len))
		return IB_WC_LOC_LEN_ERR;

	if (send->flags & IB_SEND_IP_CSUM) {
		if (simfab_offload_csum(&qp->adapter->config, pkt))
			qp->count[SIMFAB_TX_CSUM_OFFLOAD]++;
		else
			simfab_qp_violation(qp, SIMFAB_OFFLOAD,
					    "IB_SEND_IP_CSUM on a packet that it cannot sum");
	}
	emit(qp, pkt);
	return IB_WC_SUCCESS;
}

static int wait_for(struct simfab_qp *qp, u64 ns)
{
	qp->waiting = true;
	hrtimer_start(&qp->timer, ns_to_ktime(ns), HRTIMER_MODE_REL);
	return SEND_AGAIN;
}

static int handle_answer(struct simfab_qp *qp, const struct simfab_packet *pkt)
{
	struct simfab_qp_context *ctx = &qp->ctx;

	switch (pkt->answer) {
	case SIMFAB_ACK:
		ctx->sq_psn = simfab_packet_next_psn(pkt);
		qp->acked = pkt->last ? 0 : qp->acked + pkt->packets * pkt->path_mtu;
		qp->retries = 0;
		qp->rnr_retries = 0;
		return pkt->last ? IB_WC_SUCCESS : SEND_AGAIN;
	case SIMFAB_NAK_RNR:
		if (ctx->rnr_retry != RNR_RETRY_FOREVER && qp->rnr_retries++ == ctx->rnr_retry)
			return IB_WC_RNR_RETRY_EXC_ERR;
		return wait_for(qp, rnr_delays[pkt->rnr_timer] * 10ULL * NSEC_PER_USEC);
	case SIMFAB_NAK_SEQUENCE:
		qp->retries++;
		return SEND_AGAIN;
	case SIMFAB_NAK_INVALID:
		return IB_WC_REM_INV_REQ_ERR;
	case SIMFAB_NAK_OPERATION:
		return IB_WC_REM_OP_ERR;
	default:
		/* A timeout code of 0 means that the timer never expires. */
		if (!ctx->timeout) {
			qp->waiting = true;
			return SEND_AGAIN;
		}
		qp->retries++;
		qp->count[SIMFAB_RETRIES]++;
		return wait_for(qp, ACK_TIMEOUT_UNIT_NS << ctx->timeout);
	}
}

/*
 * Choose the next packets of an RC message, and return their bytes. A QP that is @alone
 * has nobody to take turns with, and so sends the rest in one run.
 */
static u32 choose_run(struct simfab_qp *qp, const struct simfab_send *send,
		      struct simfab_packet *pkt, bool alone)
{
	u32 freeze_after = simfab_port_jack(qp->port)->freeze_after, left;
	u64 len = send->copied;
	int i;

	for (i = 0; i < send->num_sge; i++)
		len += send->sges[i].length;
	/* gather() refuses a longer one. */
	pkt->len = min_t(u64, len, SIMFAB_MAX_MESSAGE);
	left = max(DIV_ROUND_UP(pkt->len - qp->acked, pkt->path_mtu), 1U);
	pkt->packets = alone ? min_not_zero(left, freeze_after) : 1;
	pkt->first = !qp->acked;
	pkt->last = pkt->packets == left;
	return pkt->last ? pkt->len - qp->acked : pkt->packets * pkt->path_mtu;
}

static int send_reliable(struct simfab_qp *qp, struct simfab_packet *pkt, u32 bytes)
{
	struct simfab_jack *jack = simfab_port_jack(qp->port);

	if (qp->receive_only) {
		simfab_qp_violation(qp, SIMFAB_ONE_WAY,
				    "send on a connection accepted on the legacy service ID");
		return IB_WC_REM_INV_REQ_ERR;
	}
	if (qp->retries > qp->ctx.retry_cnt)
		return IB_WC_RETRY_EXC_ERR;

	if (pkt->first)
		count_message(qp, pkt);
	qp->count[SIMFAB_TX_BYTES] += bytes;
	if (pkt->last)
		launch_payload(qp, pkt);
	else
		simfab_launch(qp->port, pkt);
	if (jack->freeze_after) {
		jack->freeze_after -= pkt->packets;
		jack->frozen |= !jack->freeze_after;
	}
	return handle_answer(qp, pkt);
}

static void send_one(struct simfab_qp *qp, void *scratch, int *budget, bool alone)
{
	struct simfab_send *send = qp->ops->next_send(qp);
	struct simfab_packet pkt = { .data = scratch, .first = true, .last = true };
	u32 bytes = 0;
	int status;

	set_headers(qp, send, &pkt);
	if (qp->kind == SIMFAB_RC)
		bytes = choose_run(qp, send, &pkt, alone);
	status = send->error ?: pkt.last ? gather(qp, send, &pkt) : IB_WC_SUCCESS;
	if (pkt.first && qp->kind != SIMFAB_MGMT &&
	    simfab_fails_locked(qp->adapter, SIMFAB_SEND_WC))
		status = IB_WC_GENERAL_ERR;
	if (status == IB_WC_SUCCESS && qp->kind == SIMFAB_RC)
		status = send_reliable(qp, &pkt, bytes);
	else if (status == IB_WC_SUCCESS)
		status = send_datagram(qp, send, &pkt, budget);
	*budget -= max_t(u32, pkt.last + (bytes ?: pkt.len) / SZ_4K, 1);
	if (status == SEND_AGAIN)
		return;

	qp->ops->complete_send(qp, status);
	if (status != IB_WC_SUCCESS)
		simfab_qp_set_state(qp, qp->kind == SIMFAB_RC ? IB_QPS_ERR : IB_QPS_SQE);
}

/* If it is not, the QP waits until it is. */
static bool next_is_due(struct simfab_qp *qp)
{
	ktime_t due = qp->ops->next_send(qp)->due;
	s64 early = due ? ktime_sub(due, ktime_get()) : 0;

	if (early > 0)
		wait_for(qp, early);
	return early <= 0;
}

static void flush(struct simfab_qp *qp)
{
	while (qp->ops->next_send(qp))
		qp->ops->complete_send(qp, IB_WC_WR_FLUSH_ERR);
	if (qp->state != IB_QPS_ERR)
		return;

	simfab_receive_flush(qp);
	if (qp->last_wqe_due)
		qp->ops->raise(qp, IB_EVENT_QP_LAST_WQE_REACHED);
	qp->last_wqe_due = false;
}

static bool can_send(struct simfab_qp *qp)
{
	return !qp->adapter->fatal && qp->state == IB_QPS_RTS && !qp->waiting &&
	       qp->ops->next_send(qp);
}

/**
 * simfab_transmit() - give a QP one turn: a datagram, an LSO request or an RC packet
 * @qp: the QP
 * @scratch: %SIMFAB_SCRATCH_SIZE bytes in which to assemble messages
 * @budget: reduced by the work done
 * @alone: no other QP is waiting for a turn
 *
 * Return: true if the QP needs another turn.
 */
bool simfab_transmit(struct simfab_qp *qp, void *scratch, int *budget, bool alone)
{
	simfab_assert_locked();
	if (can_send(qp) && next_is_due(qp))
		send_one(qp, scratch, budget, alone);
	if (!qp->adapter->fatal && (qp->state == IB_QPS_SQE || qp->state == IB_QPS_ERR))
		flush(qp);
	return can_send(qp);
}
