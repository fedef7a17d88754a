/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_ENGINE_H
#define SIMFAB_ENGINE_H

#include <linux/types.h>

struct simfab_qp;

void simfab_engine_kick(void);
void simfab_engine_schedule(struct simfab_qp *qp);
void simfab_engine_pause(void);
void simfab_engine_resume(void);
void simfab_engine_pace(u32 latency_ns, u32 mbit);

int simfab_engine_init(void);
void simfab_engine_exit(void);

#endif
