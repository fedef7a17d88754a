// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupts: the only place where a consumer's handlers are called.
 *
 * Raising an event queues its source on a line, and the engine fires the lines
 * after each pass. Each CPU has a line that runs in hard interrupt context,
 * and vectors are spread over those. One more line runs from a workqueue.
 */
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "compat.h"
#include "irq.h"
#include "lock.h"

struct simfab_line {
	struct list_head sources;	/* under the fabric lock */
	struct irq_work interrupt;
	call_single_data_t ipi;
};

static DEFINE_PER_CPU(struct simfab_line, cpu_lines);
static struct simfab_line work_line;
static struct workqueue_struct *work_line_wq;

static void line_run(struct simfab_line *line)
{
	unsigned long flags = simfab_lock();
	struct simfab_source *source;

	while ((source = list_first_entry_or_null(&line->sources, struct simfab_source, node))) {
		unsigned long events = source->pending;
		unsigned int event;

		simfab_source_cancel(source);
		source->running = true;
		simfab_unlock(flags);
		for (; events; events &= ~BIT(event)) {
			event = __ffs(events);
			source->deliver(source, event);
		}
		flags = simfab_lock();
		source->running = false;
	}
	simfab_unlock(flags);
}

static void line_interrupt(struct irq_work *work)
{
	line_run(container_of(work, struct simfab_line, interrupt));
}

static void line_ipi(void *data)
{
	struct simfab_line *line = data;

	irq_work_queue(&line->interrupt);
}

static void line_work(struct work_struct *work)
{
	line_run(&work_line);
}

static DECLARE_WORK(work_line_work, line_work);

/* The lock gives the IPIs one sender at a time. */
void simfab_irq_fire(void)
{
	unsigned long flags = simfab_lock();
	int cpu;

	for_each_online_cpu(cpu) {
		struct simfab_line *line = per_cpu_ptr(&cpu_lines, cpu);

		if (!list_empty(&line->sources))
			smp_call_function_single_async(cpu, &line->ipi);
	}
	if (!list_empty(&work_line.sources))
		queue_work(work_line_wq, &work_line_work);
	simfab_unlock(flags);
}

/* The timer's interrupt stands for this CPU's, so that its entry is not paid for twice. */
void simfab_irq_fire_from_timer(void)
{
	line_run(this_cpu_ptr(&cpu_lines));
	simfab_irq_fire();
}

void simfab_source_open(struct simfab_source *source, int vector,
			void (*deliver)(struct simfab_source *source, unsigned int event))
{
	source->deliver = deliver;
	INIT_LIST_HEAD(&source->node);
	if (vector == SIMFAB_VECTOR_WORKQUEUE)
		source->line = &work_line;
	else
		source->line = per_cpu_ptr(&cpu_lines, cpumask_local_spread(vector, NUMA_NO_NODE));
}

/* On return the consumer's handler is not running and will not run again. */
void simfab_source_close(struct simfab_source *source)
{
	unsigned long flags;

	might_sleep();
	flags = simfab_lock();
	source->closed = true;
	simfab_source_cancel(source);
	while (source->running) {
		simfab_unlock(flags);
		usleep_range(100, 200);
		flags = simfab_lock();
	}
	simfab_unlock(flags);
}

/* A caller outside the engine must also kick it. */
void simfab_source_raise(struct simfab_source *source, unsigned int event)
{
	simfab_assert_locked();
	if (source->closed)
		return;
	if (!source->pending)
		list_add_tail(&source->node, &source->line->sources);
	source->pending |= BIT(event);
}

void simfab_source_cancel(struct simfab_source *source)
{
	simfab_assert_locked();
	list_del_init(&source->node);
	source->pending = 0;
}

int simfab_irq_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct simfab_line *line = per_cpu_ptr(&cpu_lines, cpu);

		INIT_LIST_HEAD(&line->sources);
		init_irq_work(&line->interrupt, line_interrupt);
		INIT_CSD(&line->ipi, line_ipi, line);
	}
	INIT_LIST_HEAD(&work_line.sources);
	work_line_wq = alloc_workqueue("simfab_events",
				       WQ_MEM_RECLAIM | WQ_HIGHPRI | SIMFAB_WQ_PERCPU, 0);
	return work_line_wq ? 0 : -ENOMEM;
}

/* The engine has stopped. */
void simfab_irq_exit(void)
{
	int cpu;

	kick_all_cpus_sync();
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(&cpu_lines, cpu)->interrupt);
	destroy_workqueue(work_line_wq);
}
