// SPDX-License-Identifier: GPL-2.0
/* Verbs that fail on demand. A failed call changes nothing. */
#include "fatal.h"

static const char * const verb_names[SIMFAB_NUM_VERBS] = {
	[SIMFAB_QUERY_PORT] = "query_port",
	[SIMFAB_QUERY_PKEY] = "query_pkey",
	[SIMFAB_ALLOC_PD] = "alloc_pd",
	[SIMFAB_CREATE_CQ] = "create_cq",
	[SIMFAB_MODIFY_CQ] = "modify_cq",
	[SIMFAB_CREATE_SRQ] = "create_srq",
	[SIMFAB_CREATE_QP] = "create_qp",
	[SIMFAB_MODIFY_QP] = "modify_qp",
	[SIMFAB_QP_TO_ERROR] = "qp_to_error",
	[SIMFAB_QP_TO_RESET] = "qp_to_reset",
	[SIMFAB_QUERY_QP] = "query_qp",
	[SIMFAB_CREATE_AH] = "create_ah",
	[SIMFAB_ATTACH_MCAST] = "attach_mcast",
	[SIMFAB_DETACH_MCAST] = "detach_mcast",
	[SIMFAB_POST_SEND] = "post_send",
	[SIMFAB_POST_RECV] = "post_recv",
	[SIMFAB_DMA_MAP] = "dma_map",
	[SIMFAB_SEND_WC] = "send_wc",
	[SIMFAB_POLL_ERROR] = "poll_error",
	[SIMFAB_COMMAND] = "command",
};

/* These need no firmware, or the real drivers pretend that it has answered. */
static bool works_when_dead(enum simfab_verb verb)
{
	return verb == SIMFAB_CREATE_AH || verb == SIMFAB_DETACH_MCAST || verb == SIMFAB_DMA_MAP;
}

/* Under a real driver, the calls that reach no firmware are not ours to fail. */
static bool can_fail(const struct simfab_adapter *adapter, enum simfab_verb verb)
{
	if (!adapter->frontend)
		return verb != SIMFAB_COMMAND;
	return verb != SIMFAB_CREATE_AH && verb != SIMFAB_POST_SEND && verb != SIMFAB_POST_RECV &&
	       verb != SIMFAB_POLL_ERROR;
}

static bool is_due(struct simfab_failure *failure)
{
	if (!failure->left)
		return false;
	if (failure->spare) {
		failure->spare--;
		return false;
	}
	if (failure->left != UINT_MAX)
		failure->left--;
	failure->failed++;
	return true;
}

/* Count a call, and say whether it is to fail. */
bool simfab_fails_locked(struct simfab_adapter *adapter, enum simfab_verb verb)
{
	struct simfab_failure *failure = &adapter->failures[verb];
	bool due = is_due(failure);

	simfab_assert_locked();
	if (due && failure->fatal)
		simfab_fatal_enter(adapter);
	return adapter->fatal ? !works_when_dead(verb) : due;
}
EXPORT_SYMBOL_GPL(simfab_fails_locked);

bool simfab_fails(struct simfab_adapter *adapter, enum simfab_verb verb)
{
	unsigned long flags = simfab_lock();
	bool fails = simfab_fails_locked(adapter, verb);

	simfab_unlock(flags);
	return fails;
}

void simfab_failure_show(struct simfab_port *port, struct seq_file *m)
{
	const struct simfab_failure *failures = simfab_port_adapter(port)->failures;
	int verb;

	for (verb = 0; verb < SIMFAB_NUM_VERBS; verb++)
		seq_printf(m, "%s %u\n", verb_names[verb], failures[verb].failed);
}

/* Take "VERB [NTH [COUNT|all|fatal]]", "fatal" or "off". */
int simfab_failure_store(struct simfab_port *port, char *line)
{
	struct simfab_adapter *adapter = simfab_port_adapter(port);
	char name[16] = "", first[12] = "1", count[12] = "1", extra;
	struct simfab_failure *failures = adapter->failures;
	unsigned int nth, left = UINT_MAX;
	bool fatal;
	int verb;

	if (!strcmp(line, "off")) {
		for (verb = 0; verb < SIMFAB_NUM_VERBS; verb++)
			failures[verb].left = 0;
		return 0;
	}
	if (sscanf(line, "%15s %11s %11s %c", name, first, count, &extra) > 3)
		return -EINVAL;
	fatal = !strcmp(line, "fatal") || !strcmp(count, "fatal");
	if (fatal && !simfab_is_mellanox(&adapter->config))
		return -EOPNOTSUPP;
	if (!strcmp(line, "fatal")) {
		simfab_fatal_enter(adapter);
		return 0;
	}

	verb = match_string(verb_names, SIMFAB_NUM_VERBS, name);
	if (verb < 0 || kstrtouint(first, 10, &nth) || !nth)
		return -EINVAL;
	if (!can_fail(adapter, verb))
		return -EOPNOTSUPP;
	if (fatal)
		left = 1;
	else if (verb == SIMFAB_POLL_ERROR ||
		 (strcmp(count, "all") && kstrtouint(count, 10, &left)) || !left)
		return -EINVAL;
	failures[verb] = (struct simfab_failure) { .spare = nth - 1, .left = left, .fatal = fatal };
	return 0;
}
