/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_FATAL_H
#define SIMFAB_FATAL_H

#include "cq.h"

void simfab_fatal_enter(struct simfab_adapter *adapter);
int simfab_fatal_poll(struct simfab_cq *cq, int budget, struct ib_wc *wc);

#endif
