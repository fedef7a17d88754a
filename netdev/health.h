/* SPDX-License-Identifier: GPL-2.0 */
/* What a health check needs to know of a port's past, and of its SA. */
#ifndef IPOIB_HEALTH_H
#define IPOIB_HEALTH_H

#include "mcmember.h"

#define IPOIB_DOWNS_KEPT 8

struct seq_file;

enum ipoib_sa_state {
	IPOIB_SA_UNKNOWN,
	IPOIB_SA_ANSWERS,
	IPOIB_SA_SILENT,
	IPOIB_SA_ABSENT,
};

/**
 * struct ipoib_port_health - what all interfaces on a port share; under the port's lock
 * @downs: how often the port has lost its link
 * @down_at: jiffies of the latest of those, each at its number modulo the size
 * @best_mbps: the highest rate that the port has had while it was active
 * @sa: the outcome of the latest probe of the SA
 * @sa_at: jiffies of that outcome
 * @probing: one of the interfaces has a probe that is unanswered
 */
struct ipoib_port_health {
	unsigned int downs;
	u64 down_at[IPOIB_DOWNS_KEPT];
	unsigned int best_mbps;
	enum ipoib_sa_state sa;
	u64 sa_at;
	bool probing;
};

/**
 * struct ipoib_sa_probe - one interface's question to the SA; under the worker mutex
 * @request: the question, while it is unanswered, or NULL
 * @task: takes the answer
 */
struct ipoib_sa_probe {
	struct ipoib_mcmember *request;
	struct ipoib_task task;
};

void ipoib_health_port_down(struct ipoib_port_health *health);
void ipoib_health_note_rate(struct ipoib_iface *iface, unsigned int mbps);
void ipoib_health_show(struct ipoib_iface *iface, struct seq_file *file);
void ipoib_health_probe_sa(struct ipoib_iface *iface, struct seq_file *file);
int ipoib_health_create(struct ipoib_iface *iface);
void ipoib_health_destroy(struct ipoib_iface *iface);

#endif
