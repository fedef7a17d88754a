// SPDX-License-Identifier: GPL-2.0
/* The module, and the life of a function. */
#include <linux/module.h>

#include "connectx.h"

static unsigned int cx_count_objects(struct cx_hca *hca, enum cx_kind kind)
{
	struct cx_object *obj;
	unsigned int count = 0;

	list_for_each_entry(obj, &hca->objects[kind].all, link)
		count++;
	return count;
}

static void cx_count(struct simfab_adapter *adapter)
{
	struct simfab_counters *counters = &adapter->counters;
	struct cx_hca *hca = adapter->function;
	struct cx_qp *qp;
	struct cx_rq *rq;
	int kind;

	counters->live[SIMFAB_PDS] = cx_count_objects(hca, CX_PD);
	counters->live[SIMFAB_CQS] = cx_count_objects(hca, CX_CQ);
	counters->live[SIMFAB_SRQS] = cx_count_objects(hca, CX_RMP);
	for (kind = 0; kind < SIMFAB_NUM_KINDS; kind++)
		counters->kind[kind][SIMFAB_RECV_POSTED] = 0;
	/* The driver may have freed the rings of a dead function. */
	if (adapter->fatal)
		return;
	cx_for_each(qp, hca, CX_QP)
		qp->sender.qp.count[SIMFAB_RECV_POSTED] += cx_ring_waiting(&qp->rq);
	cx_for_each(rq, hca, CX_RQ)
		counters->kind[SIMFAB_UD][SIMFAB_RECV_POSTED] += cx_ring_waiting(&rq->ring);
	cx_for_each(rq, hca, CX_RMP)
		counters->kind[SIMFAB_RC][SIMFAB_RECV_POSTED] += cx_ring_waiting(&rq->ring);
}

static int cx_plug(struct simfab_adapter *adapter)
{
	struct cx_hca *hca = kzalloc(sizeof(*hca), GFP_KERNEL);
	int err;

	if (!hca)
		return -ENOMEM;
	hca->adapter = adapter;
	INIT_LIST_HEAD(&hca->descriptors.lines);
	cx_objects_init(hca);
	cx_caps_init(hca);
	cx_cq_init(hca);
	err = cx_pci_create(hca);
	if (err) {
		kfree(hca);
		return err;
	}
	adapter->function = hca;
	cx_cmd_init(hca);
	cx_poll_add(hca);
	cx_pci_bind(hca);
	return 0;
}

static void cx_unplug(struct simfab_adapter *adapter)
{
	struct cx_hca *hca = adapter->function;
	unsigned long flags;

	cx_pci_unbind(hca);
	cx_poll_remove(hca);

	flags = simfab_lock();
	cx_objects_free(hca);
	cx_count(adapter);
	simfab_log_clear(&hca->descriptors);
	simfab_unlock(flags);

	hrtimer_cancel(&hca->moderation);
	cx_pci_destroy(hca);
	kfree(hca);
}

static const struct simfab_frontend cx_frontend = {
	.owner = THIS_MODULE,
	.plug = cx_plug,
	.unplug = cx_unplug,
	.port_event = cx_port_event,
	.crash = cx_cmd_crash,
	.count = cx_count,
	.files = cx_files,
};

static int __init cx_init(void)
{
	int err = cx_poll_init();

	if (!err)
		simfab_set_frontend(&cx_frontend);
	return err;
}

static void __exit cx_exit(void)
{
	simfab_set_frontend(NULL);
	cx_poll_exit();
}

module_init(cx_init);
module_exit(cx_exit);
MODULE_DESCRIPTION("Simulated ConnectX PCI functions for the mlx5 drivers, for tests");
MODULE_LICENSE("GPL");
