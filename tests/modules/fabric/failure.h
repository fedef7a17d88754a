/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_FAILURE_H
#define SIMFAB_FAILURE_H

#include <linux/seq_file.h>

struct simfab_adapter;
struct simfab_port;

enum simfab_verb {
	SIMFAB_QUERY_PORT,
	SIMFAB_QUERY_PKEY,
	SIMFAB_ALLOC_PD,
	SIMFAB_CREATE_CQ,
	SIMFAB_MODIFY_CQ,
	SIMFAB_CREATE_SRQ,
	SIMFAB_CREATE_QP,
	SIMFAB_MODIFY_QP,
	SIMFAB_QP_TO_ERROR,
	SIMFAB_QP_TO_RESET,
	SIMFAB_QUERY_QP,
	SIMFAB_CREATE_AH,
	SIMFAB_ATTACH_MCAST,
	SIMFAB_DETACH_MCAST,
	SIMFAB_POST_SEND,
	SIMFAB_POST_RECV,
	SIMFAB_DMA_MAP,
	SIMFAB_SEND_WC,
	SIMFAB_POLL_ERROR,
	SIMFAB_COMMAND,
	SIMFAB_NUM_VERBS
};

/**
 * struct simfab_failure - when one verb fails, under the fabric lock
 * @spare: calls that are still to succeed first
 * @left: calls that are to fail then, or UINT_MAX for all
 * @failed: calls that have failed since it was set
 * @fatal: the adapter dies at the first of those calls
 */
struct simfab_failure {
	unsigned int spare;
	unsigned int left;
	unsigned int failed;
	bool fatal;
};

bool simfab_fails_locked(struct simfab_adapter *adapter, enum simfab_verb verb);
bool simfab_fails(struct simfab_adapter *adapter, enum simfab_verb verb);

void simfab_failure_show(struct simfab_port *port, struct seq_file *m);
int simfab_failure_store(struct simfab_port *port, char *line);

#endif
