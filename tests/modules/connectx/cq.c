// SPDX-License-Identifier: GPL-2.0
/*
 * Completion queues. A request to arm is taken out of the doorbell record, which
 * the driver never reads. Hardware would ignore one with an old sequence number;
 * here that may have overwritten a good one, so it counts too.
 */
#include "../fabric/engine.h"
#include "connectx.h"

enum { CX_CQ_CONSUMED, CX_CQ_ARM };

#define CX_CQ_NO_REQUEST	cpu_to_be32(U32_MAX)
/* What newer drivers write to a new CQ's record. It is no request. */
#define CX_CQ_INITIAL		cpu_to_be32(2 << 28)
/* The engine may wait for a driver that falls this far behind, until it catches up. */
#define CX_BACKLOG_HIGH		32
#define CX_BACKLOG_LOW		8

static const u8 cx_syndromes[] = {
	[IB_WC_LOC_LEN_ERR]		= MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR,
	[IB_WC_LOC_QP_OP_ERR]		= MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR,
	[IB_WC_LOC_PROT_ERR]		= MLX5_CQE_SYNDROME_LOCAL_PROT_ERR,
	[IB_WC_WR_FLUSH_ERR]		= MLX5_CQE_SYNDROME_WR_FLUSH_ERR,
	[IB_WC_REM_INV_REQ_ERR]		= MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR,
	[IB_WC_REM_OP_ERR]		= MLX5_CQE_SYNDROME_REMOTE_OP_ERR,
	[IB_WC_RETRY_EXC_ERR]		= MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR,
	[IB_WC_RNR_RETRY_EXC_ERR]	= MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR,
	[IB_WC_GENERAL_ERR]		= U8_MAX,
};

static void cx_cq_stop_awaiting(struct cx_object *obj)
{
	struct cx_cq *cq = container_of(obj, struct cx_cq, obj);

	if (!cq->awaited)
		return;
	cq->awaited = false;
	obj->hca->awaited--;
	simfab_engine_resume();
}

u8 cx_create_cq(struct cx_cmd *cmd)
{
	void *ctx = MLX5_ADDR_OF(create_cq_in, cmd->in, cq_context);
	struct cx_cq *cq = cx_object_new(cmd, sizeof(*cq));

	if (!cq)
		return MLX5_CMD_STAT_NO_RES_ERR;
	cq->obj.release = cx_cq_stop_awaiting;
	cq->log_size = MLX5_GET(cqc, ctx, log_cq_size);
	cq->period = MLX5_GET(cqc, ctx, cq_period);
	cq->max_count = MLX5_GET(cqc, ctx, cq_max_count);
	cq->record = cx_dma(cmd->hca, MLX5_GET64(cqc, ctx, dbr_addr), 8);
	cq->eq = cx_object_use(&cq->obj, CX_EQ, MLX5_GET(cqc, ctx, c_eqn_or_apu_element));
	if (!cq->record || !cq->eq || MLX5_GET(cqc, ctx, cqe_sz) != CQE_STRIDE_64 ||
	    !cx_pages_take(&cq->obj, cmd, MLX5_ADDR_OF(create_cq_in, cmd->in, pas),
			   MLX5_GET(cqc, ctx, log_page_size),
			   sizeof(struct mlx5_cqe64) << cq->log_size))
		return cx_object_refuse(&cq->obj);
	cq->record[CX_CQ_ARM] = CX_CQ_NO_REQUEST;
	return MLX5_CMD_STAT_OK;
}

u8 cx_modify_cq(struct cx_cmd *cmd)
{
	u32 *fields = MLX5_ADDR_OF(modify_cq_in, cmd->in, modify_field_select_resize_field_select);
	u32 select = MLX5_GET(modify_field_select, fields, modify_field_select);
	void *ctx = MLX5_ADDR_OF(modify_cq_in, cmd->in, cq_context);
	struct cx_cq *cq = cx_object_named(cmd);

	if (!cq || MLX5_GET(modify_cq_in, cmd->in, op_mod) == MLX5_CQ_OPMOD_RESIZE)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	if (select & MLX5_CQ_MODIFY_PERIOD)
		cq->period = MLX5_GET(cqc, ctx, cq_period);
	if (select & MLX5_CQ_MODIFY_COUNT)
		cq->max_count = MLX5_GET(cqc, ctx, cq_max_count);
	return MLX5_CMD_STAT_OK;
}

static u32 cx_cq_backlog(const struct cx_cq *cq)
{
	return (cq->produced - be32_to_cpu(READ_ONCE(cq->record[CX_CQ_CONSUMED]))) & CX_MASK24;
}

static void cx_cq_take_request(struct cx_cq *cq)
{
	__be32 request;

	if (READ_ONCE(cq->record[CX_CQ_ARM]) == CX_CQ_NO_REQUEST)
		return;
	request = xchg(&cq->record[CX_CQ_ARM], CX_CQ_NO_REQUEST);
	if (request != CX_CQ_INITIAL || cq->fired) {
		cq->request = be32_to_cpu(request);
		cq->armed = true;
	}
}

/* Returns true if moderation still delays the event for @count entries. */
static bool cx_cq_delays(struct cx_cq *cq, u32 count)
{
	struct hrtimer *timer = &cq->obj.hca->moderation;

	if (!cq->period || (cq->max_count && count >= cq->max_count))
		return false;
	if (!cq->deadline)
		cq->deadline = ktime_add_us(ktime_get(), cq->period);
	else if (!ktime_before(ktime_get(), cq->deadline))
		return false;
	if (!hrtimer_is_queued(timer) || ktime_before(cq->deadline, hrtimer_get_expires(timer)))
		hrtimer_start(timer, cq->deadline, HRTIMER_MODE_ABS);
	return true;
}

/* Raises an event if the CQ is armed, and has entries beyond the index it was armed at. */
static bool cx_cq_notify(struct cx_cq *cq)
{
	struct mlx5_eqe eqe = { .data.comp.cqn = cpu_to_be32(cq->obj.id) };
	u32 newest;
	s32 count;

	cx_cq_take_request(cq);
	newest = cq->request & MLX5_CQ_DB_REQ_NOT_SOL ? cq->solicited : cq->produced;
	count = cq->armed ? sign_extend32(newest - cq->request, 23) : 0;
	if (count > 0 && cx_cq_delays(cq, count))
		return false;
	cq->deadline = 0;
	if (count <= 0)
		return false;
	cq->armed = false;
	cq->fired = true;
	cq->cause[SIMFAB_INTERRUPTS]++;
	cx_eq_post(cq->eq, &eqe);
	return true;
}

/* Returns true if it has raised an event or resumed the engine. */
bool cx_cq_poll(struct cx_hca *hca)
{
	bool busy = false;
	struct cx_cq *cq;

	cx_for_each(cq, hca, CX_CQ) {
		busy |= cx_cq_notify(cq);
		if (cq->awaited && cx_cq_backlog(cq) <= CX_BACKLOG_LOW) {
			cx_cq_stop_awaiting(&cq->obj);
			busy = true;
		}
	}
	return busy;
}

static enum hrtimer_restart cx_cq_period_over(struct hrtimer *timer)
{
	struct cx_hca *hca = container_of(timer, struct cx_hca, moderation);
	unsigned long flags = simfab_lock();

	if (!hca->adapter->fatal)
		cx_cq_poll(hca);
	simfab_unlock(flags);
	return HRTIMER_NORESTART;
}

void cx_cq_init(struct cx_hca *hca)
{
	hrtimer_setup(&hca->moderation, cx_cq_period_over, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}

static void cx_cq_overrun(struct cx_cq *cq)
{
	struct mlx5_eqe eqe = {
		.type = MLX5_EVENT_TYPE_CQ_ERROR,
		.data.cq_err = { .cqn = cpu_to_be32(cq->obj.id), .syndrome = 1 },
	};

	simfab_violation(cq->obj.hca->adapter, SIMFAB_CQ_OVERRUN, "CQ %#x of %lu entries",
			 cq->obj.id, BIT(cq->log_size));
	cq->overrun = true;
	cx_event(cq->obj.hca, &eqe);
}

static void cx_cq_write(struct cx_cq *cq, struct simfab_qp *qp, struct mlx5_cqe64 *cqe, u8 opcode,
			bool solicited)
{
	bool is_send = opcode == MLX5_CQE_REQ || opcode == MLX5_CQE_REQ_ERR;
	u32 size = BIT(cq->log_size);
	struct mlx5_cqe64 *slot;

	if (qp->adapter->fatal)
		return;
	if (!cq->overrun && cx_cq_backlog(cq) >= size)
		cx_cq_overrun(cq);
	if (cq->overrun)
		return;
	slot = cx_pages_at(&cq->obj, (cq->produced & (size - 1)) * sizeof(*slot));
	memcpy(slot, cqe, offsetof(struct mlx5_cqe64, op_own));
	/* The last byte hands the entry over. */
	smp_store_release(&slot->op_own, opcode << 4 | !!(cq->produced++ & size));
	if (solicited)
		cq->solicited = cq->produced;
	cq->cause = qp->count;
	qp->count[is_send ? SIMFAB_SEND_COMPLETIONS : SIMFAB_RECV_COMPLETIONS]++;
	cx_cq_notify(cq);
}

void cx_cq_post(struct cx_cq *cq, struct simfab_qp *qp, struct mlx5_cqe64 *cqe, u8 opcode,
		bool solicited)
{
	u64 now = cx_clock();

	cqe->timestamp_h = cpu_to_be32(upper_32_bits(now));
	cqe->timestamp_l = cpu_to_be32(lower_32_bits(now));
	cx_cq_write(cq, qp, cqe, opcode, solicited);
	/* A driver whose interrupt is being delayed has not fallen behind. */
	if (opcode != MLX5_CQE_REQ && !cq->awaited && !cq->deadline &&
	    cx_cq_backlog(cq) >= CX_BACKLOG_HIGH) {
		cq->awaited = true;
		cq->obj.hca->awaited++;
		simfab_engine_pause();
	}
}

void cx_cq_post_error(struct cx_cq *cq, struct simfab_qp *qp, struct mlx5_cqe64 *cqe, u8 opcode,
		      enum ib_wc_status status)
{
	((struct mlx5_err_cqe *)cqe)->syndrome = cx_syndromes[status];
	cx_cq_write(cq, qp, cqe, opcode, true);
}
