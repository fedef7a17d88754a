// SPDX-License-Identifier: GPL-2.0
/*
 * Our membership of one multicast group (RFC 4391 section 10).
 *
 * We are a full member of a group that we listen to, and a send-only non-member
 * of any other for a minute after its last packet. Such a group comes and goes
 * with its listeners, and the kernel cannot subscribe to the SA's traps for that.
 * So while packets flow we renew the membership, or try again, on a timer.
 *
 * The group's task alone joins, attaches and leaves. While it joins again, say
 * after a restart of the SM, the old address handle and attachment stay in use.
 */
#include "group.h"
#include "iface.h"

#define IPOIB_GROUP_IDLE	(60 * HZ)
#define IPOIB_JOIN_BACKOFF	(16 * HZ)
/* How long the IB core repeats a join, even one that has been withdrawn. */
#define IPOIB_JOIN_LIFETIME	(7 * HZ / 2)
#define IPOIB_GROUP_RENEWAL	(3 * HZ / 2)
/* Less than the second after which neighbour discovery asks again. */
#define IPOIB_REJOIN_MIN	(HZ / 2)
#define IPOIB_REJOIN_MAX	(3 * HZ / 4)
/* A new SM refuses senders until a listener has joined again. */
#define IPOIB_MAX_REFUSALS	10

#define ipoib_group_log(group, ...) \
	ipoib_log((group)->dest.iface, IPOIB_ON_GROUP, &(group)->dest.addr, __VA_ARGS__)

bool ipoib_group_is_broadcast(const struct ipoib_group *group)
{
	return group == group->dest.iface->mcast.broadcast;
}

static void ipoib_group_detach(struct ipoib_group *group)
{
	if (group->attachment)
		ipoib_detach(&group->dest.iface->mcast.attachments, group->attachment);
	group->attachment = NULL;
}

static int ipoib_group_attach(struct ipoib_group *group, u16 mlid)
{
	struct ipoib_attachment *attachment;

	if (group->attachment && group->attachment->mlid == mlid)
		return 0;
	ipoib_group_detach(group);
	attachment = ipoib_attach(&group->dest.iface->mcast.attachments, group->dest.addr.gid, mlid);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);
	group->attachment = attachment;
	return 0;
}

static void ipoib_group_drop_join(struct ipoib_group *group)
{
	if (group->limiter)
		ipoib_limiter_abandon(group->limiter, IPOIB_JOIN_LIFETIME);
	group->limiter = NULL;
	if (group->join)
		ipoib_join_destroy(group->join);
	group->join = NULL;
	ipoib_mcmember_destroy(group->renewal);
	group->renewal = NULL;
}

static void ipoib_group_free(struct ipoib_free_work *free_work)
{
	struct ipoib_group *group = container_of(free_work, struct ipoib_group, dest.free_work);

	ipoib_dest_purge(&group->dest);
	kfree(group);
}

void ipoib_group_remove(struct ipoib_group *group)
{
	ipoib_group_log(group, "left");
	ipoib_waiter_cancel(&group->waiter);
	ipoib_group_detach(group);
	ipoib_group_drop_join(group);
	ipoib_dest_remove(&group->dest, ipoib_group_free);
}

static int ipoib_group_joined(struct ipoib_group *group, struct ib_sa_mcmember_rec *rec)
{
	struct ipoib_iface *iface = group->dest.iface;
	struct rdma_ah_attr attr;
	struct ipoib_ah *ah;
	int err;

	if (ib_mtu_enum_to_int(rec->mtu) < 0)
		return -EPROTO;
	if (group->join_state == IPOIB_JOIN_FULL) {
		err = ipoib_group_attach(group, be16_to_cpu(rec->mlid));
		if (err)
			return err;
	}
	/* This always sets a GRH, which multicast must have. */
	err = ib_init_ah_from_mcmember(iface->port->ibdev, iface->port->num, rec, NULL,
				       IB_GID_TYPE_IB, &attr);
	if (err)
		return err;
	ah = ipoib_ah_create(iface, &attr);
	if (IS_ERR(ah))
		return PTR_ERR(ah);

	group->mlid = be16_to_cpu(rec->mlid);
	ipoib_group_log(group, "joined with state %d, MLID 0x%04x", group->join_state, group->mlid);
	ipoib_dest_set_ah(&group->dest, ah);
	group->backoff.failures = 0;
	group->refusals = 0;
	group->renewed = jiffies;
	if (ipoib_group_is_broadcast(group)) {
		iface->mcast.bcast_rec = *rec;
		iface->mcast.bcast_joined = true;
		iface->mcast.error = 0;
		ipoib_task_schedule(&iface->link.task);
	}
	return 0;
}

/* The link's reason for having no carrier speaks for the broadcast group. */
static void ipoib_group_report_failure(struct ipoib_group *group, int err)
{
	struct ipoib_iface *iface = group->dest.iface;

	ipoib_count(iface, join_failures);
	ipoib_dest_set_sa_error(&group->dest, "join", err);
	if (ipoib_group_is_broadcast(group)) {
		iface->mcast.error = err;
		iface->mcast.failures++;
		ipoib_task_schedule(&iface->link.task);
		if (!iface->link.ready)
			return;
	}
	if (net_ratelimit())
		netdev_warn(iface->netdev, "cannot join %pI6c: %pe\n", group->dest.addr.gid,
			    ERR_PTR(err));
}

/* The SA refuses a sender when nobody listens, which is no failure. */
static void ipoib_group_refused(struct ipoib_group *group)
{
	struct ipoib_dest *dest = &group->dest;
	bool tolerated = rcu_access_pointer(dest->ah) && group->refusals < IPOIB_MAX_REFUSALS;

	ipoib_group_drop_join(group);
	ipoib_backoff_fail(&group->backoff, tolerated ? 0 : IPOIB_REJOIN_MIN, IPOIB_REJOIN_MAX);
	if (!group->refusals++)
		ipoib_group_log(group, "nobody listens");
	if (tolerated)
		return;
	ipoib_dest_set_ah(dest, NULL);
	WRITE_ONCE(dest->no_listeners, true);
}

static void ipoib_group_failed(struct ipoib_group *group, int err)
{
	struct ipoib_iface *iface = group->dest.iface;

	ipoib_group_log(group, "not joined: %pe", ERR_PTR(err));
	ipoib_group_drop_join(group);
	/* The core has forgotten the membership; just ask again. */
	if (err == -ENETRESET)
		return;
	ipoib_backoff_fail(&group->backoff, 0, IPOIB_JOIN_BACKOFF);
	/* Normal for a moment after a port event, until the SM's address is known. */
	if (err == -EAGAIN && group->backoff.failures < 4)
		return;

	ipoib_group_report_failure(group, err);
	if (!rcu_access_pointer(group->dest.ah))
		ipoib_dest_purge(&group->dest);
	else if (err == -EINVAL && ipoib_group_is_broadcast(group))
		ipoib_link_notify(&iface->link, IPOIB_LINK_RESTART);
}

static void ipoib_group_take_result(struct ipoib_group *group)
{
	struct ib_sa_mcmember_rec rec;
	int err;

	err = ipoib_join_result(group->join, &rec);
	if (err == -EINPROGRESS)
		return;
	if (group->limiter)
		ipoib_limiter_count(group->limiter, -1);
	group->limiter = NULL;
	err = err ?: ipoib_group_joined(group, &rec);
	if (err == -EINVAL && !group->listening)
		ipoib_group_refused(group);
	else if (err)
		ipoib_group_failed(group, err);
}

static bool ipoib_group_in_use(const struct ipoib_group *group)
{
	return READ_ONCE(group->dest.used) != group->served || ipoib_dest_has_pending(&group->dest);
}

static void ipoib_group_take_renewal(struct ipoib_group *group)
{
	struct ib_sa_mcmember_rec rec;
	int err;

	err = ipoib_mcmember_result(group->renewal, &rec);
	if (err == -EINPROGRESS)
		return;
	ipoib_mcmember_destroy(group->renewal);
	group->renewal = NULL;

	if (!err && be16_to_cpu(rec.mlid) != group->mlid)
		err = ipoib_group_joined(group, &rec);
	if (!err)
		group->backoff.failures = 0;
	else if (err == -EINVAL || err == -ENOENT)
		ipoib_group_refused(group);
	else
		ipoib_backoff_fail(&group->backoff, 0, IPOIB_JOIN_BACKOFF);
}

/* The group may have been deleted, and made again under another LID. */
static void ipoib_group_renew(struct ipoib_group *group)
{
	struct ipoib_dest *dest = &group->dest;
	struct ipoib_mcmember_query *renewal;

	if (ipoib_task_wait_until(&dest->task, group->renewed + IPOIB_GROUP_RENEWAL))
		return;
	group->renewed = jiffies;
	ipoib_task_wait_until(&dest->task, jiffies + IPOIB_GROUP_RENEWAL);
	if (!group->join || group->renewal || !ipoib_group_in_use(group) ||
	    ipoib_backoff_wait(&group->backoff, &dest->task))
		return;

	group->served = READ_ONCE(dest->used);
	renewal = ipoib_mcmember_renew(&dest->task, dest->addr.gid, IPOIB_JOIN_SEND_ONLY);
	if (!IS_ERR(renewal))
		group->renewal = renewal;
}

/* Meanwhile the data path sends its packets elsewhere, and may have to wait for that group. */
static void ipoib_group_await_listeners(struct ipoib_group *group)
{
	struct ipoib_dest *dest = &group->dest;

	if (ipoib_dest_has_pending(dest)) {
		ipoib_dest_wake(dest);
		ipoib_task_schedule_soon(&dest->task);
	}
	if (!ipoib_backoff_wait(&group->backoff, &dest->task))
		WRITE_ONCE(dest->no_listeners, false);
}

static void ipoib_group_join(struct ipoib_group *group, enum ipoib_join_state state)
{
	struct ipoib_mcast *mcast = &group->dest.iface->mcast;
	struct ipoib_limiter *limiter = group->listening ? &mcast->listeners : &mcast->senders;
	bool broadcast = ipoib_group_is_broadcast(group);
	struct ipoib_join *join;

	if (!broadcast && !ipoib_limiter_admits(limiter, &group->waiter))
		return;
	group->served = READ_ONCE(group->dest.used);
	join = ipoib_join_create(&group->dest, state, broadcast ? NULL : &mcast->bcast_rec);
	if (IS_ERR(join)) {
		ipoib_group_failed(group, PTR_ERR(join));
		ipoib_task_schedule(&group->dest.task);
		return;
	}
	group->join = join;
	group->join_state = state;
	if (!broadcast) {
		group->limiter = limiter;
		ipoib_limiter_count(limiter, 1);
	}
}

static void ipoib_group_run(struct ipoib_task *task)
{
	struct ipoib_group *group = container_of(task, struct ipoib_group, dest.task);
	enum ipoib_join_state state = group->listening ? IPOIB_JOIN_FULL : IPOIB_JOIN_SEND_ONLY;
	struct ipoib_dest *dest = &group->dest;

	if (!group->listening &&
	    !ipoib_task_wait_until(task, READ_ONCE(dest->used) + IPOIB_GROUP_IDLE)) {
		ipoib_group_remove(group);
		return;
	}
	if (dest->epoch != dest->iface->dests.epoch) {
		WRITE_ONCE(dest->epoch, dest->iface->dests.epoch);
		group->backoff.failures = 0;
	}

	if (group->join && group->join_state != state)
		ipoib_group_drop_join(group);
	if (group->join)
		ipoib_group_take_result(group);
	if (group->renewal)
		ipoib_group_take_renewal(group);
	if (!group->listening && rcu_access_pointer(dest->ah))
		ipoib_group_renew(group);
	if (dest->no_listeners)
		ipoib_group_await_listeners(group);

	/* A handle that has outlived its membership may name another group's LID by now. */
	if (!group->join &&
	    (group->listening || ipoib_group_in_use(group) || rcu_access_pointer(dest->ah)) &&
	    !ipoib_backoff_wait(&group->backoff, task))
		ipoib_group_join(group, state);
}

void ipoib_group_listen(struct ipoib_group *group)
{
	if (group->listening)
		return;
	ipoib_waiter_cancel(&group->waiter);
	group->listening = true;
	group->refusals = 0;
	group->backoff.failures = 0;
	ipoib_task_schedule(&group->dest.task);
}

/* From any context but hard IRQ. Returns NULL if there is no room. */
struct ipoib_dest *ipoib_group_create(struct ipoib_iface *iface, const struct ipoib_addr *key)
{
	struct ipoib_group *group = kzalloc(sizeof(*group), GFP_ATOMIC | __GFP_NOWARN);
	struct ipoib_dest *dest;

	if (!group)
		return NULL;
	ipoib_waiter_init(&group->waiter, &group->dest.task);
	dest = ipoib_dest_insert(iface, &group->dest, key, ipoib_group_run);
	if (dest != &group->dest)
		kfree(group);
	return dest;
}
