// SPDX-License-Identifier: GPL-2.0
/* Text logs for the control files. A full log loses its oldest line. */
#include <linux/slab.h>

#include "lock.h"
#include "log.h"

#define LOG_LINES	4096

struct log_line {
	struct list_head node;
	char text[240];
};

static void drop_oldest(struct simfab_log *log)
{
	struct log_line *line = list_first_entry(&log->lines, struct log_line, node);

	list_del(&line->node);
	log->count--;
	kfree(line);
}

void simfab_log_add(struct simfab_log *log, const char *fmt, ...)
{
	struct log_line *line = kmalloc(sizeof(*line), GFP_ATOMIC);
	va_list args;

	simfab_assert_locked();
	if (!line)
		return;
	va_start(args, fmt);
	vsnprintf(line->text, sizeof(line->text), fmt, args);
	va_end(args);
	list_add_tail(&line->node, &log->lines);
	if (++log->count > LOG_LINES)
		drop_oldest(log);
}
EXPORT_SYMBOL_GPL(simfab_log_add);

void simfab_log_show(struct simfab_log *log, struct seq_file *m)
{
	struct log_line *line;

	simfab_assert_locked();
	list_for_each_entry(line, &log->lines, node)
		seq_printf(m, "%s\n", line->text);
}
EXPORT_SYMBOL_GPL(simfab_log_show);

void simfab_log_clear(struct simfab_log *log)
{
	simfab_assert_locked();
	while (log->count)
		drop_oldest(log);
}
EXPORT_SYMBOL_GPL(simfab_log_clear);
