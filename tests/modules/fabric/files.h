/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_FILES_H
#define SIMFAB_FILES_H

#include "adapter.h"

/**
 * struct simfab_file - one debugfs file
 * @name: its name
 * @show: print it, under the fabric lock
 * @store: take a line, under the fabric lock unless @sleeps
 * @sleeps: @store may sleep
 *
 * The port passed to each is NULL for the files at the top.
 */
struct simfab_file {
	const char *name;
	void (*show)(struct simfab_port *port, struct seq_file *m);
	int (*store)(struct simfab_port *port, char *line);
	bool sleeps;
};

extern const struct simfab_file simfab_adapter_files[], simfab_port_files[];

#endif
