// SPDX-License-Identifier: GPL-2.0
/*
 * One request to the SA for membership of a group (RFC 4391 section 10).
 *
 * The IB core calls back with the result, and again if the membership is lost.
 * Leaving waits for that callback, so a join outlives its group in the reaper.
 */
#include "iface.h"

/**
 * struct ipoib_join - a membership, or the wish for one
 * @sa: the IB core's handle
 * @lock: guards the three fields below it
 * @task: the group's; NULL once the group has let go
 * @status: latest result not yet read, or -EINPROGRESS
 * @rec: the group's record, if @status is 0
 * @free_work: once the group has let go
 */
struct ipoib_join {
	struct ib_sa_multicast *sa;
	spinlock_t lock;	/* see above */
	struct ipoib_task *task;
	int status;
	struct ib_sa_mcmember_rec rec;
	struct ipoib_free_work free_work;
};

static int ipoib_join_callback(int status, struct ib_sa_multicast *sa)
{
	struct ipoib_join *join = sa->context;

	spin_lock(&join->lock);
	join->status = status;
	if (!status)
		join->rec = sa->rec;
	if (join->task)
		ipoib_task_schedule(join->task);
	spin_unlock(&join->lock);
	/* Anything else would make the core free the handle, which is the reaper's job. */
	return 0;
}

/* A group that we may be the first to join is created like the broadcast group. */
static ib_sa_comp_mask ipoib_join_inherit(struct ib_sa_mcmember_rec *rec,
					  const struct ib_sa_mcmember_rec *broadcast)
{
	rec->qkey = broadcast->qkey;
	rec->mtu_selector = IB_SA_EQ;
	rec->mtu = broadcast->mtu;
	rec->rate_selector = IB_SA_EQ;
	rec->rate = broadcast->rate;
	rec->traffic_class = broadcast->traffic_class;
	rec->sl = broadcast->sl;
	rec->flow_label = broadcast->flow_label;
	rec->hop_limit = broadcast->hop_limit;

	return IB_SA_MCMEMBER_REC_QKEY | IB_SA_MCMEMBER_REC_MTU_SELECTOR |
	       IB_SA_MCMEMBER_REC_MTU | IB_SA_MCMEMBER_REC_RATE_SELECTOR |
	       IB_SA_MCMEMBER_REC_RATE | IB_SA_MCMEMBER_REC_TRAFFIC_CLASS |
	       IB_SA_MCMEMBER_REC_SL | IB_SA_MCMEMBER_REC_FLOW_LABEL |
	       IB_SA_MCMEMBER_REC_HOP_LIMIT;
}

/*
 * @broadcast is NULL for the broadcast group itself. That join names too little
 * to create a group, which is the administrator's task.
 */
struct ipoib_join *ipoib_join_create(struct ipoib_dest *group, enum ipoib_join_state state,
				     const struct ib_sa_mcmember_rec *broadcast)
{
	ib_sa_comp_mask mask = IB_SA_MCMEMBER_REC_MGID | IB_SA_MCMEMBER_REC_PORT_GID |
			       IB_SA_MCMEMBER_REC_PKEY | IB_SA_MCMEMBER_REC_JOIN_STATE;
	struct ipoib_iface *iface = group->iface;
	struct ipoib_port *port = iface->port;
	struct ib_sa_mcmember_rec rec = {
		.pkey		= cpu_to_be16(iface->link.pkey),
		.join_state	= state,
	};
	struct ib_sa_multicast *sa;
	struct ipoib_join *join;

	memcpy(&rec.mgid, group->addr.gid, sizeof(rec.mgid));
	memcpy(&rec.port_gid, iface->link.addr.gid, sizeof(rec.port_gid));
	if (broadcast)
		mask |= ipoib_join_inherit(&rec, broadcast);

	join = kzalloc(sizeof(*join), GFP_KERNEL);
	if (!join)
		return ERR_PTR(-ENOMEM);
	spin_lock_init(&join->lock);
	join->task = &group->task;
	join->status = -EINPROGRESS;

	sa = ib_sa_join_multicast(&port->module->sa, port->ibdev, port->num, &rec, mask,
				  GFP_KERNEL, ipoib_join_callback, join);
	if (IS_ERR(sa)) {
		kfree(join);
		return ERR_CAST(sa);
	}
	join->sa = sa;
	return join;
}

static void ipoib_join_free(struct ipoib_free_work *free_work)
{
	struct ipoib_join *join = container_of(free_work, struct ipoib_join, free_work);

	ib_sa_free_multicast(join->sa);
	kfree(join);
}

/* Leaves the group, or withdraws the request. */
void ipoib_join_destroy(struct ipoib_join *join)
{
	struct ipoib_worker *worker = join->task->worker;

	spin_lock(&join->lock);
	join->task = NULL;
	spin_unlock(&join->lock);
	ipoib_defer_free(worker, &join->free_work, ipoib_join_free);
}

/* Returns each result once: 0 with @rec, an error, or -EINPROGRESS for no news. */
int ipoib_join_result(struct ipoib_join *join, struct ib_sa_mcmember_rec *rec)
{
	int status;

	spin_lock(&join->lock);
	status = join->status;
	*rec = join->rec;
	join->status = -EINPROGRESS;
	spin_unlock(&join->lock);
	return status;
}
