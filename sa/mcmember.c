// SPDX-License-Identifier: GPL-2.0
/*
 * Requests to the SA for an MCMemberRecord (RFC 4391 section 10).
 *
 * A join goes through the IB core, which calls back with the result, and again if the
 * membership is lost. The other two requests are MADs of our own, since the core cannot
 * make them. Reading a group without joining it tells why a join was refused. Renewing a
 * membership reaches the SA, where the core would answer from its own table. Those two are
 * not retried, as their callers ask again anyway. A ping is sent the same way.
 *
 * Ending a request waits for its callback, so that is left to deferred free.
 */
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "mcmember.h"

#define IPOIB_MCMEMBER_TIMEOUT_MS	1000
#define IPOIB_PING_RETRIES	2
#define IPOIB_SA_NO_RECORDS	0x0300
#define IPOIB_SA_VALUE		GENMASK(5, 0)	/* the bits below a selector */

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
 * struct ipoib_mcmember - one request, and for a join the membership that it leads to
 * @join: the IB core's handle, for a join
 * @mad: the MAD and its address handle, for any other request
 * @mad_done: completed when the IB core has let go of @mad
 * @lock: guards what the IB core's callbacks share with the requester
 * @task: the requester's task, or NULL once the requester has destroyed the request
 * @status: the latest result that has not been read, or -EINPROGRESS
 * @rec: the SA's record, if @status is 0
 * @free_work: frees the request
 */
struct ipoib_mcmember {
	struct ib_sa_multicast *join;
	struct ib_mad_send_buf *mad;
	struct completion mad_done;
	spinlock_t lock;	/* guards @task, @status and @rec */
	struct ipoib_task *task;
	int status;
	struct ib_sa_mcmember_rec rec;
	struct ipoib_free_work free_work;
};

static struct ipoib_mcmember *ipoib_mcmember_alloc(struct ipoib_task *task)
{
	struct ipoib_mcmember *request = kzalloc(sizeof(*request), GFP_KERNEL);

	if (!request)
		return NULL;
	init_completion(&request->mad_done);
	spin_lock_init(&request->lock);
	request->task = task;
	request->status = -EINPROGRESS;
	return request;
}

static int ipoib_mcmember_joined(int status, struct ib_sa_multicast *join)
{
	struct ipoib_mcmember *request = join->context;

	spin_lock(&request->lock);
	request->status = status;
	if (!status)
		request->rec = join->rec;
	if (request->task)
		ipoib_task_schedule(request->task);
	spin_unlock(&request->lock);
	/* Any other value would make the core free the handle, which deferred free does. */
	return 0;
}

/* A group that we may be the first to join is created like the broadcast group. */
static ib_sa_comp_mask ipoib_mcmember_inherit(struct ib_sa_mcmember_rec *rec,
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
 * @broadcast is the record of the broadcast group, or NULL to join that group itself. Such a
 * join names too little to create the group, which is for the administrator to do.
 */
struct ipoib_mcmember *ipoib_mcmember_join(struct ipoib_task *task, const u8 *mgid,
					   enum ipoib_join_state state,
					   const struct ib_sa_mcmember_rec *broadcast)
{
	ib_sa_comp_mask mask = IB_SA_MCMEMBER_REC_MGID | IB_SA_MCMEMBER_REC_PORT_GID |
			       IB_SA_MCMEMBER_REC_PKEY | IB_SA_MCMEMBER_REC_JOIN_STATE;
	struct ipoib_iface *iface = ipoib_task_iface(task);
	const struct ipoib_port *port = iface->port;
	struct ib_sa_mcmember_rec rec = {
		.pkey		= cpu_to_be16(iface->link.pkey),
		.join_state	= state,
	};
	struct ipoib_mcmember *request;
	struct ib_sa_multicast *join;

	memcpy(&rec.mgid, mgid, sizeof(rec.mgid));
	memcpy(&rec.port_gid, iface->link.addr.gid, sizeof(rec.port_gid));
	if (broadcast)
		mask |= ipoib_mcmember_inherit(&rec, broadcast);

	request = ipoib_mcmember_alloc(task);
	if (!request)
		return ERR_PTR(-ENOMEM);
	join = ib_sa_join_multicast(port->sa_client, port->ibdev, port->num, &rec, mask, GFP_KERNEL,
				    ipoib_mcmember_joined, request);
	if (IS_ERR(join)) {
		kfree(request);
		return ERR_CAST(join);
	}
	request->join = join;
	return request;
}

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
		/* The kernel of a host whose SM has exited answers this way. */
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
static void ipoib_mcmember_finish(struct ipoib_mcmember *request, const void *answer)
{
	spin_lock(&request->lock);
	if (request->task && request->status == -EINPROGRESS) {
		request->status = answer ? ipoib_mcmember_parse(answer, &request->rec) : -ETIMEDOUT;
		ipoib_task_schedule(request->task);
	}
	spin_unlock(&request->lock);
}

static void ipoib_mcmember_answered(struct ib_mad_agent *agent, struct ib_mad_send_buf *buf,
				    struct ib_mad_recv_wc *wc)
{
	if (buf)
		ipoib_mcmember_finish(buf->context[0], wc->recv_buf.mad);
	ib_free_recv_mad(wc);
}

/* The core calls this after the answer, if there is one. */
static void ipoib_mcmember_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	struct ipoib_mcmember *request = wc->send_buf->context[0];

	ipoib_mcmember_finish(request, NULL);
	complete(&request->mad_done);
}

struct ib_mad_agent *ipoib_mcmember_create_agent(struct ib_device *ibdev, u32 port_num)
{
	return ib_register_mad_agent(ibdev, port_num, IB_QPT_GSI, NULL, 0,
				     ipoib_mcmember_sent, ipoib_mcmember_answered, NULL, 0);
}

static struct ib_ah *ipoib_mcmember_create_ah(struct ipoib_iface *iface)
{
	const struct ipoib_port *port = iface->port;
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
	return rdma_create_ah(port->mad_agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

/* Returns an empty request for an MCMemberRecord, addressed to the SA. */
static struct ib_mad_send_buf *ipoib_mcmember_create_buf(struct ipoib_iface *iface, u8 method)
{
	const struct ipoib_port *port = iface->port;
	struct ib_mad_send_buf *buf;
	struct ib_ah *ah;
	u16 index;
	int err;

	err = ib_find_cached_pkey(port->ibdev, port->num, IB_DEFAULT_PKEY_FULL, &index);
	if (err)
		return ERR_PTR(-ENXIO);
	buf = ib_create_send_mad(port->mad_agent, 1, index, 0, IB_MGMT_SA_HDR, IB_MGMT_SA_DATA,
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
		.tid		= cpu_to_be64((u64)port->mad_agent->hi_tid << 32 |
					      get_random_u32()),
		.attr_id	= htons(IB_SA_ATTR_MC_MEMBER_REC),
	};
	return buf;
}

static void ipoib_mcmember_destroy_buf(struct ib_mad_send_buf *buf)
{
	rdma_destroy_ah(buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(buf);
}

static struct ipoib_mcmember *ipoib_mcmember_send(struct ipoib_task *task, u8 method,
						  const struct ipoib_mcmember_wire *wire,
						  ib_sa_comp_mask mask)
{
	struct ipoib_mcmember *request;
	struct ib_sa_mad *mad;
	int err;

	request = ipoib_mcmember_alloc(task);
	if (!request)
		return ERR_PTR(-ENOMEM);
	request->mad = ipoib_mcmember_create_buf(ipoib_task_iface(task), method);
	err = PTR_ERR_OR_ZERO(request->mad);
	if (err)
		goto free;
	request->mad->context[0] = request;
	mad = request->mad->mad;
	mad->sa_hdr.comp_mask = mask;
	if (wire) {
		memcpy(mad->data, wire, sizeof(*wire));
	} else {
		mad->mad_hdr.attr_id = htons(IB_SA_ATTR_CLASS_PORTINFO);
		request->mad->retries = IPOIB_PING_RETRIES;
	}
	err = ib_post_send_mad(request->mad, NULL);
	if (err)
		goto destroy_buf;
	return request;

destroy_buf:
	ipoib_mcmember_destroy_buf(request->mad);
free:
	kfree(request);
	return ERR_PTR(err);
}

/*
 * Asks for the SA's ClassPortInfo, which costs it no search and which no cache answers. The
 * result is -ETIMEDOUT or -ECONNREFUSED if there is no SA, and else means nothing.
 */
struct ipoib_mcmember *ipoib_mcmember_ping(struct ipoib_task *task)
{
	return ipoib_mcmember_send(task, IB_MGMT_METHOD_GET, NULL, 0);
}

struct ipoib_mcmember *ipoib_mcmember_read_group(struct ipoib_task *task, const u8 *mgid)
{
	struct ipoib_mcmember_wire wire = {};

	memcpy(wire.mgid, mgid, sizeof(wire.mgid));
	return ipoib_mcmember_send(task, IB_MGMT_METHOD_GET, &wire, IB_SA_MCMEMBER_REC_MGID);
}

/* The caller must keep its join of the group meanwhile, since only that can leave it. */
struct ipoib_mcmember *ipoib_mcmember_renew(struct ipoib_task *task, const u8 *mgid,
					    enum ipoib_join_state state)
{
	struct ipoib_mcmember_wire wire = { .scope_state = state };

	memcpy(wire.mgid, mgid, sizeof(wire.mgid));
	memcpy(wire.port_gid, ipoib_task_iface(task)->link.addr.gid, sizeof(wire.port_gid));
	return ipoib_mcmember_send(task, IB_MGMT_METHOD_SET, &wire,
				   IB_SA_MCMEMBER_REC_MGID | IB_SA_MCMEMBER_REC_PORT_GID |
				   IB_SA_MCMEMBER_REC_JOIN_STATE);
}

static void ipoib_mcmember_free(struct ipoib_free_work *free_work)
{
	struct ipoib_mcmember *request = container_of(free_work, struct ipoib_mcmember, free_work);

	if (request->join) {
		ib_sa_free_multicast(request->join);
	} else {
		ib_cancel_mad(request->mad);
		wait_for_completion(&request->mad_done);
		ipoib_mcmember_destroy_buf(request->mad);
	}
	kfree(request);
}

/* Withdraws a request, or leaves the group that it joined. @request may be NULL. */
void ipoib_mcmember_destroy(struct ipoib_mcmember *request)
{
	struct ipoib_worker *worker;

	if (!request)
		return;
	worker = request->task->worker;
	spin_lock(&request->lock);
	request->task = NULL;
	spin_unlock(&request->lock);
	ipoib_defer_free(worker, &request->free_work, ipoib_mcmember_free);
}

/**
 * ipoib_mcmember_result - read the latest result of a request
 * @request: the request. A join may have further results, and any other request has one.
 * @rec: set to the record. Only a join fills in more than the MTU and what an address
 *	handle needs.
 *
 * Return: 0, or -EINPROGRESS if there is no new result, or -EINVAL if the SA refused, or
 * another error. A request other than a join may also give -ENOENT if there is no such
 * record, and -ECONNREFUSED if no SA runs at the SM's LID.
 */
int ipoib_mcmember_result(struct ipoib_mcmember *request, struct ib_sa_mcmember_rec *rec)
{
	int status;

	spin_lock(&request->lock);
	status = request->status;
	*rec = request->rec;
	if (request->join)
		request->status = -EINPROGRESS;
	spin_unlock(&request->lock);
	return status;
}
