// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs tables "port" and "probe_sa".
 *
 * Nothing tells a host that the SM has died, and an idle host must not poll it. So the SA is asked
 * only when a health check reads "probe_sa", and all interfaces on the port share the outcome.
 */
#include <linux/seq_file.h>

#include "health.h"
#include "priv.h"

#define IPOIB_RECENT_DOWNS	(600 * HZ)
/* However often the table is read, an outcome stands for this long. */
#define IPOIB_SA_PROBE_GAP	HZ

/* Runs under the port's lock. */
void ipoib_health_port_down(struct ipoib_port_health *health)
{
	health->down_at[health->downs++ % IPOIB_DOWNS_KEPT] = get_jiffies_64();
}

void ipoib_health_note_rate(struct ipoib_iface *iface, unsigned int mbps)
{
	struct ipoib_port_priv *port = ipoib_port_priv(iface->port);

	spin_lock(&port->lock);
	port->health.best_mbps = max(port->health.best_mbps, mbps);
	spin_unlock(&port->lock);
}

static struct ipoib_port_health ipoib_health_read(struct ipoib_iface *iface)
{
	struct ipoib_port_priv *port = ipoib_port_priv(iface->port);
	struct ipoib_port_health health;

	spin_lock(&port->lock);
	health = port->health;
	spin_unlock(&port->lock);
	return health;
}

void ipoib_health_show(struct ipoib_iface *iface, struct seq_file *file)
{
	static const char *const sa_names[] = { "-", "answers", "silent", "absent" };
	struct ipoib_port_health health = ipoib_health_read(iface);
	unsigned int recent = 0, i;
	u64 now = get_jiffies_64();

	for (i = 0; i < min_t(unsigned int, health.downs, IPOIB_DOWNS_KEPT); i++)
		recent += now - health.down_at[i] < IPOIB_RECENT_DOWNS;
	seq_puts(file, "mbps best_mbps downs recent_downs sm_lid probing sa sa_age_ms\n");
	seq_printf(file, "%u %u %u %u %u %d %s ", iface->link.mbps, health.best_mbps, health.downs,
		   recent, iface->link.sm_lid, health.probing, sa_names[health.sa]);
	if (health.sa == IPOIB_SA_UNKNOWN)
		seq_puts(file, "-\n");
	else
		seq_printf(file, "%llu\n", div_u64((now - health.sa_at) * MSEC_PER_SEC, HZ));
}

/* Returns true if it is this caller's turn to ask the SA. */
static bool ipoib_health_begin_probe(struct ipoib_port_priv *port)
{
	struct ipoib_port_health *health = &port->health;
	bool due;

	spin_lock(&port->lock);
	due = !health->probing && (health->sa == IPOIB_SA_UNKNOWN ||
				   get_jiffies_64() - health->sa_at >= IPOIB_SA_PROBE_GAP);
	health->probing |= due;
	spin_unlock(&port->lock);
	return due;
}

/* With IPOIB_SA_UNKNOWN, the previous outcome stands. */
static void ipoib_health_end_probe(struct ipoib_iface *iface, enum ipoib_sa_state outcome)
{
	struct ipoib_sa_probe *probe = &ipoib_priv(iface)->sa_probe;
	struct ipoib_port_priv *port = ipoib_port_priv(iface->port);

	ipoib_mcmember_destroy(probe->request);
	probe->request = NULL;

	spin_lock(&port->lock);
	port->health.probing = false;
	if (outcome != IPOIB_SA_UNKNOWN) {
		port->health.sa = outcome;
		port->health.sa_at = get_jiffies_64();
	}
	spin_unlock(&port->lock);
}

static void ipoib_health_take_answer(struct ipoib_task *task)
{
	struct ipoib_sa_probe *probe = container_of(task, struct ipoib_sa_probe, task);
	struct ipoib_iface *iface = ipoib_task_iface(task);
	struct ib_sa_mcmember_rec unused;
	int err;

	err = probe->request ? ipoib_mcmember_result(probe->request, &unused) : -EINPROGRESS;
	if (err == -ETIMEDOUT)
		ipoib_health_end_probe(iface, IPOIB_SA_SILENT);
	else if (err == -ECONNREFUSED)
		ipoib_health_end_probe(iface, IPOIB_SA_ABSENT);
	else if (err != -EINPROGRESS)
		ipoib_health_end_probe(iface, IPOIB_SA_ANSWERS);
}

/* Prints the table "port" too, and does not wait for the answer. */
void ipoib_health_probe_sa(struct ipoib_iface *iface, struct seq_file *file)
{
	struct ipoib_sa_probe *probe = &ipoib_priv(iface)->sa_probe;
	struct ipoib_mcmember *request;

	if (iface->link.started && ipoib_health_begin_probe(ipoib_port_priv(iface->port))) {
		request = ipoib_mcmember_ping(&probe->task);
		if (IS_ERR(request))
			ipoib_health_end_probe(iface, IPOIB_SA_UNKNOWN);
		else
			probe->request = request;
	}
	ipoib_health_show(iface, file);
}

int ipoib_health_create(struct ipoib_iface *iface)
{
	ipoib_task_init(&ipoib_priv(iface)->sa_probe.task, &iface->worker,
			ipoib_health_take_answer);
	return 0;
}

void ipoib_health_destroy(struct ipoib_iface *iface)
{
	if (ipoib_priv(iface)->sa_probe.request)
		ipoib_health_end_probe(iface, IPOIB_SA_UNKNOWN);
	ipoib_task_stop(&ipoib_priv(iface)->sa_probe.task);
}
