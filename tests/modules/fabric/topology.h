/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_TOPOLOGY_H
#define SIMFAB_TOPOLOGY_H

#include <linux/seq_file.h>

#include "switch.h"

struct simfab_switch *simfab_topology_switch(const char *name);
int simfab_topology_command(const char *line);
void simfab_topology_show(struct seq_file *m);

int simfab_topology_init(void);
void simfab_topology_exit(void);

#endif
