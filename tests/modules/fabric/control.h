/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_CONTROL_H
#define SIMFAB_CONTROL_H

#include "adapter.h"

struct simfab_adapter *simfab_add(char *line);
int simfab_remove(const char *name);
int simfab_store(struct simfab_port *port, const char *name, char *line);

void simfab_control_init(void);
void simfab_control_exit(void);

#endif
