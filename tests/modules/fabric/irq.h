/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_IRQ_H
#define SIMFAB_IRQ_H

#include <linux/list.h>
#include <linux/workqueue.h>

/* Not an ib_event_type: a CQ's completion event. */
#define SIMFAB_COMPLETION_EVENT	31

/* In place of a vector: deliver from a workqueue, not a hard interrupt. */
#define SIMFAB_VECTOR_WORKQUEUE	(-1)

struct simfab_line;

/**
 * struct simfab_source - an object whose consumer can be sent events
 * @deliver: call the consumer's handler, without the fabric lock
 * @line: where that happens; constant
 * @node: on @line while @pending is not 0
 * @pending: a bit for each event to deliver
 * @running: @deliver has been called and has not returned
 * @closed: no more events are accepted
 *
 * Under the fabric lock.
 */
struct simfab_source {
	void (*deliver)(struct simfab_source *source, unsigned int event);
	struct simfab_line *line;
	struct list_head node;
	unsigned long pending;
	bool running;
	bool closed;
};

void simfab_source_open(struct simfab_source *source, int vector,
			void (*deliver)(struct simfab_source *source, unsigned int event));
void simfab_source_close(struct simfab_source *source);
void simfab_source_raise(struct simfab_source *source, unsigned int event);
void simfab_source_cancel(struct simfab_source *source);

void simfab_irq_fire(void);
void simfab_irq_fire_from_timer(void);

int simfab_irq_init(void);
void simfab_irq_exit(void);

#endif
