// SPDX-License-Identifier: GPL-2.0
/*
 * Path queries (RFC 4391 section 9.1.2).
 *
 * A path is asked for when a packet waits for it, and is then kept, since the SM may be away
 * when it is next needed. One that may have moved is asked for again, but only while there
 * are packets for it, and the old one serves until the answer. We ask for a reversible path,
 * which a connection needs, and settle for a one-way path, which serves UD.
 */
#include "path.h"
#include "log.h"
#include "stats.h"

#define IPOIB_MAX_PATH_QUERIES	64
#define IPOIB_PATH_TIMEOUT_MS	4000
#define IPOIB_PATH_BACKOFF	(2 * HZ)
#define IPOIB_REFRESH_BACKOFF	(16 * HZ)
/* Every client of a server that has gone would otherwise keep asking for its path. */
#define IPOIB_REFUSED_MIN	(50 * HZ)
#define IPOIB_REFUSED_MAX	(60 * HZ)
#define IPOIB_RECENT_USE	(300 * HZ)
/* Queries are this far apart, however often a refresh is requested. */
#define IPOIB_REFRESH_GAP	(HZ / 2)
/* Pending packets outlast this many local failures, such as not knowing the SM yet. */
#define IPOIB_PATH_LOCAL_RETRIES	6

static void ipoib_path_answered(int status, struct sa_path_rec *rec, unsigned int count,
				void *context)
{
	struct ipoib_path *path = context;

	spin_lock(&path->lock);
	path->state = IPOIB_PATH_ANSWERED;
	path->status = status;
	if (!status)
		path->answer = *rec;
	ipoib_task_schedule(&path->dest->task);
	complete(&path->answered);
	spin_unlock(&path->lock);
}

static void ipoib_path_set_state(struct ipoib_path *path, enum ipoib_path_state state)
{
	spin_lock(&path->lock);
	path->state = state;
	spin_unlock(&path->lock);
}

static enum ipoib_path_state ipoib_path_state(struct ipoib_path *path)
{
	enum ipoib_path_state state;

	spin_lock(&path->lock);
	state = path->state;
	spin_unlock(&path->lock);
	return state;
}

/* HopLimit is left out, so that the SA may answer with a routed path. */
static int ipoib_path_query(struct ipoib_path *path)
{
	ib_sa_comp_mask mask = IB_SA_PATH_REC_DGID | IB_SA_PATH_REC_SGID | IB_SA_PATH_REC_PKEY |
			       IB_SA_PATH_REC_NUMB_PATH | IB_SA_PATH_REC_TRAFFIC_CLASS;
	struct ipoib_iface *iface = path->dest->iface;
	const struct ipoib_port *port = iface->port;
	struct sa_path_rec rec = {
		.rec_type	= rdma_cap_opa_ah(port->ibdev, port->num) ?
				  SA_PATH_REC_TYPE_OPA : SA_PATH_REC_TYPE_IB,
		.pkey		= cpu_to_be16(iface->link.pkey),
		.numb_path	= 1,
		.traffic_class	= iface->link.traffic_class,
		.reversible	= !path->one_way,
	};

	memcpy(&rec.dgid, path->dest->addr.gid, sizeof(rec.dgid));
	memcpy(&rec.sgid, iface->link.addr.gid, sizeof(rec.sgid));
	if (rec.reversible)
		mask |= IB_SA_PATH_REC_REVERSIBLE;

	ipoib_count(iface, path_queries);
	path->queried = jiffies;
	path->urgent = false;
	path->served = READ_ONCE(path->dest->used);
	reinit_completion(&path->answered);
	ipoib_path_set_state(path, IPOIB_PATH_QUERYING);
	path->query_id = ib_sa_path_rec_get(port->sa_client, port->ibdev, port->num, &rec, mask,
					    IPOIB_PATH_TIMEOUT_MS, GFP_KERNEL,
					    ipoib_path_answered, path, &path->query);
	if (path->query_id < 0) {
		ipoib_path_set_state(path, IPOIB_PATH_IDLE);
		return path->query_id;
	}
	ipoib_limiter_count(iface->path_queries, 1);
	return 0;
}

static int ipoib_path_install(struct ipoib_path *path)
{
	struct ipoib_iface *iface = path->dest->iface;
	const struct ipoib_port *port = iface->port;
	struct sa_path_rec *rec = &path->answer;
	struct rdma_ah_attr attr;
	int err;

	rec->hop_limit = ipoib_path_hop_limit(rec->hop_limit,
					      rdma_is_grh_required(port->ibdev, port->num));
	err = ib_init_ah_attr_from_path(port->ibdev, port->num, rec, &attr, NULL);
	if (err)
		return err;
	err = ipoib_dest_set_ah(path->dest, &attr);
	if (err)
		return err;

	ipoib_log_dest(iface, &path->dest->addr, "%s path to LID %u, SL %u",
		       path->one_way ? "one-way" : "reversible", be32_to_cpu(sa_path_get_dlid(rec)),
		       rec->sl);
	path->rec = *rec;
	WRITE_ONCE(path->lid, be32_to_cpu(sa_path_get_dlid(rec)));
	path->reversible = !path->one_way;
	WRITE_ONCE(path->refused, false);
	/* An SA that refused a reversible path and then named one may just have been busy. */
	path->stale = path->one_way && rec->reversible;
	if (path->stale)
		ipoib_backoff_fail(&path->backoff, HZ, IPOIB_REFRESH_BACKOFF);
	else
		ipoib_backoff_reset(&path->backoff);
	path->one_way = false;
	return 0;
}

static void ipoib_path_failed(struct ipoib_path *path, int err)
{
	bool reached_sa = err == -EINVAL || err == -ETIMEDOUT;
	struct ipoib_dest *dest = path->dest;

	ipoib_count(dest->iface, path_failures);
	ipoib_dest_set_sa_error(dest, "path", err);
	ipoib_log_dest(dest->iface, &dest->addr, "no path: %s (%pe)", dest->error,
		       ERR_PTR(err));

	path->one_way = false;
	WRITE_ONCE(path->refused, err == -EINVAL);
	if (rcu_access_pointer(dest->ah)) {
		if (path->refused)
			ipoib_backoff_fail(&path->backoff, IPOIB_REFUSED_MIN, IPOIB_REFUSED_MAX);
		else
			ipoib_backoff_fail(&path->backoff, reached_sa ? HZ : 0,
					   IPOIB_REFRESH_BACKOFF);
		return;
	}
	ipoib_backoff_fail(&path->backoff, 0, IPOIB_PATH_BACKOFF);
	if (reached_sa || path->backoff.failures > IPOIB_PATH_LOCAL_RETRIES)
		ipoib_dest_purge(dest);
}

/* A peer that we talk to has shown another LID. The next packet would be lost on the old path. */
static bool ipoib_path_has_moved(const struct ipoib_path *path)
{
	u32 heard_lid = READ_ONCE(path->heard_lid);

	return heard_lid && heard_lid != path->lid &&
	       time_before(jiffies, READ_ONCE(path->dest->used) + IPOIB_RECENT_USE);
}

static void ipoib_path_take_answer(struct ipoib_path *path)
{
	int err = path->status;

	ipoib_path_set_state(path, IPOIB_PATH_IDLE);
	ipoib_limiter_count(path->dest->iface->path_queries, -1);
	/* We cancelled the query, to ask a new SM. */
	if (err == -EINTR) {
		path->urgent = true;
		return;
	}
	/* The IB core reports every refusal by the SA as -EINVAL. */
	if (err == -EINVAL && !path->one_way && (!path->reversible || ipoib_path_has_moved(path))) {
		path->one_way = true;
		path->urgent = true;
		return;
	}
	err = err ?: ipoib_path_install(path);
	if (err)
		ipoib_path_failed(path, err);
}

/* A cancelled query still calls back. */
static void ipoib_path_cancel(struct ipoib_path *path)
{
	spin_lock(&path->lock);
	if (path->state == IPOIB_PATH_QUERYING)
		ib_sa_cancel_query(path->query_id, path->query);
	spin_unlock(&path->lock);
}

/* A query that is under way would go on asking the old SM. */
static void ipoib_path_new_sm(struct ipoib_path *path)
{
	path->stale = true;
	ipoib_backoff_reset(&path->backoff);
	ipoib_path_cancel(path);
}

/* Runs in the peer's task. A path that is not yet known is asked for if it is @wanted. */
void ipoib_path_run(struct ipoib_path *path, bool wanted)
{
	struct ipoib_dest *dest = path->dest;
	enum ipoib_path_state state;
	int err;

	ipoib_assert_worker(dest->iface);

	if (ipoib_dest_new_sa_epoch(dest))
		ipoib_path_new_sm(path);
	state = ipoib_path_state(path);
	if (state == IPOIB_PATH_QUERYING)
		return;
	if (state == IPOIB_PATH_ANSWERED)
		ipoib_path_take_answer(path);
	if (READ_ONCE(path->refresh_requested) &&
	    !ipoib_task_wait_until(&dest->task, path->queried + IPOIB_REFRESH_GAP)) {
		WRITE_ONCE(path->refresh_requested, false);
		path->stale = true;
		if (READ_ONCE(path->returned) || ipoib_path_has_moved(path)) {
			WRITE_ONCE(path->returned, false);
			path->urgent = true;
			if (path->refused)
				ipoib_backoff_reset(&path->backoff);
		}
	}

	if (rcu_access_pointer(dest->ah))
		wanted = path->stale &&
			 (path->urgent || ipoib_dest_used_since(dest, path->served));
	if (!wanted || ipoib_backoff_wait(&path->backoff, &dest->task))
		return;
	if (!ipoib_limiter_admits(dest->iface->path_queries, &path->waiter))
		return;
	err = ipoib_path_query(path);
	if (err) {
		ipoib_path_failed(path, err);
		ipoib_task_schedule(&dest->task);
	}
}

/* May be called from any context. The old path serves until the SA has answered. */
void ipoib_path_request_refresh(struct ipoib_path *path)
{
	WRITE_ONCE(path->refresh_requested, true);
	ipoib_task_schedule(&path->dest->task);
}

/* A peer that has come back need not sit out the long delay after a refusal. */
void ipoib_path_reachable(struct ipoib_path *path)
{
	if (!READ_ONCE(path->refused))
		return;
	WRITE_ONCE(path->returned, true);
	ipoib_path_request_refresh(path);
}

/* Runs in NAPI for a multicast from the peer. A port may have many LIDs, so each counts once. */
void ipoib_path_heard(struct ipoib_path *path, u32 lid)
{
	if (path->heard_lid == lid)
		return;
	WRITE_ONCE(path->heard_lid, lid);
	if (READ_ONCE(path->lid) && READ_ONCE(path->lid) != lid)
		ipoib_path_request_refresh(path);
}

void ipoib_path_init(struct ipoib_path *path, struct ipoib_dest *dest)
{
	path->dest = dest;
	path->queried = jiffies;
	ipoib_waiter_init(&path->waiter, &dest->task);
	spin_lock_init(&path->lock);
	init_completion(&path->answered);
}

/* The peer's task will not run again. */
void ipoib_path_stop(struct ipoib_path *path)
{
	ipoib_waiter_cancel(&path->waiter);
	if (ipoib_path_state(path) != IPOIB_PATH_IDLE)
		ipoib_limiter_count(path->dest->iface->path_queries, -1);
	ipoib_path_cancel(path);
}

/* Runs in deferred free, after ipoib_path_stop(). */
void ipoib_path_destroy(struct ipoib_path *path)
{
	/* Reading the state under its lock also waits for the callback to let go. */
	while (ipoib_path_state(path) == IPOIB_PATH_QUERYING)
		wait_for_completion(&path->answered);
}

int ipoib_path_queries_create(struct ipoib_iface *iface)
{
	iface->path_queries = kzalloc(sizeof(*iface->path_queries), GFP_KERNEL);
	if (!iface->path_queries)
		return -ENOMEM;
	ipoib_limiter_init(iface->path_queries, &iface->worker, IPOIB_MAX_PATH_QUERIES);
	return 0;
}

void ipoib_path_queries_destroy(struct ipoib_iface *iface)
{
	ipoib_limiter_destroy(iface->path_queries);
}
