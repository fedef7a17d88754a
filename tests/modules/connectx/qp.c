// SPDX-License-Identifier: GPL-2.0
/* QP contexts, their states, and their multicast attachments. */
#include "../fabric/verbs.h"
#include "connectx.h"

static void cx_qp_raise(struct simfab_qp *transport, enum ib_event_type event)
{
	static const u8 types[] = {
		[IB_EVENT_COMM_EST]		= MLX5_EVENT_TYPE_COMM_EST,
		[IB_EVENT_QP_REQ_ERR]		= MLX5_EVENT_TYPE_WQ_INVAL_REQ_ERROR,
		[IB_EVENT_QP_LAST_WQE_REACHED]	= MLX5_EVENT_TYPE_SRQ_LAST_WQE,
	};

	cx_queue_event(&cx_qp_of(transport)->obj, types[event]);
}

static void cx_qp_reset(struct simfab_qp *transport)
{
	struct cx_qp *qp = cx_qp_of(transport);

	cx_sender_reset(transport);
	qp->rq.consumed = 0;
	list_del_init(&qp->flushing);
}

static const struct simfab_queue_ops cx_qp_queues = {
	.next_send = cx_next_send,
	.complete_send = cx_complete_send,
	.take_recv = cx_take_recv,
	.complete_recv = cx_complete_recv,
	.raise = cx_qp_raise,
	.reset = cx_qp_reset,
};

static void cx_qp_release(struct cx_object *obj)
{
	struct cx_sender *sender = &container_of(obj, struct cx_qp, obj)->sender;

	simfab_detach_all(&sender->qp);
	cx_sender_release(sender);
	hash_del(&sender->qp.node);
	sender->qp.count[SIMFAB_QPS]--;
}

/* The buffer holds the receive ring and then the send ring. */
static bool cx_qp_take_rings(struct cx_qp *qp, struct cx_cmd *cmd, void *ctx)
{
	__be32 *record = cx_dma(cmd->hca, MLX5_GET64(qpc, ctx, dbr_addr), 8);
	struct cx_ring *sq = &qp->sender.ring, *rq = &qp->rq;
	u32 bytes = 0;

	sq->pd = MLX5_GET(qpc, ctx, pd);
	*rq = *sq;
	sq->cq = cx_object_use(&qp->obj, CX_CQ, MLX5_GET(qpc, ctx, cqn_snd));
	rq->cq = cx_object_use(&qp->obj, CX_CQ, MLX5_GET(qpc, ctx, cqn_rcv));
	if (!record || !sq->cq || !rq->cq)
		return false;
	if (qp->type != MLX5_QP_ST_REG_UMR && !cx_object_use(&qp->obj, CX_PD, sq->pd))
		return false;

	switch (MLX5_GET(qpc, ctx, rq_type)) {
	case MLX5_NON_ZERO_RQ:
		rq->record = record + MLX5_RCV_DBR;
		rq->log_size = MLX5_GET(qpc, ctx, log_rq_size);
		rq->log_stride = MLX5_GET(qpc, ctx, log_rq_stride) + 4;
		bytes = BIT(rq->log_size + rq->log_stride);
		break;
	case MLX5_SRQ_RQ:
		qp->srq = cx_object_use(&qp->obj, CX_RMP, MLX5_GET(qpc, ctx, srqn_rmpn_xrqn));
		if (!qp->srq)
			return false;
		qp->sender.qp.has_srq = true;
		break;
	}
	if (!MLX5_GET(qpc, ctx, no_sq)) {
		sq->record = record + MLX5_SND_DBR;
		sq->offset = bytes;
		sq->log_size = MLX5_GET(qpc, ctx, log_sq_size);
		sq->log_stride = ilog2(MLX5_SEND_WQE_BB);
		bytes += MLX5_SEND_WQE_BB << sq->log_size;
	}
	return cx_pages_take(&qp->obj, cmd, MLX5_ADDR_OF(create_qp_in, cmd->in, pas),
			     MLX5_GET(qpc, ctx, log_page_size), bytes);
}

/*
 * QP0 and QP1 have ordinary numbers, except on the wire. QP1's sends leave by UD QPs that
 * borrow its number, one for each P_Key. The QP for UMR can be made, but not used.
 */
static bool cx_qp_init(struct cx_qp *qp, void *ctx)
{
	struct simfab_qp *transport = &qp->sender.qp;
	u32 borrowed = MLX5_GET(qpc, ctx, deth_sqpn);
	enum simfab_kind kind = SIMFAB_MGMT;

	qp->type = MLX5_GET(qpc, ctx, st);
	if (qp->type == MLX5_QP_ST_RC)
		kind = SIMFAB_RC;
	else if (qp->type == MLX5_QP_ST_UD && !borrowed)
		kind = SIMFAB_UD;
	cx_sender_init(&qp->sender, &qp->obj, kind, &cx_qp_queues);
	INIT_LIST_HEAD(&qp->flushing);
	qp->obj.release = cx_qp_release;
	qp->sender.ulp = MLX5_GET(qpc, ctx, ulp_stateless_offload_mode);
	transport->count[SIMFAB_QPS]++;
	transport->held = (struct simfab_recv *)qp->held;
	transport->offloads_csum = qp->sender.ulp;
	if (MLX5_GET(qpc, ctx, block_lb_mc))
		transport->create_flags = IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;

	transport->ibqp.qp_num = borrowed ?: qp->obj.id;
	if (qp->type == MLX5_QP_ST_QP0 || qp->type == MLX5_QP_ST_QP1) {
		transport->ibqp.qp_num = qp->type == MLX5_QP_ST_QP1;
		transport->ibqp.qp_type = transport->ibqp.qp_num ? IB_QPT_GSI : IB_QPT_SMI;
	} else if (kind == SIMFAB_MGMT) {
		return borrowed || qp->type == MLX5_QP_ST_REG_UMR;
	}
	hash_add(transport->adapter->qps, &transport->node, transport->ibqp.qp_num);
	return true;
}

u8 cx_create_qp(struct cx_cmd *cmd)
{
	void *ctx = MLX5_ADDR_OF(create_qp_in, cmd->in, qpc);
	struct cx_qp *qp = cx_object_new(cmd, sizeof(*qp));

	if (!qp)
		return MLX5_CMD_STAT_NO_RES_ERR;
	/* An underlay QP has no rings: SQs send for it, and steering finds it an RQ. */
	if (!cx_qp_init(qp, ctx) ||
	    (qp->sender.ulp != CX_ULP_ENHANCED && !cx_qp_take_rings(qp, cmd, ctx)))
		return cx_object_refuse(&qp->obj);
	return MLX5_CMD_STAT_OK;
}

u8 cx_destroy_qp(struct cx_cmd *cmd)
{
	struct cx_qp *qp = cx_object_named(cmd);

	if (qp && simfab_detach_all(&qp->sender.qp))
		simfab_qp_violation(&qp->sender.qp, SIMFAB_LEAK, "destroyed while attached");
	return cx_destroy(cmd);
}

static void cx_qp_take_path(struct simfab_address *to, void *ads)
{
	*to = (struct simfab_address) {
		.flow_label	= MLX5_GET(ads, ads, flow_label),
		.dlid		= MLX5_GET(ads, ads, rlid),
		.sl		= MLX5_GET(ads, ads, sl),
		.static_rate	= cx_rate(MLX5_GET(ads, ads, stat_rate)),
		.has_grh	= MLX5_GET(ads, ads, grh),
		.sgid_index	= MLX5_GET(ads, ads, src_addr_index) % SIMFAB_GUIDS,
		.hop_limit	= MLX5_GET(ads, ads, hop_limit),
		.traffic_class	= MLX5_GET(ads, ads, tclass),
	};
	memcpy(&to->dgid, MLX5_ADDR_OF(ads, ads, rgid_rip), sizeof(to->dgid));
}

/* A transition takes the fields that it requires, and those that the mask names. */
static void cx_qp_take_fields(struct simfab_qp_context *to, struct cx_cmd *cmd)
{
	u32 optional = MLX5_GET(rst2init_qp_in, cmd->in, opt_param_mask);
	void *ctx = MLX5_ADDR_OF(rst2init_qp_in, cmd->in, qpc);
	void *ads = MLX5_ADDR_OF(qpc, ctx, primary_address_path);

	switch (cmd->opcode) {
	case MLX5_CMD_OP_RST2INIT_QP:
		optional |= MLX5_QP_OPTPAR_PKEY_INDEX | MLX5_QP_OPTPAR_Q_KEY;
		break;
	case MLX5_CMD_OP_INIT2RTR_QP:
		optional |= MLX5_QP_OPTPAR_RNR_TIMEOUT;
		cx_qp_take_path(&to->to, ads);
		to->path_mtu = MLX5_GET(qpc, ctx, mtu) ?: IB_MTU_4096;
		to->dest_qpn = MLX5_GET(qpc, ctx, remote_qpn);
		to->rq_psn = MLX5_GET(qpc, ctx, next_rcv_psn);
		break;
	case MLX5_CMD_OP_RTR2RTS_QP:
		to->sq_psn = MLX5_GET(qpc, ctx, next_send_psn);
		to->timeout = MLX5_GET(ads, ads, ack_timeout);
		to->retry_cnt = MLX5_GET(qpc, ctx, retry_count);
		to->rnr_retry = MLX5_GET(qpc, ctx, rnr_retry);
		break;
	}
	if (optional & MLX5_QP_OPTPAR_PKEY_INDEX)
		to->pkey_index = MLX5_GET(ads, ads, pkey_index) % SIMFAB_PKEYS;
	if (optional & MLX5_QP_OPTPAR_Q_KEY)
		to->qkey = MLX5_GET(qpc, ctx, q_key);
	if (optional & MLX5_QP_OPTPAR_RNR_TIMEOUT)
		to->min_rnr_timer = MLX5_GET(qpc, ctx, min_rnr_nak);
}

#define CX_ANY_STATE (~0U)

static const struct cx_transition {
	u16 opcode;
	u32 from;
	enum ib_qp_state to;
} cx_transitions[] = {
	{ MLX5_CMD_OP_RST2INIT_QP, BIT(IB_QPS_RESET), IB_QPS_INIT },
	{ MLX5_CMD_OP_INIT2INIT_QP, BIT(IB_QPS_INIT), IB_QPS_INIT },
	{ MLX5_CMD_OP_INIT2RTR_QP, BIT(IB_QPS_INIT), IB_QPS_RTR },
	{ MLX5_CMD_OP_RTR2RTS_QP, BIT(IB_QPS_RTR), IB_QPS_RTS },
	{ MLX5_CMD_OP_RTS2RTS_QP, BIT(IB_QPS_RTS), IB_QPS_RTS },
	{ MLX5_CMD_OP_SQERR2RTS_QP, BIT(IB_QPS_SQE), IB_QPS_RTS },
	{ MLX5_CMD_OP_2ERR_QP, CX_ANY_STATE, IB_QPS_ERR },
	{ MLX5_CMD_OP_2RST_QP, CX_ANY_STATE, IB_QPS_RESET },
};

u8 cx_modify_qp(struct cx_cmd *cmd)
{
	const struct cx_transition *move = cx_transitions;
	struct simfab_adapter *adapter = cmd->hca->adapter;
	struct cx_qp *qp = cx_object_named(cmd);

	while (move->opcode != cmd->opcode)
		move++;
	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	if (!(move->from & BIT(qp->sender.qp.state)))
		return MLX5_CMD_STAT_BAD_QP_STATE_ERR;
	if ((move->to == IB_QPS_ERR && simfab_fails_locked(adapter, SIMFAB_QP_TO_ERROR)) ||
	    (move->to == IB_QPS_RESET && simfab_fails_locked(adapter, SIMFAB_QP_TO_RESET)))
		return MLX5_CMD_STAT_INT_ERR;
	cx_qp_take_fields(&qp->sender.qp.ctx, cmd);
	simfab_qp_set_state(&qp->sender.qp, move->to);
	return MLX5_CMD_STAT_OK;
}

u8 cx_query_qp(struct cx_cmd *cmd)
{
	static const u8 states[] = {
		[IB_QPS_RESET]	= MLX5_QP_STATE_RST,
		[IB_QPS_INIT]	= MLX5_QP_STATE_INIT,
		[IB_QPS_RTR]	= MLX5_QP_STATE_RTR,
		[IB_QPS_RTS]	= MLX5_QP_STATE_RTS,
		[IB_QPS_SQE]	= MLX5_QP_STATE_SQER,
		[IB_QPS_ERR]	= MLX5_QP_STATE_ERR,
	};
	void *ctx = MLX5_ADDR_OF(query_qp_out, cmd->out, qpc);
	struct cx_qp *qp = cx_object_named(cmd);
	const struct simfab_qp_context *from;

	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	from = &qp->sender.qp.ctx;
	MLX5_SET(qpc, ctx, state, states[qp->sender.qp.state]);
	MLX5_SET(qpc, ctx, st, qp->type);
	MLX5_SET(qpc, ctx, pm_state, MLX5_QP_PM_MIGRATED);
	MLX5_SET(qpc, ctx, mtu, from->path_mtu);
	MLX5_SET(qpc, ctx, q_key, from->qkey);
	MLX5_SET(qpc, ctx, remote_qpn, from->dest_qpn);
	MLX5_SET(qpc, ctx, next_send_psn, from->sq_psn);
	MLX5_SET(qpc, ctx, next_rcv_psn, from->rq_psn);
	MLX5_SET(qpc, ctx, primary_address_path.pkey_index, from->pkey_index);
	MLX5_SET(qpc, ctx, primary_address_path.rlid, from->to.dlid);
	MLX5_SET(qpc, ctx, primary_address_path.vhca_port_num, 1);
	return MLX5_CMD_STAT_OK;
}

/* The command has no MLID. */
u8 cx_attach(struct cx_cmd *cmd)
{
	void *mgid = MLX5_ADDR_OF(attach_to_mcg_in, cmd->in, multicast_gid);
	struct cx_qp *qp = cx_object_named(cmd);

	if (!qp || qp->type != MLX5_QP_ST_UD)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	return simfab_attach(&qp->sender.qp, mgid) ? MLX5_CMD_STAT_NO_RES_ERR : MLX5_CMD_STAT_OK;
}

u8 cx_detach(struct cx_cmd *cmd)
{
	void *mgid = MLX5_ADDR_OF(detach_from_mcg_in, cmd->in, multicast_gid);
	struct cx_qp *qp = cx_object_named(cmd);

	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	return simfab_detach(&qp->sender.qp, mgid) ? MLX5_CMD_STAT_BAD_PARAM_ERR : MLX5_CMD_STAT_OK;
}
