/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_VIOLATION_H
#define SIMFAB_VIOLATION_H

#include <linux/seq_file.h>

struct simfab_adapter;

enum simfab_check {
	SIMFAB_SQ_OVERFLOW,
	SIMFAB_RQ_OVERFLOW,
	SIMFAB_CQ_OVERRUN,
	SIMFAB_SGE_COUNT,
	SIMFAB_SGE_EMPTY,
	SIMFAB_LKEY,
	SIMFAB_DMA,
	SIMFAB_AH,
	SIMFAB_SEND_STATE,
	SIMFAB_RECV_STATE,
	SIMFAB_MODIFY,
	SIMFAB_OPCODE,
	SIMFAB_INLINE,
	SIMFAB_OFFLOAD,
	SIMFAB_TOO_LONG,
	SIMFAB_MULTICAST,
	SIMFAB_ONE_WAY,
	SIMFAB_LEAK,
	SIMFAB_INTERFACE,
	SIMFAB_NUM_CHECKS
};

__printf(3, 4) __cold
void simfab_violation(struct simfab_adapter *adapter, enum simfab_check check,
		      const char *fmt, ...);
void simfab_violations_show(struct seq_file *m);
void simfab_violations_clear(void);

#endif
