/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_SMA_H
#define SIMFAB_SMA_H

#include "port.h"

#define SIMFAB_MAD_UNSUPPORTED	IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB
#define SIMFAB_MAD_INVALID	IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE

bool simfab_sma_process(struct simfab_port *port, const struct ib_smp *in, struct ib_smp *out);
bool simfab_sma_answer(struct simfab_port *port, const struct simfab_packet *pkt);

#endif
