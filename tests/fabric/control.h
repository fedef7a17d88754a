/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_CONTROL_H
#define SIMFAB_CONTROL_H

#include "adapter.h"

struct simfab_adapter *simfab_add(char *line);
int simfab_remove(const char *name);

void simfab_control_init(struct simfab_switch *sw);
void simfab_control_exit(void);

#endif
