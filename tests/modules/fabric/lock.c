// SPDX-License-Identifier: GPL-2.0
/*
 * The fabric lock, and the clock that runs while it is held.
 *
 * One lock guards all simulated hardware, so a packet crosses the fabric in
 * one step. It disables interrupts and no consumer code runs under it, so the
 * time for which it is held is the simulator's own and nobody else's.
 * Markers show the same stretch to the benchmark's instruction counter.
 */
#include <linux/minmax.h>
#include <linux/sched/clock.h>

#include "lock.h"
#include "marker.h"

#define CALIBRATION_ROUNDS	8
#define CALIBRATION_LOOPS	64
#define PROBE_INSTRUCTIONS	1000000
#define PROBE_SLACK_NS		500

DEFINE_SPINLOCK(simfab_spinlock);
EXPORT_SYMBOL_GPL(simfab_spinlock);

static struct {
	bool on;
	u64 locked_at;
	u64 total;
	u64 unseen;	/* cost of locking that falls outside the two readings */
} timing;

unsigned long simfab_lock(void)
	__acquires(&simfab_spinlock)
{
	unsigned long flags = 0;

	/* On PREEMPT_RT the lock may sleep, and the simulator's interrupts are threads. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT)) {
		local_irq_save(flags);
		preempt_disable();
	}
	emit_marker(MARKER_ENTER);
	spin_lock(&simfab_spinlock);
	timing.locked_at = timing.on ? sched_clock() : 0;
	return flags;
}
EXPORT_SYMBOL_GPL(simfab_lock);

void simfab_unlock(unsigned long flags)
	__releases(&simfab_spinlock)
{
	if (timing.locked_at)
		timing.total += sched_clock() - timing.locked_at + timing.unseen;
	spin_unlock(&simfab_spinlock);
	emit_marker(MARKER_LEAVE);
	if (!IS_ENABLED(CONFIG_PREEMPT_RT)) {
		local_irq_restore(flags);
		preempt_enable();
	}
}
EXPORT_SYMBOL_GPL(simfab_unlock);

static u64 measure_unseen(void)
{
	u64 elapsed, seen;
	int i;

	local_irq_disable();
	seen = READ_ONCE(timing.total);
	elapsed = sched_clock();
	for (i = 0; i < CALIBRATION_LOOPS; i++)
		simfab_unlock(simfab_lock());
	elapsed = sched_clock() - elapsed;
	seen = READ_ONCE(timing.total) - seen;
	local_irq_enable();

	return elapsed > seen ? (elapsed - seen) / CALIBRATION_LOOPS : 0;
}

static void timing_configure(bool on, u64 unseen)
{
	unsigned long flags = simfab_lock();

	timing.on = on;
	timing.unseen = unseen;
	simfab_unlock(flags);
}

/*
 * Without the calibration, a driver that calls many verbs would be charged for
 * the simulator's locking, and one that batches them would look too good.
 */
void simfab_timing_set(bool on)
{
	u64 unseen = U64_MAX;
	int i;

	timing_configure(on, 0);
	if (!on)
		return;
	for (i = 0; i < CALIBRATION_ROUNDS; i++)
		unseen = min(unseen, measure_unseen());
	timing_configure(true, unseen);
}

static u64 time_probe(void)
{
	u64 elapsed = 0;
#ifdef __x86_64__
	u32 laps = PROBE_INSTRUCTIONS / 2;

	local_irq_disable();
	elapsed = sched_clock();
	asm volatile("1: dec %0; jnz 1b" : "+r" (laps) : : "cc");
	elapsed = sched_clock() - elapsed;
	local_irq_enable();
#endif
	return elapsed;
}

/*
 * Whether an instruction takes a nanosecond, as under QEMU's "-icount shift=0". Another
 * CPU's turn can spoil one probe, and chance can favour one.
 */
bool simfab_clock_is_counted(void)
{
	int i, exact = 0;

	for (i = 0; i < CALIBRATION_ROUNDS; i++)
		exact += abs((s64)time_probe() - PROBE_INSTRUCTIONS) < PROBE_SLACK_NS;
	return exact >= CALIBRATION_ROUNDS / 2;
}
EXPORT_SYMBOL_GPL(simfab_clock_is_counted);

bool simfab_timing_get(void)
{
	return READ_ONCE(timing.on);
}

u64 simfab_timing_ns(void)
{
	return READ_ONCE(timing.total);
}
