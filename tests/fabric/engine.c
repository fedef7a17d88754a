// SPDX-License-Identifier: GPL-2.0
/*
 * The engine: the work item that stands for all the silicon.
 *
 * A pass serves the QPs that have work, in turn, up to a budget, and then
 * fires the interrupts that it raised. Whatever was posted since the last pass
 * therefore forms a batch.
 *
 * Unlike silicon it competes with its hosts for the CPUs, and could flood a
 * receiver that merely has not been scheduled. So when a CQ builds up a
 * backlog, the engine waits for the consumer: once, and not for long.
 */
#include <linux/wait.h>

#include "engine.h"
#include "qp.h"
#include "transmit.h"

/* In packets, or pages of a long message. */
#define PASS_BUDGET	32
#define PATIENCE_MS	100

/* @ready and @paused are under the fabric lock. */
static struct {
	struct workqueue_struct *wq;
	struct work_struct work;
	wait_queue_head_t resumed;
	struct list_head ready;
	bool paused;
	void *scratch;
} engine;

void simfab_engine_kick(void)
{
	queue_work(engine.wq, &engine.work);
}

void simfab_engine_schedule(struct simfab_qp *qp)
{
	simfab_assert_locked();
	if (!list_empty(&qp->ready) || qp->waiting)
		return;
	list_add_tail(&qp->ready, &engine.ready);
	simfab_engine_kick();
}

void simfab_engine_pause(void)
{
	simfab_assert_locked();
	WRITE_ONCE(engine.paused, true);
}

void simfab_engine_resume(void)
{
	simfab_assert_locked();
	WRITE_ONCE(engine.paused, false);
	wake_up(&engine.resumed);
}

static void run_pass(void)
{
	unsigned long flags = simfab_lock();
	int budget = PASS_BUDGET;

	WRITE_ONCE(engine.paused, false);
	while (budget > 0 && !list_empty(&engine.ready)) {
		struct simfab_qp *qp = list_first_entry(&engine.ready, struct simfab_qp, ready);

		/* It stays on the list meanwhile, so that its own errors do not requeue it. */
		if (simfab_transmit(qp, engine.scratch, &budget))
			list_move_tail(&qp->ready, &engine.ready);
		else
			list_del_init(&qp->ready);
	}
	if (!list_empty(&engine.ready))
		simfab_engine_kick();
	simfab_unlock(flags);
}

static void engine_work(struct work_struct *work)
{
	run_pass();
	simfab_irq_fire();
	wait_event_timeout(engine.resumed, !READ_ONCE(engine.paused),
			   msecs_to_jiffies(PATIENCE_MS));
}

int simfab_engine_init(void)
{
	INIT_WORK(&engine.work, engine_work);
	init_waitqueue_head(&engine.resumed);
	INIT_LIST_HEAD(&engine.ready);
	engine.scratch = kvmalloc(SIMFAB_SCRATCH_SIZE, GFP_KERNEL);
	if (!engine.scratch)
		return -ENOMEM;
	engine.wq = alloc_workqueue("simfab", WQ_MEM_RECLAIM | WQ_CPU_INTENSIVE, 0);
	if (!engine.wq) {
		kvfree(engine.scratch);
		return -ENOMEM;
	}
	return 0;
}

void simfab_engine_exit(void)
{
	destroy_workqueue(engine.wq);
	kvfree(engine.scratch);
}
