// SPDX-License-Identifier: GPL-2.0
/*
 * Address handles. Senders use one under RCU and take no reference, and an HCA may read it
 * until the send completes. So a handle that is replaced is retired, and destroyed later.
 */
#include "ah.h"

#define IPOIB_AH_SWEEP (HZ / 10)

/**
 * struct ipoib_ah_entry - an address handle and its retirement
 * @ah: what the data path sees
 * @grace: the RCU cookie taken when the handle was retired
 * @node: the entry in the list of retired handles
 */
struct ipoib_ah_entry {
	struct ipoib_ah ah;
	unsigned long grace;
	struct list_head node;
};

/**
 * struct ipoib_ahs - an interface's retired address handles
 * @retired: the handles that a sender or the HCA may still use
 * @sweep: destroys those that are no longer in use
 */
struct ipoib_ahs {
	struct list_head retired;
	struct ipoib_task sweep;
};

/* Consumes @attr, which may hold a reference to a GID. */
struct ipoib_ah *ipoib_ah_create(struct ipoib_iface *iface, struct rdma_ah_attr *attr)
{
	struct ib_ah *ibah = rdma_create_ah(iface->port->pd, attr, RDMA_CREATE_AH_SLEEPABLE);
	struct ipoib_ah_entry *entry;

	rdma_destroy_ah_attr(attr);
	if (IS_ERR(ibah))
		return ERR_CAST(ibah);
	entry = kzalloc(sizeof(*entry), GFP_KERNEL);
	if (!entry) {
		rdma_destroy_ah(ibah, RDMA_DESTROY_AH_SLEEPABLE);
		return ERR_PTR(-ENOMEM);
	}
	entry->ah.ibah = ibah;
	return &entry->ah;
}

static void ipoib_ah_destroy(struct ipoib_ah_entry *entry)
{
	list_del(&entry->node);
	rdma_destroy_ah(entry->ah.ibah, RDMA_DESTROY_AH_SLEEPABLE);
	kfree(entry);
}

/* Destroys an unpublished handle once no CPU and no posted send can be using it. */
void ipoib_ah_retire(struct ipoib_iface *iface, struct ipoib_ah *ah)
{
	struct ipoib_ah_entry *entry = container_of(ah, struct ipoib_ah_entry, ah);

	ipoib_assert_worker(iface);

	entry->grace = start_poll_synchronize_rcu();
	list_add_tail(&entry->node, &iface->ahs->retired);
	ipoib_task_wait_until(&iface->ahs->sweep, jiffies + IPOIB_AH_SWEEP);
}

static void ipoib_ahs_destroy_unused(struct ipoib_iface *iface, bool senders_gone)
{
	struct ipoib_ah_entry *entry, *next;

	list_for_each_entry_safe(entry, next, &iface->ahs->retired, node)
		if ((senders_gone || poll_state_synchronize_rcu(entry->grace)) &&
		    !iface->ud->ops->ah_in_use(iface->ud, &entry->ah))
			ipoib_ah_destroy(entry);
}

static void ipoib_ahs_sweep(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);

	ipoib_ahs_destroy_unused(iface, false);
	if (!list_empty(&iface->ahs->retired))
		ipoib_task_wait_until(task, jiffies + IPOIB_AH_SWEEP);
}

/* A stopped link has no senders, so no handle has to wait for a grace period. */
void ipoib_ahs_link_stopped(struct ipoib_iface *iface)
{
	ipoib_ahs_destroy_unused(iface, true);
}

int ipoib_ahs_create(struct ipoib_iface *iface)
{
	iface->ahs = kzalloc(sizeof(*iface->ahs), GFP_KERNEL);
	if (!iface->ahs)
		return -ENOMEM;
	INIT_LIST_HEAD(&iface->ahs->retired);
	ipoib_task_init(&iface->ahs->sweep, &iface->worker, ipoib_ahs_sweep);
	return 0;
}

/* The UD QP is gone, and with it the sends of an HCA that refused to reset it. */
void ipoib_ahs_destroy(struct ipoib_iface *iface)
{
	struct ipoib_ah_entry *entry, *next;

	ipoib_task_stop(&iface->ahs->sweep);
	list_for_each_entry_safe(entry, next, &iface->ahs->retired, node)
		ipoib_ah_destroy(entry);
}
