// SPDX-License-Identifier: GPL-2.0
/*
 * Two requests about a group that the IB core cannot make, sent as MADs of our own.
 *
 * Reading a group without joining it tells why a join was refused. Renewing a
 * membership reaches the SA, where the core would answer from its own table.
 * Neither is retried: the callers ask again as a matter of course.
 */
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "iface.h"
#include "mcmember.h"

#define IPOIB_MCMEMBER_TIMEOUT_MS	1000
#define IPOIB_SA_NO_RECORDS	0x0300
#define IPOIB_SA_VALUE		GENMASK(5, 0)	/* below a selector */

/* An MCMemberRecord on the wire. */
struct ipoib_mcmember_wire {
	u8 mgid[16];
	u8 port_gid[16];
	__be32 qkey;
	__be16 mlid;
	u8 mtu;
	u8 traffic_class;
	__be16 pkey;
	u8 rate;
	u8 packet_life;
	__be32 sl_flow_hops;
	u8 scope_state;
} __packed;

/**
 * struct ipoib_mcmember_query - one request, from asking until the reaper has it
 * @buf: the MAD, with its address handle
 * @done: the core has let go of @buf
 * @lock: guards the three fields below it
 * @task: the asker's; NULL once that has let go
 * @status: -EINPROGRESS until the answer or the timeout
 * @rec: if @status is 0
 * @free_work: once the asker has let go
 */
struct ipoib_mcmember_query {
	struct ib_mad_send_buf *buf;
	struct completion done;
	spinlock_t lock;	/* see above */
	struct ipoib_task *task;
	int status;
	struct ib_sa_mcmember_rec rec;
	struct ipoib_free_work free_work;
};

static int ipoib_mcmember_parse(const struct ib_sa_mad *mad, struct ib_sa_mcmember_rec *rec)
{
	const struct ipoib_mcmember_wire *wire = (const void *)mad->data;
	u32 word = ntohl(wire->sl_flow_hops);

	switch (ntohs(mad->mad_hdr.status)) {
	case 0:
		break;
	case IPOIB_SA_NO_RECORDS:
		return -ENOENT;
	case IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB:
		/* From the kernel of a host whose SM has exited. */
		return -ECONNREFUSED;
	default:
		return -EINVAL;
	}
	*rec = (struct ib_sa_mcmember_rec) {
		.mlid		= wire->mlid,
		.mtu		= wire->mtu & IPOIB_SA_VALUE,
		.traffic_class	= wire->traffic_class,
		.rate		= wire->rate & IPOIB_SA_VALUE,
		.sl		= word >> 28,
		.flow_label	= htonl(word >> 8 & IB_GRH_FLOWLABEL_MASK),
		.hop_limit	= word & 0xff,
	};
	memcpy(&rec->mgid, wire->mgid, sizeof(rec->mgid));
	memcpy(&rec->port_gid, wire->port_gid, sizeof(rec->port_gid));
	return ib_mtu_enum_to_int(rec->mtu) < 0 ? -EPROTO : 0;
}

/* @answer is NULL if none came. */
static void ipoib_mcmember_finish(struct ipoib_mcmember_query *query, const void *answer)
{
	spin_lock(&query->lock);
	if (query->task && query->status == -EINPROGRESS) {
		query->status = answer ? ipoib_mcmember_parse(answer, &query->rec) : -ETIMEDOUT;
		ipoib_task_schedule(query->task);
	}
	spin_unlock(&query->lock);
}

static void ipoib_mcmember_answered(struct ib_mad_agent *agent, struct ib_mad_send_buf *buf,
				    struct ib_mad_recv_wc *wc)
{
	if (buf)
		ipoib_mcmember_finish(buf->context[0], wc->recv_buf.mad);
	ib_free_recv_mad(wc);
}

/* Follows the answer, if there is one. */
static void ipoib_mcmember_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	struct ipoib_mcmember_query *query = wc->send_buf->context[0];

	ipoib_mcmember_finish(query, NULL);
	complete(&query->done);
}

struct ib_mad_agent *ipoib_mcmember_create_agent(struct ipoib_port *port)
{
	return ib_register_mad_agent(port->ibdev, port->num, IB_QPT_GSI, NULL, 0,
				     ipoib_mcmember_sent, ipoib_mcmember_answered, NULL, 0);
}

static struct ib_ah *ipoib_mcmember_create_ah(struct ipoib_iface *iface)
{
	struct ipoib_port *port = iface->port;
	struct rdma_ah_attr attr = { .type = rdma_ah_find_type(port->ibdev, port->num) };
	union ib_gid sa;

	rdma_ah_set_port_num(&attr, port->num);
	rdma_ah_set_dlid(&attr, iface->link.sm_lid);
	rdma_ah_set_sl(&attr, iface->link.sm_sl);
	if (rdma_is_grh_required(port->ibdev, port->num)) {
		memcpy(&sa, iface->link.addr.gid, sizeof(sa));
		sa.global.interface_id = cpu_to_be64(IB_SA_WELL_KNOWN_GUID);
		rdma_ah_set_grh(&attr, &sa, 0, 0, 0, 0);
	}
	return rdma_create_ah(port->agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

/* An empty request for an MCMemberRecord, addressed to the SA. */
static struct ib_mad_send_buf *ipoib_mcmember_create_buf(struct ipoib_iface *iface, u8 method)
{
	struct ipoib_port *port = iface->port;
	struct ib_mad_send_buf *buf;
	struct ib_ah *ah;
	u16 index;
	int err;

	err = ib_find_cached_pkey(port->ibdev, port->num, IB_DEFAULT_PKEY_FULL, &index);
	if (err)
		return ERR_PTR(-ENXIO);
	buf = ib_create_send_mad(port->agent, 1, index, 0, IB_MGMT_SA_HDR, IB_MGMT_SA_DATA,
				 GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		return buf;
	ah = ipoib_mcmember_create_ah(iface);
	if (IS_ERR(ah)) {
		ib_free_send_mad(buf);
		return ERR_CAST(ah);
	}
	buf->ah = ah;
	buf->timeout_ms = IPOIB_MCMEMBER_TIMEOUT_MS;
	*(struct ib_mad_hdr *)buf->mad = (struct ib_mad_hdr) {
		.base_version	= IB_MGMT_BASE_VERSION,
		.mgmt_class	= IB_MGMT_CLASS_SUBN_ADM,
		.class_version	= IB_SA_CLASS_VERSION,
		.method		= method,
		.tid		= cpu_to_be64((u64)port->agent->hi_tid << 32 | get_random_u32()),
		.attr_id	= htons(IB_SA_ATTR_MC_MEMBER_REC),
	};
	return buf;
}

static void ipoib_mcmember_destroy_buf(struct ib_mad_send_buf *buf)
{
	rdma_destroy_ah(buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(buf);
}

static struct ipoib_mcmember_query *ipoib_mcmember_ask(struct ipoib_task *task, u8 method,
						       const struct ipoib_mcmember_wire *wire,
						       ib_sa_comp_mask mask)
{
	struct ipoib_mcmember_query *query;
	struct ib_sa_mad *mad;
	int err;

	query = kzalloc(sizeof(*query), GFP_KERNEL);
	if (!query)
		return ERR_PTR(-ENOMEM);
	init_completion(&query->done);
	spin_lock_init(&query->lock);
	query->task = task;
	query->status = -EINPROGRESS;

	query->buf = ipoib_mcmember_create_buf(ipoib_task_iface(task), method);
	err = PTR_ERR_OR_ZERO(query->buf);
	if (err)
		goto free;
	query->buf->context[0] = query;
	mad = query->buf->mad;
	mad->sa_hdr.comp_mask = mask;
	memcpy(mad->data, wire, sizeof(*wire));
	err = ib_post_send_mad(query->buf, NULL);
	if (err)
		goto destroy_buf;
	return query;

destroy_buf:
	ipoib_mcmember_destroy_buf(query->buf);
free:
	kfree(query);
	return ERR_PTR(err);
}

/* @task is kicked once there is a result. */
struct ipoib_mcmember_query *ipoib_mcmember_read_group(struct ipoib_task *task, const u8 *mgid)
{
	struct ipoib_mcmember_wire wire = {};

	memcpy(wire.mgid, mgid, sizeof(wire.mgid));
	return ipoib_mcmember_ask(task, IB_MGMT_METHOD_GET, &wire, IB_SA_MCMEMBER_REC_MGID);
}

/* Likewise. A join through the core must be held meanwhile, since that does the leaving. */
struct ipoib_mcmember_query *ipoib_mcmember_renew(struct ipoib_task *task, const u8 *mgid,
						  u8 join_state)
{
	struct ipoib_mcmember_wire wire = { .scope_state = join_state };

	memcpy(wire.mgid, mgid, sizeof(wire.mgid));
	memcpy(wire.port_gid, ipoib_task_iface(task)->link.addr.gid, sizeof(wire.port_gid));
	return ipoib_mcmember_ask(task, IB_MGMT_METHOD_SET, &wire,
				  IB_SA_MCMEMBER_REC_MGID | IB_SA_MCMEMBER_REC_PORT_GID |
				  IB_SA_MCMEMBER_REC_JOIN_STATE);
}

static void ipoib_mcmember_free(struct ipoib_free_work *free_work)
{
	struct ipoib_mcmember_query *query = container_of(free_work, struct ipoib_mcmember_query, free_work);

	ib_cancel_mad(query->buf);
	wait_for_completion(&query->done);
	ipoib_mcmember_destroy_buf(query->buf);
	kfree(query);
}

void ipoib_mcmember_destroy(struct ipoib_mcmember_query *query)
{
	struct ipoib_worker *worker;

	if (!query)
		return;
	worker = query->task->worker;
	spin_lock(&query->lock);
	query->task = NULL;
	spin_unlock(&query->lock);
	ipoib_defer_free(worker, &query->free_work, ipoib_mcmember_free);
}

/*
 * Returns 0 with the parts of @rec that an address handle needs, and the MTU; or
 * -EINPROGRESS; -ENOENT for no such record; -EINVAL for any other refusal;
 * -ECONNREFUSED if there is no SA; or another error.
 */
int ipoib_mcmember_result(struct ipoib_mcmember_query *query, struct ib_sa_mcmember_rec *rec)
{
	int status;

	spin_lock(&query->lock);
	status = query->status;
	*rec = query->rec;
	spin_unlock(&query->lock);
	return status;
}
