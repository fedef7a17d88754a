// SPDX-License-Identifier: GPL-2.0
/* Verbs that fail on demand. A failed call changes nothing. */
#include "adapter.h"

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
};

/* Count a call, and say whether it is to fail. */
bool simfab_fails_locked(struct simfab_adapter *adapter, enum simfab_verb verb)
{
	struct simfab_failure *failure = &adapter->failures[verb];

	simfab_assert_locked();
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

/* Take "VERB [NTH [COUNT|all]]" or "off". */
int simfab_failure_store(struct simfab_port *port, char *line)
{
	struct simfab_failure *failures = simfab_port_adapter(port)->failures;
	char name[16] = "", first[12] = "1", count[12] = "1", extra;
	unsigned int nth, left = UINT_MAX;
	int verb;

	if (!strcmp(line, "off")) {
		for (verb = 0; verb < SIMFAB_NUM_VERBS; verb++)
			failures[verb].left = 0;
		return 0;
	}
	if (sscanf(line, "%15s %11s %11s %c", name, first, count, &extra) > 3)
		return -EINVAL;
	verb = match_string(verb_names, SIMFAB_NUM_VERBS, name);
	if (verb < 0 || kstrtouint(first, 10, &nth) || !nth ||
	    (strcmp(count, "all") && kstrtouint(count, 10, &left)) || !left)
		return -EINVAL;
	failures[verb] = (struct simfab_failure) { .spare = nth - 1, .left = left };
	return 0;
}
