/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_FAULT_H
#define SIMFAB_FAULT_H

#include "adapter.h"

void simfab_fault_send_mad(struct simfab_port *port, struct simfab_packet *pkt);
void simfab_fault_damage(struct simfab_jack *jack, struct simfab_packet *pkt);
bool simfab_fault_loses(struct simfab_jack *jack);

int simfab_fault_command(const char *line);
void simfab_fault_show(struct seq_file *m);
void simfab_fault_forget(const struct simfab_adapter *adapter);
void simfab_fault_exit(void);

#endif
