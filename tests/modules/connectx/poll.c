// SPDX-License-Identifier: GPL-2.0
/*
 * Noticing what the drivers have written. A BAR is plain memory, so nothing traps a doorbell.
 *
 * Each CPU looks from a timer while it is busy, and once more before it goes idle. An idle
 * guest so has no timer of ours, and a counted clock can still skip its idle time.
 */
#include <trace/events/power.h>

#include "connectx.h"

#define CX_COUNTED_PERIOD_NS	(50 * NSEC_PER_USEC)
/* An emulated interrupt takes the host about a tenth of this. */
#define CX_HOST_PERIOD_NS	NSEC_PER_MSEC

static LIST_HEAD(cx_hcas);
static DEFINE_PER_CPU(struct hrtimer, cx_timer);
static u64 cx_period_ns;

/* A second write hides the first, so a doorbell only says that the records are worth a look. */
static bool cx_take_doorbell(void __iomem *doorbell)
{
	if (!readq(doorbell))
		return false;
	writeq(0, doorbell);
	/* What is rung from now on is seen the next time, and the rest is in the records. */
	mb();
	return true;
}

static bool cx_poll_rings(struct cx_hca *hca)
{
	bool sends = false, arms = false, busy;
	struct cx_object *uar;
	unsigned int offset;

	list_for_each_entry(uar, &hca->objects[CX_UAR].all, link) {
		void __iomem *page = hca->bar + uar->id * SZ_4K;

		arms |= cx_take_doorbell(page + MLX5_CQ_DOORBELL);
		for (offset = MLX5_BF_OFFSET; offset < SZ_4K; offset += BIT(CX_LOG_BF_SIZE) / 2)
			sends |= cx_take_doorbell(page + offset);
	}
	if (sends)
		cx_send_doorbell(hca);
	busy = (arms || hca->awaited) && cx_cq_poll(hca);
	return cx_flush_poll(hca) || busy || sends;
}

/* Returns true if it may have given this CPU something to do. */
static bool cx_poll(void)
{
	struct cx_hca *hca;
	bool busy = false;

	list_for_each_entry(hca, &cx_hcas, link) {
		busy |= cx_cmd_poll(hca);
		if (hca->adapter->fatal)
			continue;
		busy |= cx_poll_rings(hca);
		busy |= cx_pci_interrupt(hca);
	}
	return busy;
}

static enum hrtimer_restart cx_tick(struct hrtimer *timer)
{
	unsigned long flags = simfab_lock();
	bool again = !list_empty(&cx_hcas);

	cx_poll();
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), cx_period_ns));
	simfab_unlock(flags);
	return again ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

static void cx_start_timer(u64 ns)
{
	hrtimer_start(this_cpu_ptr(&cx_timer), ns_to_ktime(ns), HRTIMER_MODE_REL_PINNED);
}

/* An interrupt that wakes no task leads straight back here. */
static void cx_idle(void *unused, unsigned int state, unsigned int cpu)
{
	bool leaving = state == (unsigned int)PWR_EVENT_EXIT;
	unsigned long flags;

	/* The idle task cannot take a lock that sleeps, so there the timer never stops. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return;
	if (list_empty(&cx_hcas) || (leaving && !need_resched()))
		return;
	flags = simfab_lock();
	if (leaving)
		cx_start_timer(cx_period_ns);
	else if (cx_poll())
		cx_start_timer(0);	/* The CPU has already decided to halt. */
	else
		hrtimer_try_to_cancel(this_cpu_ptr(&cx_timer));
	simfab_unlock(flags);
}

static void cx_start_polling(void *unused)
{
	cx_start_timer(cx_period_ns);
}

void cx_poll_add(struct cx_hca *hca)
{
	unsigned long flags = simfab_lock();

	list_add_tail(&hca->link, &cx_hcas);
	simfab_unlock(flags);
	on_each_cpu(cx_start_polling, NULL, true);
}

void cx_poll_remove(struct cx_hca *hca)
{
	unsigned long flags = simfab_lock();

	list_del(&hca->link);
	simfab_unlock(flags);
}

int cx_poll_init(void)
{
	int cpu;

	cx_period_ns = simfab_clock_is_counted() ? CX_COUNTED_PERIOD_NS : CX_HOST_PERIOD_NS;
	for_each_possible_cpu(cpu) {
		struct hrtimer *timer = per_cpu_ptr(&cx_timer, cpu);

		hrtimer_setup(timer, cx_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	}
	return register_trace_cpu_idle(cx_idle, NULL);
}

void cx_poll_exit(void)
{
	int cpu;

	unregister_trace_cpu_idle(cx_idle, NULL);
	tracepoint_synchronize_unregister();
	for_each_possible_cpu(cpu)
		hrtimer_cancel(per_cpu_ptr(&cx_timer, cpu));
}
