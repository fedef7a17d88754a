// SPDX-License-Identifier: GPL-2.0
/* The debugfs files that only a ConnectX has. Documentation/dev/connectx.rst describes them. */
#include "connectx.h"

static struct cx_hca *cx_hca_of(struct simfab_port *port)
{
	return simfab_port_adapter(port)->function;
}

static void cx_show_ring(struct seq_file *m, const char *name, const struct cx_ring *ring)
{
	/* The RQ that mlx5 drops packets into has one entry. */
	if (!ring->record || !ring->cq || !ring->log_size)
		return;
	seq_printf(m, "%s %#x entries=%lu bytes=%llu vector=%u period=%u count=%u\n", name,
		   ring->owner->id, BIT(ring->log_size), ring->bytes, ring->cq->eq->vector,
		   ring->cq->period, ring->cq->max_count);
}

static void cx_queues_show(struct simfab_port *port, struct seq_file *m)
{
	struct cx_hca *hca = cx_hca_of(port);
	struct cx_qp *qp;
	struct cx_sq *sq;
	struct cx_rq *rq;

	cx_for_each(sq, hca, CX_SQ)
		if (sq->sender.tis)
			cx_show_ring(m, "sq", &sq->sender.ring);
	cx_for_each(rq, hca, CX_RQ)
		if (rq->state == MLX5_RQC_STATE_RDY)
			cx_show_ring(m, "rq", &rq->ring);
	cx_for_each(qp, hca, CX_QP)
		if (qp->sender.qp.kind != SIMFAB_MGMT)
			cx_show_ring(m, qp->type == MLX5_QP_ST_RC ? "rc" : "ud", &qp->sender.ring);
}

static void cx_descriptors_show(struct simfab_port *port, struct seq_file *m)
{
	simfab_log_show(&cx_hca_of(port)->descriptors, m);
}

static int cx_descriptors_store(struct simfab_port *port, char *line)
{
	simfab_log_clear(&cx_hca_of(port)->descriptors);
	return kstrtobool(line, &cx_hca_of(port)->logging);
}

static void cx_pci_show(struct simfab_port *port, struct seq_file *m)
{
	seq_printf(m, "%04x:00:00.0\n", cx_hca_of(port)->sysdata.domain);
}

const struct simfab_file cx_files[] = {
	{ "queues", cx_queues_show },
	{ "descriptors", cx_descriptors_show, cx_descriptors_store },
	{ "pci", cx_pci_show },
	{}
};
