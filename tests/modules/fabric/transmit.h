/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_TRANSMIT_H
#define SIMFAB_TRANSMIT_H

#include "adapter.h"

#define SIMFAB_SCRATCH_SIZE	SIMFAB_MAX_MESSAGE

bool simfab_transmit(struct simfab_qp *qp, void *scratch, int *budget, bool alone);

#endif
