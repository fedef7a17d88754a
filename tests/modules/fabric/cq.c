// SPDX-License-Identifier: GPL-2.0
/* Completion queues. Polling an entry is what frees its slot in a work queue. */
#include "cq.h"
#include "engine.h"
#include "fatal.h"
#include "qp.h"

/* The engine may wait for a consumer that falls this far behind, until it catches up. */
#define BACKLOG_HIGH	32
#define BACKLOG_LOW	8

static struct simfab_cqe *entry_at(struct simfab_cq *cq, u32 index)
{
	return &cq->ring[index & cq->mask];
}

static u32 backlog(const struct simfab_cq *cq)
{
	return cq->head - cq->tail;
}

static void interrupt(struct simfab_cq *cq)
{
	cq->armed = 0;
	cq->delayed = 0;
	cq->cause[SIMFAB_INTERRUPTS]++;
	simfab_source_raise(&cq->source, SIMFAB_COMPLETION_EVENT);
}

/* @count completions, from @first on, call for an interrupt. Moderation may delay it. */
static void notify(struct simfab_cq *cq, const struct simfab_cqe *first, u32 count)
{
	bool waiting = cq->delayed;

	if (!waiting)
		cq->cause = to_qp(first->wc.qp)->count;
	cq->delayed += count;
	if (!cq->period || (cq->max_count && cq->delayed >= cq->max_count)) {
		if (waiting)
			hrtimer_try_to_cancel(&cq->timer);
		interrupt(cq);
	} else if (!waiting) {
		hrtimer_start(&cq->timer, ns_to_ktime(cq->period * NSEC_PER_USEC),
			      HRTIMER_MODE_REL);
	}
}

static enum hrtimer_restart period_over(struct hrtimer *timer)
{
	struct simfab_cq *cq = container_of(timer, struct simfab_cq, timer);
	unsigned long flags = simfab_lock();

	if (cq->delayed)
		interrupt(cq);
	simfab_unlock(flags);
	simfab_irq_fire_from_timer();
	return HRTIMER_NORESTART;
}

/* Only wr_id, status, vendor_err and qp are defined; make the rest look usable. */
void simfab_cqe_poison(struct simfab_cqe *cqe)
{
	struct ib_wc *wc = &cqe->wc;

	wc->opcode = cqe->is_send ? IB_WC_RECV : IB_WC_SEND;
	wc->byte_len = 1500;
	wc->wc_flags = IB_WC_GRH | IB_WC_IP_CSUM_OK;
	wc->src_qp = 0x5a5a5a;
	wc->slid = 0x5a5a;
	wc->pkey_index = 0x5a5a;
	wc->port_num = 0x5a;
}

void simfab_cq_complete(struct simfab_qp *qp, struct simfab_cqe *cqe)
{
	struct simfab_cq *cq = to_cq(cqe->is_send ? qp->ibqp.send_cq : qp->ibqp.recv_cq);
	bool failed = cqe->wc.status != IB_WC_SUCCESS;

	simfab_assert_locked();
	if (cq->overrun || qp->adapter->fatal)
		return;
	if (backlog(cq) == cq->ibcq.cqe) {
		simfab_violation(qp->adapter, SIMFAB_CQ_OVERRUN,
				 "QP %#x overran a CQ of %d entries",
				 qp->ibqp.qp_num, cq->ibcq.cqe);
		cq->overrun = true;
		simfab_source_raise(&cq->source, IB_EVENT_CQ_ERR);
		return;
	}

	cqe->wc.qp = &qp->ibqp;
	if (failed)
		simfab_cqe_poison(cqe);
	*entry_at(cq, cq->head++) = *cqe;
	qp->count[cqe->is_send ? SIMFAB_SEND_COMPLETIONS : SIMFAB_RECV_COMPLETIONS]++;

	if ((cq->armed & IB_CQ_NEXT_COMP) || (cq->armed && (failed || cqe->solicited)))
		notify(cq, cqe, 1);
	/* A consumer whose interrupt is being delayed has not fallen behind. */
	if (!cqe->is_send && !failed && backlog(cq) >= BACKLOG_HIGH && !cq->awaited &&
	    !cq->delayed) {
		cq->awaited = true;
		simfab_engine_pause();
	}
}

static void note_progress(struct simfab_cq *cq)
{
	if (cq->awaited && backlog(cq) <= BACKLOG_LOW) {
		cq->awaited = false;
		simfab_engine_resume();
	}
}

static void free_slot(const struct simfab_cqe *cqe)
{
	struct simfab_qp *qp = to_qp(cqe->wc.qp);

	if (cqe->stale)
		return;
	if (!cqe->is_send) {
		qp->rq->occupied--;
		return;
	}
	simfab_sq_retire(&qp->sq, cqe->sq_next);
	if (cqe->wc.status == IB_WC_SUCCESS)
		qp->sq.last_poll = cqe->sq_next;
}

/* Lose the entries of a dead adapter's CQ. Its handler is called whether it is armed or not. */
void simfab_cq_abandon(struct simfab_cq *cq, bool notify)
{
	simfab_assert_locked();
	cq->tail = cq->head;
	cq->delayed = 0;
	note_progress(cq);
	if (notify)
		simfab_source_raise(&cq->source, SIMFAB_COMPLETION_EVENT);
}

/* Silently drop the unpolled completions of a QP that is being reset or destroyed. */
void simfab_cq_purge(struct simfab_cq *cq, struct simfab_qp *qp)
{
	u32 index, kept = cq->tail;

	simfab_assert_locked();
	for (index = cq->tail; index != cq->head; index++) {
		struct simfab_cqe *cqe = entry_at(cq, index);

		if (cqe->wc.qp == &qp->ibqp)
			free_slot(cqe);
		else
			*entry_at(cq, kept++) = *cqe;
	}
	cq->head = kept;
	note_progress(cq);
}

/* Leave them for the consumer to poll, but take their slots back. */
void simfab_cq_disown(struct simfab_cq *cq, struct simfab_qp *qp)
{
	u32 index;

	simfab_assert_locked();
	for (index = cq->tail; index != cq->head; index++) {
		struct simfab_cqe *cqe = entry_at(cq, index);

		if (cqe->wc.qp != &qp->ibqp || cqe->stale)
			continue;
		free_slot(cqe);
		cqe->stale = true;
		qp->count[SIMFAB_STALE_COMPLETIONS]++;
	}
}

static int poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc)
{
	struct simfab_adapter *adapter = to_adapter(ibcq->device);
	unsigned long flags = simfab_lock();
	struct simfab_cq *cq = to_cq(ibcq);
	int polled;

	for (polled = 0; polled < budget && backlog(cq); polled++) {
		const struct simfab_cqe *cqe = entry_at(cq, cq->tail++);

		wc[polled] = cqe->wc;
		free_slot(cqe);
		if (cqe->wc.status != IB_WC_SUCCESS)
			simfab_fails_locked(adapter, SIMFAB_POLL_ERROR);
	}
	if (adapter->fatal)
		polled += simfab_fatal_poll(cq, budget - polled, wc + polled);
	note_progress(cq);
	simfab_unlock(flags);
	return polled;
}

/*
 * With entries already waiting, Mellanox adapters return 0 and interrupt, while
 * the others report them if asked and raise no event.
 */
static int req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags how)
{
	unsigned long flags = simfab_lock();
	struct simfab_cq *cq = to_cq(ibcq);
	int missed = 0;

	cq->armed |= how & IB_CQ_SOLICITED_MASK;
	if (!simfab_is_mellanox(&to_adapter(ibcq->device)->config)) {
		missed = backlog(cq) && (how & IB_CQ_REPORT_MISSED_EVENTS);
	} else if (backlog(cq) && !cq->delayed) {
		notify(cq, entry_at(cq, cq->tail), backlog(cq));
		simfab_engine_kick();
	}
	simfab_unlock(flags);
	return missed;
}

static int modify_cq(struct ib_cq *ibcq, u16 count, u16 period)
{
	u32 limit = to_adapter(ibcq->device)->config.cq_period;
	struct simfab_cq *cq = to_cq(ibcq);
	unsigned long flags;

	might_sleep();
	if (!limit)
		return -EOPNOTSUPP;
	if (period > limit)
		return -EINVAL;
	if (simfab_fails(to_adapter(ibcq->device), SIMFAB_MODIFY_CQ))
		return -EIO;
	flags = simfab_lock();
	cq->max_count = count;
	cq->period = period;
	simfab_unlock(flags);
	return 0;
}

static void deliver(struct simfab_source *source, unsigned int type)
{
	struct ib_cq *ibcq = &container_of(source, struct simfab_cq, source)->ibcq;
	struct ib_event event = { .device = ibcq->device, .element.cq = ibcq, .event = type };

	if (type == SIMFAB_COMPLETION_EVENT && ibcq->comp_handler)
		ibcq->comp_handler(ibcq, ibcq->cq_context);
	else if (type != SIMFAB_COMPLETION_EVENT && ibcq->event_handler)
		ibcq->event_handler(&event, ibcq->cq_context);
}

static int create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *bundle)
{
	struct simfab_adapter *adapter = to_adapter(ibcq->device);
	bool mellanox = simfab_is_mellanox(&adapter->config);
	struct simfab_cq *cq = to_cq(ibcq);
	unsigned long flags;

	if (attr->flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > SIMFAB_MAX_CQE ||
	    attr->comp_vector >= adapter->config.vectors)
		return -EINVAL;
	if (simfab_fails(adapter, SIMFAB_CREATE_CQ))
		return -ENOMEM;

	cq->mask = roundup_pow_of_two(attr->cqe + mellanox) - 1;
	cq->ring = simfab_ring_alloc(&cq->charge, (cq->mask + 1) * sizeof(*cq->ring),
				     simfab_profile_cq_memory(&adapter->config, cq->mask + 1));
	if (!cq->ring)
		return -ENOMEM;
	ibcq->cqe = mellanox ? cq->mask : attr->cqe;
	cq->vector = attr->comp_vector;
	hrtimer_setup(&cq->timer, period_over, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	simfab_source_open(&cq->source,
			   mellanox ? (int)attr->comp_vector : SIMFAB_VECTOR_WORKQUEUE, deliver);

	flags = simfab_lock();
	adapter->counters.live[SIMFAB_CQS]++;
	adapter->vector_cqs[cq->vector]++;
	simfab_unlock(flags);
	return 0;
}

/* The same verb as older kernels declare it. */
static int create_cq_udata(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
			   struct ib_udata *udata)
{
	return create_cq(ibcq, attr, NULL);
}

static int destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct simfab_cq *cq = to_cq(ibcq);
	unsigned long flags;

	simfab_source_close(&cq->source);
	hrtimer_cancel(&cq->timer);
	simfab_ring_free(&cq->charge, cq->ring);

	flags = simfab_lock();
	to_adapter(ibcq->device)->counters.live[SIMFAB_CQS]--;
	to_adapter(ibcq->device)->vector_cqs[cq->vector]--;
	simfab_unlock(flags);
	return 0;
}

const struct ib_device_ops simfab_cq_ops = {
	.create_cq = __builtin_choose_expr(__same_type(*simfab_cq_ops.create_cq, create_cq),
					   create_cq, create_cq_udata),
	.destroy_cq = destroy_cq,
	.modify_cq = modify_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
	INIT_RDMA_OBJ_SIZE(ib_cq, simfab_cq, ibcq),
};
