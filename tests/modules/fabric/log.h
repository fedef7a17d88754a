/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_LOG_H
#define SIMFAB_LOG_H

#include <linux/list.h>
#include <linux/seq_file.h>

/* A bounded list of text lines, oldest first, under the fabric lock. */
struct simfab_log {
	struct list_head lines;
	unsigned int count;
};

#define SIMFAB_LOG_INIT(name) { .lines = LIST_HEAD_INIT((name).lines) }

__printf(2, 3) void simfab_log_add(struct simfab_log *log, const char *fmt, ...);
void simfab_log_show(struct simfab_log *log, struct seq_file *m);
void simfab_log_clear(struct simfab_log *log);

#endif
