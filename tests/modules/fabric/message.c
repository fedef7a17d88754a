// SPDX-License-Identifier: GPL-2.0
/*
 * Reading CM and SA messages off the wire (IBA volume 1, chapters 12 and 15),
 * for the logs and to learn which connections are one-way.
 */
#include <rdma/ib_cm.h>
#include <rdma/ib_sa.h>
#include <rdma/ibta_vol1_c12.h>

#include "message.h"
#include "qp.h"

#define PRIVATE_BYTES_SHOWN	16
#define REQS_REMEMBERED		4096
#define LEGACY_SERVICE_PREFIX	0x10
#define SA_STATUS_NO_RECORDS	0x0300
#define PATH_REVERSIBLE		0x80

/* How every CM message but a REQ begins. */
struct cm_ids {
	struct ib_mad_hdr hdr;
	__be32 local;
	__be32 remote;
};

struct member_record {
	u8 mgid[16];
	u8 port_gid[16];
	u8 parameters[16];
	u8 scope_join_state;
} __packed;

struct cm_fields {
	u64 service_id;
	u32 reason;
	u32 retry;
	u32 rnr;
	u32 qpn;
	const void *private;
	char route[56];
};

/* Only a REQ names its service, so the latest ones are kept. Under the fabric lock. */
static struct seen_req {
	u64 service_id;
	__be64 guid;
	__be32 comm_id;
} requests[REQS_REMEMBERED];
static unsigned int requests_seen;

struct simfab_log simfab_cm_log = SIMFAB_LOG_INIT(simfab_cm_log);
struct simfab_log simfab_sa_log = SIMFAB_LOG_INIT(simfab_sa_log);

static const char * const message_names[] = {
	[SIMFAB_MSG_REQ] = "REQ",
	[SIMFAB_MSG_MRA] = "MRA",
	[SIMFAB_MSG_REJ] = "REJ",
	[SIMFAB_MSG_REP] = "REP",
	[SIMFAB_MSG_RTU] = "RTU",
	[SIMFAB_MSG_DREQ] = "DREQ",
	[SIMFAB_MSG_DREP] = "DREP",
	[SIMFAB_MSG_OTHER_CM] = "OTHER",
	[SIMFAB_MSG_PATH] = "PATH",
	[SIMFAB_MSG_JOIN] = "JOIN",
	[SIMFAB_MSG_LEAVE] = "LEAVE",
	[SIMFAB_MSG_GROUP] = "GROUP",
	[SIMFAB_MSG_OTHER_SA] = "OTHER_SA",
	[SIMFAB_MSG_ANSWER] = "ANSWER",
};

/* The kinds of message that a word in a rule stands for, or 0. */
unsigned long simfab_message_mask(const char *name)
{
	int kind = match_string(message_names, ARRAY_SIZE(message_names), name);

	if (!strcmp(name, "CM"))
		return GENMASK(SIMFAB_MSG_OTHER_CM, SIMFAB_MSG_REQ);
	if (!strcmp(name, "SA"))
		return GENMASK(SIMFAB_MSG_OTHER_SA, SIMFAB_MSG_PATH);
	return kind < 0 ? 0 : BIT(kind);
}

static enum simfab_message classify_sa(const struct ib_sa_mad *mad)
{
	u16 attribute = be16_to_cpu(mad->mad_hdr.attr_id);
	u8 method = mad->mad_hdr.method;

	if (method & IB_MGMT_METHOD_RESP)
		return SIMFAB_MSG_ANSWER;
	/* The acknowledgements of a long response look like requests. */
	if ((mad->rmpp_hdr.rmpp_rtime_flags & IB_MGMT_RMPP_FLAG_ACTIVE) &&
	    mad->rmpp_hdr.rmpp_type != IB_MGMT_RMPP_TYPE_DATA)
		return SIMFAB_MSG_NONE;
	if (attribute == IB_SA_ATTR_PATH_REC)
		return SIMFAB_MSG_PATH;
	if (attribute == IB_SA_ATTR_MC_MEMBER_REC && method == IB_MGMT_METHOD_SET)
		return SIMFAB_MSG_JOIN;
	if (attribute == IB_SA_ATTR_MC_MEMBER_REC && method == IB_SA_METHOD_DELETE)
		return SIMFAB_MSG_LEAVE;
	return attribute == IB_SA_ATTR_MC_MEMBER_REC ? SIMFAB_MSG_GROUP : SIMFAB_MSG_OTHER_SA;
}

enum simfab_message simfab_message_classify(const struct simfab_packet *pkt)
{
	const struct ib_mad_hdr *hdr = pkt->data;
	u16 index;

	if (!simfab_packet_is_mad(pkt, 1))
		return SIMFAB_MSG_NONE;
	if (hdr->mgmt_class == IB_MGMT_CLASS_SUBN_ADM)
		return classify_sa(pkt->data);
	if (hdr->mgmt_class != IB_MGMT_CLASS_CM)
		return SIMFAB_MSG_NONE;
	/* The CM kinds are in the order of their attribute IDs. */
	index = be16_to_cpu(hdr->attr_id) - be16_to_cpu(CM_REQ_ATTR_ID);
	return min_t(u16, index, SIMFAB_MSG_OTHER_CM);
}

static u64 service_of(const struct simfab_port *from, const struct simfab_port *to,
		      const struct simfab_packet *pkt)
{
	const struct cm_ids *ids = pkt->data;
	unsigned int age;

	for (age = 1; age <= min_t(unsigned int, requests_seen, REQS_REMEMBERED); age++) {
		const struct seen_req *req = &requests[(requests_seen - age) % REQS_REMEMBERED];

		if ((req->guid == from->guids[0] && req->comm_id == ids->local) ||
		    (to && req->guid == to->guids[0] && req->comm_id == ids->remote))
			return req->service_id;
	}
	return 0;
}

static void remember_request(const struct simfab_port *from, const struct simfab_packet *pkt)
{
	requests[requests_seen++ % REQS_REMEMBERED] = (struct seen_req) {
		.service_id = IBA_GET(CM_REQ_SERVICE_ID, (struct cm_req_msg *)pkt->data),
		.comm_id = ((const struct cm_ids *)pkt->data)->local,
		.guid = from->guids[0],
	};
}

static void read_cm_fields(enum simfab_message kind, void *mad, struct cm_fields *fields)
{
	static const u8 none[PRIVATE_BYTES_SHOWN];

	switch (kind) {
	case SIMFAB_MSG_REQ:
		snprintf(fields->route, sizeof(fields->route),
			 " subnet_local=%u local_lid=%u remote_lid=%u",
			 (u32)IBA_GET(CM_REQ_PRIMARY_SUBNET_LOCAL, mad),
			 (u32)IBA_GET(CM_REQ_PRIMARY_LOCAL_PORT_LID, mad),
			 (u32)IBA_GET(CM_REQ_PRIMARY_REMOTE_PORT_LID, mad));
		fields->retry = IBA_GET(CM_REQ_RETRY_COUNT, mad);
		fields->rnr = IBA_GET(CM_REQ_RNR_RETRY_COUNT, mad);
		fields->qpn = IBA_GET(CM_REQ_LOCAL_QPN, mad);
		fields->private = IBA_GET_MEM_PTR(CM_REQ_PRIVATE_DATA, mad);
		break;
	case SIMFAB_MSG_REP:
		fields->rnr = IBA_GET(CM_REP_RNR_RETRY_COUNT, mad);
		fields->qpn = IBA_GET(CM_REP_LOCAL_QPN, mad);
		fields->private = IBA_GET_MEM_PTR(CM_REP_PRIVATE_DATA, mad);
		break;
	case SIMFAB_MSG_REJ:
		fields->reason = IBA_GET(CM_REJ_REASON, mad);
		fields->private = IBA_GET_MEM_PTR(CM_REJ_PRIVATE_DATA, mad);
		break;
	case SIMFAB_MSG_MRA:
		fields->private = IBA_GET_MEM_PTR(CM_MRA_PRIVATE_DATA, mad);
		break;
	case SIMFAB_MSG_RTU:
		fields->private = IBA_GET_MEM_PTR(CM_RTU_PRIVATE_DATA, mad);
		break;
	case SIMFAB_MSG_DREQ:
		fields->private = IBA_GET_MEM_PTR(CM_DREQ_PRIVATE_DATA, mad);
		break;
	case SIMFAB_MSG_DREP:
		fields->private = IBA_GET_MEM_PTR(CM_DREP_PRIVATE_DATA, mad);
		break;
	default:
		fields->private = none;
		break;
	}
}

static void observe_cm(struct simfab_port *from, enum simfab_message kind,
		       const struct simfab_packet *pkt, const char *fate)
{
	const struct simfab_port *to = simfab_destination(from, pkt);
	struct cm_fields fields = {};

	if (kind == SIMFAB_MSG_REQ)
		remember_request(from, pkt);
	fields.service_id = service_of(from, to, pkt);
	read_cm_fields(kind, pkt->data, &fields);

	if (kind == SIMFAB_MSG_REP && fields.service_id >> 56 == LEGACY_SERVICE_PREFIX) {
		struct simfab_qp *qp = simfab_qp_find(from, fields.qpn);

		if (qp)
			qp->receive_only = true;
	}
	simfab_log_add(&simfab_cm_log,
		       "%s %s %s sid=0x%016llx reason=%u retry=%u rnr=%u qpn=0x%06x private=%*phN fate=%s%s",
		       from->node->name, to ? to->node->name : "?", message_names[kind],
		       fields.service_id, fields.reason, fields.retry, fields.rnr, fields.qpn,
		       PRIVATE_BYTES_SHOWN, fields.private, fate, fields.route);
}

bool simfab_path_query_is_reversible(const struct simfab_packet *pkt)
{
	const struct ib_sa_mad *mad = pkt->data;
	const struct simfab_path_record *path = (const struct simfab_path_record *)mad->data;

	return (mad->sa_hdr.comp_mask & IB_SA_PATH_REC_REVERSIBLE) &&
	       (path->reversible_numb_path & PATH_REVERSIBLE);
}

/* The record if @pkt is a reply that holds one PathRecord, or NULL. */
struct simfab_path_record *simfab_path_reply(const struct simfab_packet *pkt)
{
	struct ib_sa_mad *mad = pkt->data;

	if (!simfab_packet_is_mad(pkt, 1) || mad->mad_hdr.mgmt_class != IB_MGMT_CLASS_SUBN_ADM ||
	    mad->mad_hdr.method != IB_MGMT_METHOD_GET_RESP || mad->mad_hdr.status ||
	    mad->mad_hdr.attr_id != cpu_to_be16(IB_SA_ATTR_PATH_REC))
		return NULL;
	return (struct simfab_path_record *)mad->data;
}

/* The GID that a path query or a REQ is aimed at, or NULL for any other message. */
u8 *simfab_message_target(enum simfab_message kind, const struct simfab_packet *pkt)
{
	struct ib_sa_mad *mad = pkt->data;

	if (kind == SIMFAB_MSG_REQ)
		return IBA_GET_MEM_PTR(CM_REQ_PRIMARY_REMOTE_PORT_GID, pkt->data)->raw;
	return kind == SIMFAB_MSG_PATH ? ((struct simfab_path_record *)mad->data)->dgid : NULL;
}

static const char *method_name(u8 method)
{
	switch (method) {
	case IB_MGMT_METHOD_GET:
		return "Get";
	case IB_MGMT_METHOD_SET:
		return "Set";
	case IB_SA_METHOD_GET_TABLE:
		return "GetTable";
	case IB_SA_METHOD_DELETE:
		return "Delete";
	default:
		return "Other";
	}
}

static void observe_sa(struct simfab_port *from, const struct simfab_packet *pkt,
		       const char *fate)
{
	const struct ib_sa_mad *mad = pkt->data;
	const struct member_record *member = (const struct member_record *)mad->data;
	const struct simfab_path_record *path = (const struct simfab_path_record *)mad->data;
	u64 mask = be64_to_cpu((__force __be64)mad->sa_hdr.comp_mask);
	u16 attribute = be16_to_cpu(mad->mad_hdr.attr_id);
	const char *method = method_name(mad->mad_hdr.method);
	const char *name = from->node->name;

	if (attribute == IB_SA_ATTR_PATH_REC)
		simfab_log_add(&simfab_sa_log,
			       "%s %s PathRecord mask=0x%016llx dgid=%pI6 reversible=%d fate=%s",
			       name, method, mask, path->dgid,
			       simfab_path_query_is_reversible(pkt), fate);
	else if (attribute == IB_SA_ATTR_MC_MEMBER_REC)
		simfab_log_add(&simfab_sa_log,
			       "%s %s MCMemberRecord mask=0x%016llx mgid=%pI6 join_state=%d fate=%s",
			       name, method, mask, member->mgid, member->scope_join_state & 0xf,
			       fate);
	else
		simfab_log_add(&simfab_sa_log, "%s %s 0x%04x mask=0x%016llx fate=%s",
			       name, method, attribute, mask, fate);
}

void simfab_message_observe(struct simfab_port *from, enum simfab_message kind,
			    const struct simfab_packet *pkt, const char *fate)
{
	u64 *count = simfab_port_adapter(from)->counters.kind[SIMFAB_MGMT];

	simfab_assert_locked();
	if (kind <= SIMFAB_MSG_OTHER_CM) {
		count[SIMFAB_TX_CM]++;
		observe_cm(from, kind, pkt, fate);
	} else if (kind != SIMFAB_MSG_ANSWER) {
		count[SIMFAB_TX_SA]++;
		observe_sa(from, pkt, fate);
	}
}

bool simfab_message_can_refuse(unsigned long kinds)
{
	return !(kinds & ~(simfab_message_mask("SA") | BIT(SIMFAB_MSG_REQ) | BIT(SIMFAB_MSG_REP)));
}

static void make_rej(enum simfab_message kind, void *mad)
{
	struct cm_ids *ids = mad;

	ids->hdr.attr_id = CM_REJ_ATTR_ID;
	swap(ids->local, ids->remote);
	memset(mad + sizeof(*ids), 0, sizeof(struct ib_mad) - sizeof(*ids));
	IBA_SET(CM_REJ_MESSAGE_REJECTED, mad, kind == SIMFAB_MSG_REP);
	IBA_SET(CM_REJ_REASON, mad, IB_CM_REJ_NO_RESOURCES);
}

/* Turn a request round: into a REJ, or the SA's answer that it has no such record. */
void simfab_message_refuse(enum simfab_message kind, struct simfab_packet *pkt)
{
	struct ib_mad_hdr *hdr = pkt->data;

	swap(pkt->slid, pkt->to.dlid);
	swap(pkt->sgid, pkt->to.dgid);
	pkt->pkey |= ~IB_DEFAULT_PKEY_PARTIAL;
	if (kind <= SIMFAB_MSG_OTHER_CM) {
		make_rej(kind, hdr);
		return;
	}
	if (hdr->method == IB_MGMT_METHOD_SET)
		hdr->method = IB_MGMT_METHOD_GET;
	hdr->method |= IB_MGMT_METHOD_RESP;
	hdr->status = cpu_to_be16(SA_STATUS_NO_RECORDS);
}
