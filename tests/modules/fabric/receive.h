/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_RECEIVE_H
#define SIMFAB_RECEIVE_H

#include "adapter.h"

void simfab_launch(struct simfab_port *port, struct simfab_packet *pkt);
void simfab_receive(struct simfab_port *port, struct simfab_packet *pkt);
void simfab_receive_flush(struct simfab_qp *qp);

#endif
