// SPDX-License-Identifier: GPL-2.0
/* The fixture of the simulator's self-tests. It uses ordinary verbs throughout. */
#include <linux/delay.h>

#include "../control.h"
#include "rig.h"

#define ADAPTER_NAME	"selftest"
#define CQ_DEPTH	31
#define POLL_MS		5
#define PATIENCE_MS	10000

bool rig_keep_waiting(unsigned int *polls)
{
	usleep_range(POLL_MS * USEC_PER_MSEC, 2 * POLL_MS * USEC_PER_MSEC);
	return ++*polls < PATIENCE_MS / POLL_MS;
}

static void *checked(struct rig *rig, void *object)
{
	KUNIT_ASSERT_NOT_ERR_OR_NULL(rig->test, object);
	return object;
}

static void set_attribute(struct rig *rig, u32 port, __be16 attribute, const void *value,
			  size_t len)
{
	struct ib_smp out, in = {
		.mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED,
		.method = IB_MGMT_METHOD_SET,
		.attr_id = attribute,
	};
	size_t size = sizeof(out);
	u16 pkey_index;

	memcpy(in.data, value, min(len, sizeof(in.data)));
	KUNIT_ASSERT_EQ(rig->test, IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY,
			rig->device->ops.process_mad(rig->device, 0, port, NULL, NULL, (void *)&in,
						     (void *)&out, &size, &pkey_index));
	KUNIT_ASSERT_EQ(rig->test, be16_to_cpu(out.status), 0);
}

/* Port 1 gets %RIG_LID, and port 2 the next. */
void rig_activate(struct rig *rig, u32 port)
{
	const __be16 pkeys[] = { cpu_to_be16(IB_DEFAULT_PKEY_FULL), cpu_to_be16(0x8001) };
	struct ib_port_info info = {
		.gid_prefix = cpu_to_be64(0xfe80ULL << 48),
		.lid = cpu_to_be16(RIG_LID + port - 1),
		.linkspeed_portstate = IB_PORT_ARMED,
	};

	set_attribute(rig, port, IB_SMP_ATTR_PKEY_TABLE, pkeys, sizeof(pkeys));
	set_attribute(rig, port, IB_SMP_ATTR_PORT_INFO, &info, sizeof(info));
	info.linkspeed_portstate = IB_PORT_ACTIVE;
	set_attribute(rig, port, IB_SMP_ATTR_PORT_INFO, &info, sizeof(info));
}

static void note_completion(struct ib_cq *cq, void *context)
{
	struct rig *rig = context;

	WRITE_ONCE(rig->in_hardirq, !!in_hardirq());
	atomic_inc_return(&rig->interrupts);
}

static void note_event(struct ib_event *event, void *context)
{
	set_bit(event->event, &((struct rig *)context)->events);
}

static struct ib_cq *create_cq(struct rig *rig)
{
	struct ib_cq_init_attr attr = { .cqe = CQ_DEPTH };

	return checked(rig, ib_create_cq(rig->device, note_completion, note_event, rig, &attr));
}

static void map_buffer(struct rig *rig, struct rig_buffer *buffer, enum dma_data_direction dir)
{
	buffer->cpu = checked(rig, kunit_kzalloc(rig->test, RIG_BUF_SIZE, GFP_KERNEL));
	buffer->dir = dir;
	buffer->dma = ib_dma_map_single(rig->device, buffer->cpu, RIG_BUF_SIZE, dir);
	KUNIT_ASSERT_EQ(rig->test, ib_dma_mapping_error(rig->device, buffer->dma), 0);
	buffer->mapped = true;
}

void rig_unmap(struct rig *rig, struct rig_buffer *buffer)
{
	if (buffer->mapped)
		ib_dma_unmap_single(rig->device, buffer->dma, RIG_BUF_SIZE, buffer->dir);
	buffer->mapped = false;
}

static struct rdma_ah_attr address(u32 port, u16 dlid, union ib_gid *dgid)
{
	struct rdma_ah_attr attr = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = port };

	rdma_ah_set_dlid(&attr, dlid);
	if (dgid)
		rdma_ah_set_grh(&attr, dgid, 0, 0, 1, 0);
	return attr;
}

/* Replace the address handle. It has a GRH if @dgid is given. */
void rig_set_address(struct rig *rig, u16 dlid, union ib_gid *dgid)
{
	struct rdma_ah_attr attr = address(rig->port, dlid, dgid);
	struct ib_ah *ah = checked(rig, rdma_create_ah(rig->pd, &attr, RDMA_CREATE_AH_SLEEPABLE));

	if (rig->ah)
		rdma_destroy_ah(rig->ah, RDMA_DESTROY_AH_SLEEPABLE);
	rig->ah = ah;
}

struct rig *rig_create(struct kunit *test, const char *options)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	char line[80];

	KUNIT_ASSERT_NOT_NULL(test, rig);
	rig->test = test;
	rig->port = 1;
	snprintf(line, sizeof(line), ADAPTER_NAME " %s", options);
	rig->adapter = checked(rig, simfab_add(line));
	rig->adapter->diverted = rig->violations;
	rig->device = &rig->adapter->ibdev;
	test->priv = rig;

	rig_activate(rig, 1);
	rig->pd = checked(rig, ib_alloc_pd(rig->device, 0));
	rig->send_cq = create_cq(rig);
	rig->recv_cq = create_cq(rig);
	rig_set_address(rig, RIG_LID, NULL);
	map_buffer(rig, &rig->tx, DMA_TO_DEVICE);
	map_buffer(rig, &rig->rx, DMA_FROM_DEVICE);
	return rig;
}

/* Write @text to a debugfs file of the rig's port, of its adapter, or at the top. */
int rig_write(struct rig *rig, const char *file, const char *text)
{
	char line[64];

	strscpy(line, text, sizeof(line));
	return simfab_store(&rig->adapter->ports[rig->port], file, line);
}

/* All but the PD. */
void rig_destroy_objects(struct rig *rig)
{
	while (rig->num_qps)
		KUNIT_EXPECT_EQ(rig->test, ib_destroy_qp(rig->qps[--rig->num_qps]), 0);
	if (rig->ah)
		rdma_destroy_ah(rig->ah, RDMA_DESTROY_AH_SLEEPABLE);
	if (rig->srq)
		ib_destroy_srq(rig->srq);
	if (rig->recv_cq)
		ib_destroy_cq(rig->recv_cq);
	if (rig->send_cq)
		ib_destroy_cq(rig->send_cq);
	rig->ah = NULL;
	rig->srq = NULL;
	rig->recv_cq = NULL;
	rig->send_cq = NULL;
	rig_unmap(rig, &rig->rx);
	rig_unmap(rig, &rig->tx);
}

/* Every test ends by showing that no check fired but those that it expected. */
void rig_destroy(struct kunit *test)
{
	struct rig *rig = test->priv;
	int check;

	if (!rig)
		return;
	test->priv = NULL;
	rig_destroy_objects(rig);
	if (rig->pd)
		ib_dealloc_pd(rig->pd);
	if (rig->adapter)
		KUNIT_EXPECT_EQ(test, simfab_remove(ADAPTER_NAME), 0);
	for (check = 0; check < SIMFAB_NUM_CHECKS; check++)
		KUNIT_EXPECT_EQ_MSG(test, rig->violations[check], 0, "check %d fired", check);
}

/* QPs made afterwards use it. */
void rig_create_srq(struct rig *rig)
{
	struct ib_srq_init_attr attr = {
		.event_handler = note_event,
		.srq_context = rig,
		.attr = { .max_wr = RIG_DEPTH, .max_sge = RIG_SGES },
	};

	rig->srq = checked(rig, ib_create_srq(rig->pd, &attr));
}

/* A QP in Reset. */
struct ib_qp *rig_qp(struct rig *rig, enum ib_qp_type type, u32 create_flags)
{
	struct ib_qp_init_attr attr = {
		.event_handler = note_event,
		.qp_context = rig,
		.send_cq = rig->send_cq,
		.recv_cq = rig->recv_cq,
		.srq = rig->srq,
		.cap = { RIG_DEPTH, RIG_DEPTH, RIG_SGES, RIG_SGES },
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = type,
		.create_flags = create_flags,
	};
	struct ib_qp *qp;

	KUNIT_ASSERT_LT(rig->test, rig->num_qps, ARRAY_SIZE(rig->qps));
	qp = checked(rig, ib_create_qp(rig->pd, &attr));
	rig->qps[rig->num_qps++] = qp;
	return qp;
}

static void modify(struct rig *rig, struct ib_qp *qp, struct ib_qp_attr *attr,
		   enum ib_qp_state state, int mask)
{
	attr->qp_state = state;
	KUNIT_ASSERT_EQ(rig->test, ib_modify_qp(qp, attr, IB_QP_STATE | mask), 0);
}

void rig_move(struct rig *rig, struct ib_qp *qp, enum ib_qp_state state)
{
	struct ib_qp_attr attr = {};

	modify(rig, qp, &attr, state, 0);
}

enum ib_qp_state rig_state(struct ib_qp *qp)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	ib_query_qp(qp, &attr, IB_QP_STATE, &init);
	return attr.qp_state;
}

/* A UD QP in RTS. */
struct ib_qp *rig_ud(struct rig *rig, u32 create_flags)
{
	struct ib_qp_attr attr = { .port_num = rig->port, .qkey = RIG_QKEY };
	struct ib_qp *qp = rig_qp(rig, IB_QPT_UD, create_flags);

	modify(rig, qp, &attr, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY);
	modify(rig, qp, &attr, IB_QPS_RTR, 0);
	modify(rig, qp, &attr, IB_QPS_RTS, IB_QP_SQ_PSN);
	return qp;
}

/* Attributes that reach @peer, with timers of about a millisecond and no retries. */
struct ib_qp_attr rig_rc_attr(struct ib_qp *peer)
{
	return (struct ib_qp_attr) {
		.port_num = 1,
		.ah_attr = address(1, RIG_LID, NULL),
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer->qp_num,
		.rq_psn = RIG_PSN,
		.sq_psn = RIG_PSN,
		.min_rnr_timer = IB_RNR_TIMER_000_96,
		.timeout = 8,
	};
}

/* Take an RC QP from Reset to @state, which is RTR or RTS. */
void rig_connect(struct rig *rig, struct ib_qp *qp, struct ib_qp_attr *attr, enum ib_qp_state state)
{
	modify(rig, qp, attr, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS);
	modify(rig, qp, attr, IB_QPS_RTR, IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN |
	       IB_QP_RQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER);
	if (state == IB_QPS_RTS)
		modify(rig, qp, attr, IB_QPS_RTS, IB_QP_TIMEOUT | IB_QP_RETRY_CNT |
		       IB_QP_RNR_RETRY | IB_QP_SQ_PSN | IB_QP_MAX_QP_RD_ATOMIC);
}

void rig_rc_pair(struct rig *rig, struct ib_qp **a, struct ib_qp **b)
{
	struct ib_qp_attr attr;

	*a = rig_qp(rig, IB_QPT_RC, 0);
	*b = rig_qp(rig, IB_QPT_RC, 0);
	attr = rig_rc_attr(*b);
	rig_connect(rig, *a, &attr, IB_QPS_RTS);
	attr = rig_rc_attr(*a);
	rig_connect(rig, *b, &attr, IB_QPS_RTS);
}

void rig_prepare(struct rig *rig, struct rig_send *send, struct ib_qp *to, u32 len)
{
	*send = (struct rig_send) {
		.ud.wr = {
			.wr_id = RIG_SEND_ID,
			.sg_list = &send->sge,
			.num_sge = 1,
			.opcode = IB_WR_SEND,
			.send_flags = IB_SEND_SIGNALED,
		},
		.ud.ah = rig->ah,
		.ud.remote_qpn = to->qp_num,
		.ud.remote_qkey = RIG_QKEY,
		.sge = { rig->tx.dma, len, rig->pd->local_dma_lkey },
	};
}

int rig_post(struct rig *rig, struct ib_qp *qp, struct rig_send *send)
{
	if (rig->tx.mapped)
		ib_dma_sync_single_for_device(rig->device, rig->tx.dma, RIG_BUF_SIZE, rig->tx.dir);
	return ib_post_send(qp, &send->ud.wr, NULL);
}

/* A UD QP sends to itself. */
int rig_send(struct rig *rig, struct ib_qp *qp, u32 len)
{
	struct rig_send send;

	rig_prepare(rig, &send, qp, len);
	return rig_post(rig, qp, &send);
}

/* Post the start of the receive buffer as two entries: to @qp, or with NULL to the SRQ. */
int rig_recv(struct rig *rig, struct ib_qp *qp, u32 len)
{
	struct ib_sge sges[RIG_SGES] = {
		{ rig->rx.dma, len / 2, rig->pd->local_dma_lkey },
		{ rig->rx.dma + len / 2, len - len / 2, rig->pd->local_dma_lkey },
	};
	struct ib_recv_wr wr = { .wr_id = RIG_RECV_ID, .sg_list = sges, .num_sge = RIG_SGES };

	return qp ? ib_post_recv(qp, &wr, NULL) : ib_post_srq_recv(rig->srq, &wr, NULL);
}

/* Wait for one completion, which must have @status. */
struct ib_wc rig_poll(struct rig *rig, struct ib_cq *cq, enum ib_wc_status status)
{
	struct ib_wc wc;

	rig_await(rig, ib_poll_cq(cq, 1, &wc) == 1);
	KUNIT_EXPECT_EQ(rig->test, wc.status, status);
	KUNIT_EXPECT_EQ(rig->test, wc.wr_id, cq == rig->send_cq ? RIG_SEND_ID : RIG_RECV_ID);
	if (cq == rig->recv_cq && rig->rx.mapped)
		ib_dma_sync_single_for_cpu(rig->device, rig->rx.dma, RIG_BUF_SIZE, DMA_FROM_DEVICE);
	return wc;
}

u64 rig_count(struct rig *rig, enum simfab_kind kind, enum simfab_counter counter)
{
	return READ_ONCE(rig->adapter->counters.kind[kind][counter]);
}

/* Wait for @check to fire, exactly once. */
void rig_expect_violation(struct rig *rig, enum simfab_check check)
{
	rig_await(rig, READ_ONCE(rig->violations[check]));
	KUNIT_EXPECT_EQ_MSG(rig->test, xchg(&rig->violations[check], 0), 1, "check %d", check);
}
