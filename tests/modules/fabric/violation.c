// SPDX-License-Identifier: GPL-2.0
/* The record of misused verbs. Any entry fails the test that caused it. */
#include "adapter.h"
#include "log.h"

/* The first violations explain the rest, so those are the ones kept. */
#define VIOLATIONS_KEPT	64

static const char * const check_names[SIMFAB_NUM_CHECKS] = {
	[SIMFAB_SQ_OVERFLOW]	= "sq_overflow",
	[SIMFAB_RQ_OVERFLOW]	= "rq_overflow",
	[SIMFAB_CQ_OVERRUN]	= "cq_overrun",
	[SIMFAB_SGE_COUNT]	= "sge_count",
	[SIMFAB_SGE_EMPTY]	= "sge_empty",
	[SIMFAB_LKEY]		= "lkey",
	[SIMFAB_DMA]		= "dma",
	[SIMFAB_AH]		= "ah",
	[SIMFAB_SEND_STATE]	= "send_state",
	[SIMFAB_RECV_STATE]	= "recv_state",
	[SIMFAB_MODIFY]		= "modify",
	[SIMFAB_OPCODE]		= "opcode",
	[SIMFAB_INLINE]		= "inline",
	[SIMFAB_OFFLOAD]	= "offload",
	[SIMFAB_TOO_LONG]	= "too_long",
	[SIMFAB_MULTICAST]	= "multicast",
	[SIMFAB_ONE_WAY]	= "one_way",
	[SIMFAB_LEAK]		= "leak",
	[SIMFAB_INTERFACE]	= "interface",
};

static struct simfab_log violations = SIMFAB_LOG_INIT(violations);
static unsigned long total;

void simfab_violation(struct simfab_adapter *adapter, enum simfab_check check,
		      const char *fmt, ...)
{
	const char *name = adapter->config.name;
	char detail[160];
	va_list args;

	simfab_assert_locked();
	if (adapter->diverted) {
		adapter->diverted[check]++;
		return;
	}

	va_start(args, fmt);
	vsnprintf(detail, sizeof(detail), fmt, args);
	va_end(args);
	if (total++ < VIOLATIONS_KEPT)
		simfab_log_add(&violations, "%s %s: %s", name, check_names[check], detail);
	pr_err_ratelimited("simfab: VIOLATION %s %s: %s\n", name, check_names[check], detail);
}
EXPORT_SYMBOL_GPL(simfab_violation);

void simfab_violations_show(struct seq_file *m)
{
	seq_printf(m, "count %lu\n", total);
	simfab_log_show(&violations, m);
}

void simfab_violations_clear(void)
{
	simfab_log_clear(&violations);
	total = 0;
}
