// SPDX-License-Identifier: GPL-2.0
/*
 * Self-tests of the simulator: each check fires on misuse and not otherwise,
 * and each unkind habit of real adapters is there.
 */
#include <linux/dma-map-ops.h>
#include <linux/module.h>
#include <linux/tcp.h>
#include <net/ip.h>
#include <rdma/ib_cm.h>
#include <rdma/ibta_vol1_c12.h>

#include "../control.h"
#include "../frame.h"
#include "rig.h"

#define GRH		sizeof(struct ib_grh)
#define LSO		IB_QP_CREATE_IPOIB_UD_LSO
#define MLID		0xc001

static const char * const profiles[] = { "profile=mlx4", "profile=mlx5", "profile=plain" };

static void describe_profile(const char * const *profile, char *description)
{
	strscpy(description, *profile, KUNIT_PARAM_DESC_SIZE);
}

KUNIT_ARRAY_PARAM(profile, profiles, describe_profile);

static struct rig *rig_for_profile(struct kunit *test)
{
	return rig_create(test, *(const char * const *)test->param_value);
}

static struct ib_qp_cap granted(struct ib_qp *qp)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	ib_query_qp(qp, &attr, IB_QP_CAP, &init);
	return attr.cap;
}

static void expect_empty(struct rig *rig, struct ib_cq *cq)
{
	struct ib_wc wc;

	KUNIT_EXPECT_EQ(rig->test, ib_poll_cq(cq, 1, &wc), 0);
}

static void expect_refused(struct rig *rig, struct ib_qp *qp, struct rig_send *send,
			   enum simfab_check check)
{
	KUNIT_EXPECT_EQ(rig->test, rig_post(rig, qp, send), -EINVAL);
	rig_expect_violation(rig, check);
}

/* Send, and return the completion of the receive. */
static struct ib_wc transfer(struct rig *rig, struct ib_qp *from, struct ib_qp *to,
			     struct rig_send *send)
{
	KUNIT_ASSERT_EQ(rig->test, rig_recv(rig, to, RIG_BUF_SIZE), 0);
	KUNIT_ASSERT_EQ(rig->test, rig_post(rig, from, send), 0);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	return rig_poll(rig, rig->recv_cq, IB_WC_SUCCESS);
}

/* Correct use */

static void datagram_arrives(struct kunit *test)
{
	struct rig *rig = rig_for_profile(test);
	struct ib_qp *qp = rig_ud(rig, 0);
	struct rig_send send;
	struct ib_wc wc;

	get_random_bytes(rig->tx.cpu, 4096);
	rig_prepare(rig, &send, qp, 4096);
	wc = transfer(rig, qp, qp, &send);
	expect_eq(wc.byte_len, GRH + 4096);
	expect_eq(wc.src_qp, qp->qp_num);
	expect_eq(wc.slid, RIG_LID);
	expect_eq(memcmp(rig->rx.cpu + GRH, rig->tx.cpu, 4096), 0);

	/* The unused GRH slot reads as a multicast. */
	expect_eq(wc.wc_flags, 0);
	expect_eq(((struct ib_grh *)rig->rx.cpu)->dgid.raw[0], 0xff);
}

static void messages_arrive_across_psn_wrap(struct kunit *test)
{
	struct rig *rig = rig_for_profile(test);
	struct rig_send send;
	struct ib_qp *a, *b;
	int i;

	rig_rc_pair(rig, &a, &b);
	rig_prepare(rig, &send, b, RIG_BUF_SIZE);
	for (i = 0; i < 2 * RIG_DEPTH; i++) {
		get_random_bytes(rig->tx.cpu, RIG_BUF_SIZE);
		expect_eq(transfer(rig, a, b, &send).byte_len, RIG_BUF_SIZE);
		expect_eq(memcmp(rig->rx.cpu, rig->tx.cpu, RIG_BUF_SIZE), 0);
	}
}

static void chain_rings_one_doorbell(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *qp = rig_ud(rig, 0);
	struct rig_send first, last;

	rig_prepare(rig, &first, qp, 8);
	rig_prepare(rig, &last, qp, 8);
	first.ud.wr.send_flags = 0;
	first.ud.wr.next = &last.ud.wr;
	expect_eq(rig_post(rig, qp, &first), 0);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_DOORBELLS), 1);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_SEND_WRS), 2);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_SEND_COMPLETIONS), 1);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_RX_EMPTY), 2);
}

static void arming_a_cq_that_holds_entries(struct kunit *test)
{
	struct rig *rig = rig_for_profile(test);
	bool mellanox = simfab_is_mellanox(&rig->adapter->config);
	struct ib_qp *qp = rig_ud(rig, 0);

	expect_eq(rig_send(rig, qp, 8), 0);
	rig_await(rig, rig_count(rig, SIMFAB_UD, SIMFAB_SEND_COMPLETIONS));
	expect_eq(ib_req_notify_cq(rig->send_cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS),
		  !mellanox);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_INTERRUPTS), mellanox);
	if (!mellanox)
		expect_eq(rig_send(rig, qp, 8), 0);
	rig_await(rig, atomic_read_acquire(&rig->interrupts));
	expect_eq(rig->in_hardirq, mellanox);
}

static void bad_options_are_refused(struct kunit *test)
{
	static const char * const lines[] = {
		"", "a/b", "much_too_long_a_name", "x mtu", "x mtu=3000", "x speed=1", "x srq=2",
		"x profile=mlx6", "x profile=mlx44", "x connect_ib=1", "x vectors=0",
		"x send_sge=1", "x ports=3", "x rate=3xQDR", "x rate=4x", "x vf=1 vfs=2",
		"x switch=",
	};
	char line[32];
	int i;

	for (i = 0; i < ARRAY_SIZE(lines); i++) {
		strscpy(line, lines[i], sizeof(line));
		KUNIT_EXPECT_EQ_MSG(test, PTR_ERR(simfab_add(line)), -EINVAL, "%s", lines[i]);
	}
}

/* Queues */

static void send_slot_is_freed_by_polling(struct kunit *test)
{
	struct rig *rig = rig_for_profile(test);
	struct ib_qp *qp = rig_ud(rig, 0);
	u32 i, depth = granted(qp).max_send_wr;
	struct rig_send send;

	rig_prepare(rig, &send, qp, 8);
	for (i = 1; i <= depth; i++) {
		send.ud.wr.send_flags = i == depth ? IB_SEND_SIGNALED : 0;
		expect_eq(rig_post(rig, qp, &send), 0);
	}
	rig_await(rig, rig_count(rig, SIMFAB_UD, SIMFAB_SEND_COMPLETIONS));
	expect_eq(rig_post(rig, qp, &send), -ENOMEM);
	rig_expect_violation(rig, SIMFAB_SQ_OVERFLOW);

	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	for (i = 0; i < depth; i++)
		expect_eq(rig_post(rig, qp, &send), 0);
}

static void receive_queue_overflows(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *qp = rig_ud(rig, 0);
	u32 i;

	for (i = 0; i < granted(qp).max_recv_wr; i++)
		expect_eq(rig_recv(rig, qp, 64), 0);
	expect_eq(rig_recv(rig, qp, 64), -ENOMEM);
	rig_expect_violation(rig, SIMFAB_RQ_OVERFLOW);
}

static void cq_overruns(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *qps[] = { rig_ud(rig, 0), rig_ud(rig, 0), rig_ud(rig, 0) };
	int i;

	for (i = 0; i < rig->send_cq->cqe; i++)
		expect_eq(rig_send(rig, qps[i % ARRAY_SIZE(qps)], 8), 0);
	rig_await(rig, rig_count(rig, SIMFAB_UD, SIMFAB_SEND_COMPLETIONS) == rig->send_cq->cqe);
	expect_eq(rig->violations[SIMFAB_CQ_OVERRUN], 0);

	expect_eq(rig_send(rig, qps[0], 8), 0);
	rig_expect_violation(rig, SIMFAB_CQ_OVERRUN);
	rig_await(rig, test_bit(IB_EVENT_CQ_ERR, &rig->events));
}

static void bad_gather_lists(struct kunit *test)
{
	struct rig *rig = rig_for_profile(test);
	struct ib_qp *qp = rig_ud(rig, 0);
	struct ib_recv_wr recv = { .num_sge = granted(qp).max_recv_sge + 1 };
	struct rig_send send;

	rig_prepare(rig, &send, qp, 8);
	send.ud.wr.num_sge = granted(qp).max_send_sge + 1;
	expect_refused(rig, qp, &send, SIMFAB_SGE_COUNT);
	expect_eq(ib_post_recv(qp, &recv, NULL), -EINVAL);
	rig_expect_violation(rig, SIMFAB_SGE_COUNT);

	rig_prepare(rig, &send, qp, 0);
	expect_refused(rig, qp, &send, SIMFAB_SGE_EMPTY);

	rig_prepare(rig, &send, qp, 8);
	send.sge.lkey++;
	expect_refused(rig, qp, &send, SIMFAB_LKEY);

	/* The other kind of address. */
	rig_prepare(rig, &send, qp, 8);
	send.sge.addr = rig->device->dma_device ? (uintptr_t)rig->tx.cpu : __pa(rig->tx.cpu);
	expect_refused(rig, qp, &send, SIMFAB_DMA);
}

static void bad_requests(struct kunit *test)
{
	struct rig *rig = rig_create(test, "profile=mlx4");
	struct ib_qp *qp = rig_ud(rig, 0);
	struct rig_send send;

	rig_prepare(rig, &send, qp, 8);
	send.ud.wr.opcode = IB_WR_RDMA_READ;
	expect_refused(rig, qp, &send, SIMFAB_OPCODE);

	rig_prepare(rig, &send, qp, 8);
	send.ud.wr.send_flags |= IB_SEND_INLINE;
	expect_refused(rig, qp, &send, SIMFAB_INLINE);

	rig_prepare(rig, &send, qp, 8);
	send.ud.ah = NULL;
	expect_refused(rig, qp, &send, SIMFAB_AH);
}

static void inline_send_takes_cpu_addresses(struct kunit *test)
{
	struct rig *rig = rig_create(test, "profile=mlx5");
	struct ib_qp *qp = rig_ud(rig, 0);
	struct rig_send send;

	get_random_bytes(rig->tx.cpu, 256);
	rig_prepare(rig, &send, qp, granted(qp).max_inline_data);
	send.ud.wr.send_flags |= IB_SEND_INLINE;
	expect_refused(rig, qp, &send, SIMFAB_INLINE);

	send.sge.addr = (uintptr_t)rig->tx.cpu;
	expect_eq(transfer(rig, qp, qp, &send).byte_len, GRH + send.sge.length);
	expect_eq(memcmp(rig->rx.cpu + GRH, rig->tx.cpu, send.sge.length), 0);

	send.sge.length++;
	expect_refused(rig, qp, &send, SIMFAB_INLINE);
}

static void handle_must_outlive_its_send(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *qp = rig_ud(rig, 0);

	expect_eq(rig_send(rig, qp, 8), 0);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	rig_set_address(rig, RIG_LID, NULL);
	expect_eq(rig->violations[SIMFAB_AH], 0);

	expect_eq(rig_send(rig, qp, 8), 0);
	rig_set_address(rig, RIG_LID, NULL);
	rig_expect_violation(rig, SIMFAB_AH);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
}

static void object_alive_at_removal(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");

	rig_destroy_objects(rig);
	KUNIT_ASSERT_EQ(test, simfab_remove(rig->adapter->config.name), -EBUSY);
	ib_dealloc_pd(rig->pd);
	simfab_adapter_free(rig->adapter);
	rig->pd = NULL;
	rig->adapter = NULL;
	rig_expect_violation(rig, SIMFAB_LEAK);
}

/* QP states */

static void posting_in_the_wrong_state(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *qp = rig_qp(rig, IB_QPT_RC, 0);
	struct ib_qp_attr attr = rig_rc_attr(qp);
	struct rig_send send;

	expect_eq(rig_recv(rig, qp, 64), -EINVAL);
	rig_expect_violation(rig, SIMFAB_RECV_STATE);

	rig_connect(rig, qp, &attr, IB_QPS_RTR);
	rig_prepare(rig, &send, qp, 8);
	expect_refused(rig, qp, &send, SIMFAB_SEND_STATE);

	/* A marker on a QP that was never in RTS. */
	rig_move(rig, qp, IB_QPS_ERR);
	expect_refused(rig, qp, &send, SIMFAB_SEND_STATE);

	rig_create_srq(rig);
	expect_eq(rig_recv(rig, rig_ud(rig, 0), 64), -EINVAL);
	rig_expect_violation(rig, SIMFAB_RECV_STATE);
}

static void illegal_state_change(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTS };

	expect_eq(ib_modify_qp(rig_qp(rig, IB_QPT_UD, 0), &attr, IB_QP_STATE), -EINVAL);
	rig_expect_violation(rig, SIMFAB_MODIFY);
}

static void error_state_flushes_everything(struct kunit *test)
{
	struct rig *rig = rig_for_profile(test);
	struct rig_send send;
	struct ib_qp *a, *b;

	rig_rc_pair(rig, &a, &b);
	expect_eq(rig_recv(rig, a, 64), 0);
	rig_move(rig, a, IB_QPS_ERR);
	rig_poll(rig, rig->recv_cq, IB_WC_WR_FLUSH_ERR);

	/* Markers flush, signalled or not, and their undefined fields mislead. */
	rig_prepare(rig, &send, b, 0);
	send.ud.wr.num_sge = 0;
	send.ud.wr.send_flags = 0;
	expect_eq(rig_post(rig, a, &send), 0);
	expect_eq(rig_poll(rig, rig->send_cq, IB_WC_WR_FLUSH_ERR).opcode, IB_WC_RECV);
	expect_eq(rig_recv(rig, a, 64), 0);
	expect_eq(rig_poll(rig, rig->recv_cq, IB_WC_WR_FLUSH_ERR).opcode, IB_WC_SEND);
}

static void srq_raises_limit_and_last_wqe(struct kunit *test)
{
	struct rig *rig = rig_for_profile(test);
	struct ib_srq_attr limit = { .srq_limit = 2 };
	struct ib_qp *a, *b;

	rig_create_srq(rig);
	rig_rc_pair(rig, &a, &b);
	expect_eq(rig_recv(rig, NULL, 64), 0);
	expect_eq(rig_recv(rig, NULL, 64), 0);
	expect_eq(ib_modify_srq(rig->srq, &limit, IB_SRQ_LIMIT), 0);
	expect_eq(rig_send(rig, a, 8), 0);
	KUNIT_EXPECT_PTR_EQ(test, rig_poll(rig, rig->recv_cq, IB_WC_SUCCESS).qp, b);
	rig_await(rig, test_bit(IB_EVENT_SRQ_LIMIT_REACHED, &rig->events));

	rig_move(rig, b, IB_QPS_ERR);
	rig_await(rig, test_bit(IB_EVENT_QP_LAST_WQE_REACHED, &rig->events));
	expect_empty(rig, rig->recv_cq);
	expect_eq(rig_count(rig, SIMFAB_RC, SIMFAB_RECV_POSTED), 1);
}

static void reset_drops_unpolled_completions(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp_attr attr;
	struct rig_send send;
	struct ib_qp *a, *b;

	rig_rc_pair(rig, &a, &b);
	expect_eq(rig_recv(rig, b, 64), 0);
	expect_eq(rig_send(rig, a, 8), 0);
	rig_await(rig, rig_count(rig, SIMFAB_RC, SIMFAB_SEND_COMPLETIONS));
	rig_move(rig, b, IB_QPS_RESET);
	expect_empty(rig, rig->recv_cq);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);

	/* It can be used again. */
	attr = rig_rc_attr(a);
	attr.rq_psn++;
	rig_connect(rig, b, &attr, IB_QPS_RTS);
	rig_prepare(rig, &send, b, 8);
	transfer(rig, a, b, &send);
}

static void plain_reset_keeps_completions(struct kunit *test)
{
	struct rig *rig = rig_create(test, "profile=plain");
	struct ib_qp *a, *b;

	rig_rc_pair(rig, &a, &b);
	expect_eq(rig_recv(rig, b, 64), 0);
	expect_eq(rig_send(rig, a, 8), 0);
	rig_await(rig, rig_count(rig, SIMFAB_RC, SIMFAB_SEND_COMPLETIONS));
	rig_move(rig, b, IB_QPS_RESET);
	expect_eq(rig_count(rig, SIMFAB_RC, SIMFAB_STALE_COMPLETIONS), 1);
	rig_poll(rig, rig->recv_cq, IB_WC_SUCCESS);
}

/* Datagrams */

static void datagram_above_the_mtu(struct kunit *test)
{
	struct rig *rig = rig_create(test, "mtu=2048");
	struct ib_qp *qp = rig_ud(rig, 0);

	expect_eq(rig_send(rig, qp, 2049), 0);
	rig_poll(rig, rig->send_cq, IB_WC_LOC_LEN_ERR);
	rig_expect_violation(rig, SIMFAB_TOO_LONG);
	expect_eq(rig_state(qp), IB_QPS_SQE);
	expect_eq(rig_send(rig, qp, 8), 0);
	rig_poll(rig, rig->send_cq, IB_WC_WR_FLUSH_ERR);

	rig_move(rig, qp, IB_QPS_RTS);
	expect_eq(rig_send(rig, qp, 2048), 0);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
}

static void wrong_qkey_is_dropped(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *qp = rig_ud(rig, 0);
	struct rig_send send;

	expect_eq(rig_recv(rig, qp, 64), 0);
	rig_prepare(rig, &send, qp, 8);
	send.ud.remote_qkey++;
	expect_eq(rig_post(rig, qp, &send), 0);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_RX_DROPPED), 1);
	expect_empty(rig, rig->recv_cq);
}

static void multicast_needs_a_grh(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *blocked = rig_ud(rig, IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK);
	union ib_gid mgid = { .raw = { 0xff, 0x12, [15] = 1 } };
	struct ib_qp *sibling = rig_ud(rig, 0);
	struct rig_send send;

	rig_set_address(rig, MLID, NULL);
	rig_prepare(rig, &send, blocked, 8);
	send.ud.remote_qpn = IB_MULTICAST_QPN;
	expect_eq(rig_post(rig, blocked, &send), 0);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	rig_expect_violation(rig, SIMFAB_MULTICAST);

	/* With one, it comes back to every attached QP but a sender that blocks it. */
	rig_set_address(rig, MLID, &mgid);
	send.ud.ah = rig->ah;
	expect_eq(ib_attach_mcast(blocked, &mgid, MLID), 0);
	expect_eq(ib_attach_mcast(sibling, &mgid, MLID), 0);
	expect_eq(rig_recv(rig, blocked, 64), 0);
	expect_eq(transfer(rig, blocked, sibling, &send).wc_flags, IB_WC_GRH);
	expect_empty(rig, rig->recv_cq);
	expect_eq(memcmp(&((struct ib_grh *)rig->rx.cpu)->dgid, &mgid, sizeof(mgid)), 0);
	expect_eq(ib_detach_mcast(blocked, &mgid, MLID), 0);
	expect_eq(ib_detach_mcast(sibling, &mgid, MLID), 0);
}

/* Connections */

static const struct rc_failure {
	const char *name;
	u16 dlid;
	u16 pkey_index;
	u32 psn_ahead;
	u32 buffer;
	enum ib_wc_status status;
	enum simfab_counter counter;
	u64 count;
} rc_failures[] = {
	{ "no peer", RIG_NO_LID, 0, 0, 64, IB_WC_RETRY_EXC_ERR, SIMFAB_RETRIES, 3 },
	{ "wrong P_Key", RIG_LID, RIG_OTHER_PKEY_INDEX, 0, 64, IB_WC_RETRY_EXC_ERR,
	  SIMFAB_RX_DROPPED, 3 },
	{ "wrong PSN", RIG_LID, 0, 1, 64, IB_WC_RETRY_EXC_ERR, SIMFAB_RX_DROPPED, 3 },
	{ "no buffer", RIG_LID, 0, 0, 0, IB_WC_RNR_RETRY_EXC_ERR, SIMFAB_RX_EMPTY, 5 },
	{ "short buffer", RIG_LID, 0, 0, 7, IB_WC_REM_INV_REQ_ERR, SIMFAB_RECV_COMPLETIONS, 1 },
};

static void describe_rc_failure(const struct rc_failure *failure, char *description)
{
	strscpy(description, failure->name, KUNIT_PARAM_DESC_SIZE);
}

KUNIT_ARRAY_PARAM(rc_failure, rc_failures, describe_rc_failure);

static void connection_fails(struct kunit *test)
{
	const struct rc_failure *failure = test->param_value;
	struct rig *rig = rig_create(test, "");
	struct ib_qp *a = rig_qp(rig, IB_QPT_RC, 0), *b = rig_qp(rig, IB_QPT_RC, 0);
	struct ib_qp_attr attr = rig_rc_attr(a);

	rig_connect(rig, b, &attr, IB_QPS_RTS);
	attr.dest_qp_num = b->qp_num;
	rdma_ah_set_dlid(&attr.ah_attr, failure->dlid);
	attr.pkey_index = failure->pkey_index;
	attr.sq_psn += failure->psn_ahead;
	attr.retry_cnt = 2;
	attr.rnr_retry = 4;
	rig_connect(rig, a, &attr, IB_QPS_RTS);
	if (failure->buffer)
		expect_eq(rig_recv(rig, b, failure->buffer), 0);

	expect_eq(rig_send(rig, a, 8), 0);
	rig_poll(rig, rig->send_cq, failure->status);
	expect_eq(rig_state(a), IB_QPS_ERR);
	expect_eq(rig_count(rig, SIMFAB_RC, failure->counter), failure->count);
	expect_eq(rig_count(rig, SIMFAB_RC, SIMFAB_RX_PACKETS), 0);
}

static void sender_waits_for_a_receiver_in_rtr(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *a = rig_qp(rig, IB_QPT_RC, 0), *b = rig_qp(rig, IB_QPT_RC, 0);
	struct ib_qp_attr attr = rig_rc_attr(a);

	rig_connect(rig, b, &attr, IB_QPS_RTR);
	attr.dest_qp_num = b->qp_num;
	attr.rnr_retry = 7;
	rig_connect(rig, a, &attr, IB_QPS_RTS);

	expect_eq(rig_send(rig, a, 8), 0);
	rig_await(rig, test_bit(IB_EVENT_COMM_EST, &rig->events));
	rig_await(rig, rig_count(rig, SIMFAB_RC, SIMFAB_RX_EMPTY) > 10);
	expect_eq(rig_recv(rig, b, 64), 0);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	rig_poll(rig, rig->recv_cq, IB_WC_SUCCESS);
}

static void mad_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	complete(wc->send_buf->context[0]);
}

static void send_mad(struct ib_mad_agent *agent, struct ib_ah *ah, const struct ib_mad *mad)
{
	DECLARE_COMPLETION_ONSTACK(sent);
	struct ib_mad_send_buf *buf;

	buf = ib_create_send_mad(agent, 1, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_KERNEL,
				 IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		return;
	memcpy(buf->mad, mad, sizeof(*mad));
	buf->ah = ah;
	buf->context[0] = &sent;
	if (!ib_post_send_mad(buf, NULL))
		wait_for_completion(&sent);
	ib_free_send_mad(buf);
}

static void send_cm_message(struct rig *rig, u16 dlid, const struct ib_mad *mad)
{
	struct rdma_ah_attr attr = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = 1, .ib.dlid = dlid };
	struct ib_mad_agent *agent;
	struct ib_ah *ah;

	agent = ib_register_mad_agent(rig->device, 1, IB_QPT_GSI, NULL, 0, mad_sent, NULL, NULL, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(rig->test, agent);
	ah = rdma_create_ah(agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
	if (!IS_ERR(ah)) {
		send_mad(agent, ah, mad);
		rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
	}
	ib_unregister_mad_agent(agent);
}

/* Show the simulator a handshake in which @passive accepts. No CM hears of it. */
static void fake_handshake(struct rig *rig, u64 service_id, struct ib_qp *passive)
{
	struct ib_mad mad = { .mad_hdr.mgmt_class = IB_MGMT_CLASS_CM };
	u32 comm_id = get_random_u32();
	void *message = &mad;

	mad.mad_hdr.attr_id = CM_REQ_ATTR_ID;
	IBA_SET(CM_REQ_LOCAL_COMM_ID, message, comm_id);
	IBA_SET(CM_REQ_SERVICE_ID, message, service_id);
	send_cm_message(rig, RIG_NO_LID, &mad);

	/* Its base version is 0, so the MAD layer discards it. */
	mad.mad_hdr.attr_id = CM_REP_ATTR_ID;
	IBA_SET(CM_REP_LOCAL_COMM_ID, message, comm_id + 1);
	IBA_SET(CM_REP_REMOTE_COMM_ID, message, comm_id);
	IBA_SET(CM_REP_LOCAL_QPN, message, passive->qp_num);
	send_cm_message(rig, RIG_LID, &mad);
}

static void legacy_connection_is_one_way(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *active, *passive;
	struct rig_send send;

	rig_rc_pair(rig, &active, &passive);
	rig_prepare(rig, &send, active, 8);
	fake_handshake(rig, 0x0100000000000048, passive);
	transfer(rig, passive, active, &send);

	fake_handshake(rig, 0x1000000000000048, passive);
	transfer(rig, active, passive, &send);
	expect_eq(rig_recv(rig, active, 64), 0);
	expect_eq(rig_post(rig, passive, &send), 0);
	rig_poll(rig, rig->send_cq, IB_WC_REM_INV_REQ_ERR);
	rig_expect_violation(rig, SIMFAB_ONE_WAY);
	expect_empty(rig, rig->recv_cq);
}

/* Offloads and the wire check */

struct tcp_frame {
	struct simfab_ipoib_header ipoib;
	struct iphdr ip;
	struct tcphdr tcp;
	u8 payload[];
};

/* Put a TCP packet with neither checksum in the transmit buffer, and prepare its send. */
static struct tcp_frame *prepare_tcp(struct rig *rig, struct rig_send *send, struct ib_qp *qp,
				     u32 payload)
{
	struct tcp_frame *frame = (struct tcp_frame *)rig->tx.cpu;

	*frame = (struct tcp_frame) {
		.ipoib.type = htons(ETH_P_IP),
		.ip = { .version = 4, .ihl = 5, .ttl = 64, .protocol = IPPROTO_TCP,
			.tot_len = htons(sizeof(frame->ip) + sizeof(frame->tcp) + payload) },
		.tcp = { .doff = 5, .seq = htonl(1000), .psh = 1 },
	};
	frame->ip.saddr = htonl(0x0a000001);
	frame->ip.daddr = htonl(0x0a000002);
	memset(frame->payload, 0xa5, payload);
	rig_prepare(rig, send, qp, sizeof(*frame) + payload);
	return frame;
}

static void prepare_lso(struct rig *rig, struct rig_send *send, struct ib_qp *qp, u32 payload,
			u32 mss)
{
	send->ud.header = prepare_tcp(rig, send, qp, payload);
	send->ud.hlen = sizeof(struct tcp_frame);
	send->ud.mss = mss;
	send->ud.wr.opcode = IB_WR_LSO;
	send->sge.addr += send->ud.hlen;
	send->sge.length = payload;
}

static struct tcp_frame *received_tcp(struct rig *rig)
{
	return (struct tcp_frame *)(rig->rx.cpu + GRH);
}

static bool sums_are_right(struct tcp_frame *frame)
{
	u32 len = ntohs(frame->ip.tot_len) - sizeof(frame->ip);

	return !ip_fast_csum(&frame->ip, frame->ip.ihl) &&
	       !csum_tcpudp_magic(frame->ip.saddr, frame->ip.daddr, len, IPPROTO_TCP,
				  csum_partial(&frame->tcp, len, 0));
}

static void checksum_offload_and_damage(struct kunit *test)
{
	struct rig *rig = rig_create(test, "profile=mlx4");
	struct ib_qp *qp = rig_ud(rig, 0);
	struct rig_send send;

	prepare_tcp(rig, &send, qp, 101);
	expect_eq(transfer(rig, qp, qp, &send).wc_flags, 0);

	send.ud.wr.send_flags |= IB_SEND_IP_CSUM;
	expect_eq(transfer(rig, qp, qp, &send).wc_flags, IB_WC_IP_CSUM_OK);
	KUNIT_EXPECT_TRUE(test, sums_are_right(received_tcp(rig)));

	rig->adapter->jacks[1].damage = 1;
	expect_eq(transfer(rig, qp, qp, &send).wc_flags, 0);
	expect_eq(received_tcp(rig)->payload[100], 0x5a);
	expect_eq(transfer(rig, qp, qp, &send).wc_flags, IB_WC_IP_CSUM_OK);
}

static void lso_segments(struct kunit *test)
{
	struct rig *rig = rig_create(test, "profile=mlx5");
	struct ib_qp *qp = rig_ud(rig, LSO);
	struct tcp_frame *last = received_tcp(rig);
	struct rig_send send;

	expect_eq(rig_recv(rig, qp, RIG_BUF_SIZE), 0);
	expect_eq(rig_recv(rig, qp, RIG_BUF_SIZE), 0);
	prepare_lso(rig, &send, qp, 2500, 1000);
	expect_eq(transfer(rig, qp, qp, &send).byte_len, GRH + sizeof(*last) + 1000);
	rig_poll(rig, rig->recv_cq, IB_WC_SUCCESS);
	expect_eq(rig_poll(rig, rig->recv_cq, IB_WC_SUCCESS).byte_len, GRH + sizeof(*last) + 500);
	expect_eq(ntohl(last->tcp.seq), 3000);
	expect_eq(ntohs(last->ip.id), 2);
	KUNIT_EXPECT_TRUE(test, sums_are_right(last));
	KUNIT_EXPECT_NULL(test, memchr_inv(last->payload, 0xa5, 500));
}

static void offloads_are_refused_on_rc(struct kunit *test)
{
	struct rig *rig = rig_for_profile(test);
	struct rig_send send;
	struct ib_qp *a, *b;

	rig_rc_pair(rig, &a, &b);
	prepare_tcp(rig, &send, b, 100);
	send.ud.wr.send_flags |= IB_SEND_IP_CSUM;
	expect_refused(rig, a, &send, SIMFAB_OFFLOAD);
	prepare_lso(rig, &send, b, 100, 10);
	expect_refused(rig, a, &send, SIMFAB_OFFLOAD);
}

static void offloads_need_the_capability(struct kunit *test)
{
	static const char * const adapters[] = {
		"profile=plain", "profile=mlx5 connect_ib=1", "profile=mlx5 enhanced_only=1",
		"profile=mlx5",	/* without the create flag */
	};
	struct rig_send send;
	int i;

	for (i = 0; i < ARRAY_SIZE(adapters); i++) {
		struct rig *rig = rig_create(test, adapters[i]);
		struct ib_qp *qp = rig_ud(rig, 0);

		expect_eq(!!(rig->device->attrs.device_cap_flags & IB_DEVICE_UD_IP_CSUM), i >= 2);
		expect_eq(!!(rig->device->attrs.kernel_cap_flags & IBK_UD_TSO), i >= 3);
		prepare_tcp(rig, &send, qp, 100);
		send.ud.wr.send_flags |= IB_SEND_IP_CSUM;
		expect_refused(rig, qp, &send, SIMFAB_OFFLOAD);
		prepare_lso(rig, &send, qp, 100, 10);
		expect_refused(rig, qp, &send, SIMFAB_OFFLOAD);
		rig_destroy(test);
	}
}

static void offloads_need_tcp_or_udp(struct kunit *test)
{
	struct rig *rig = rig_create(test, "profile=mlx4");
	struct ib_qp *qp = rig_ud(rig, LSO);
	struct rig_send send;

	prepare_tcp(rig, &send, qp, 100)->ip.protocol = IPPROTO_SCTP;
	send.ud.wr.send_flags |= IB_SEND_IP_CSUM;
	transfer(rig, qp, qp, &send);
	rig_expect_violation(rig, SIMFAB_OFFLOAD);

	prepare_lso(rig, &send, qp, 100, 10);
	send.ud.hlen = 125;
	expect_refused(rig, qp, &send, SIMFAB_OFFLOAD);

	/* The header takes in a byte of payload. */
	send.ud.hlen = sizeof(struct tcp_frame) + 1;
	expect_eq(rig_post(rig, qp, &send), 0);
	rig_poll(rig, rig->send_cq, IB_WC_LOC_QP_OP_ERR);
	rig_expect_violation(rig, SIMFAB_OFFLOAD);
}

static void lso_headers_overrun_an_mlx5_ring(struct kunit *test)
{
	struct rig *rig = rig_create(test, "profile=mlx5");
	struct ib_qp *qp = rig_ud(rig, LSO);
	struct rig_send send;
	u32 posted = 0;

	prepare_lso(rig, &send, qp, 100, 50);
	while (!rig_post(rig, qp, &send))
		posted++;
	rig_expect_violation(rig, SIMFAB_SQ_OVERFLOW);
	KUNIT_EXPECT_LT(test, posted, granted(qp).max_send_wr);
}

static void receive_flag_can_mislead(struct kunit *test)
{
	struct rig *rig = rig_create(test, "csum_misleads=1");
	struct ib_qp *a, *b, *ud = rig_ud(rig, 0);
	struct rig_send send;

	rig_rc_pair(rig, &a, &b);
	prepare_tcp(rig, &send, ud, 100);
	expect_eq(transfer(rig, a, b, &send).wc_flags, IB_WC_IP_CSUM_OK);
	expect_eq(transfer(rig, ud, ud, &send).wc_flags, 0);
	prepare_tcp(rig, &send, ud, 100)->ip.frag_off = htons(IP_MF);
	expect_eq(transfer(rig, ud, ud, &send).wc_flags, IB_WC_IP_CSUM_OK);
}

static void wire_check_counts_bad_frames(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	bool was_on = xchg(&simfab_wire_check, true);
	struct ib_qp *qp = rig_ud(rig, 0);
	struct tcp_frame *frame;
	struct rig_send send;

	frame = prepare_tcp(rig, &send, qp, 100);
	send.ud.wr.send_flags |= IB_SEND_IP_CSUM;
	transfer(rig, qp, qp, &send);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_WIRE_BAD_CSUM), 0);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_WIRE_BAD_RESERVED), 0);

	/* The same good packet with each field spoilt in turn. */
	send.ud.wr.send_flags &= ~IB_SEND_IP_CSUM;
	*frame = *received_tcp(rig);
	frame->ip.ttl--;
	transfer(rig, qp, qp, &send);
	frame->ip.ttl++;
	frame->payload[0]++;
	transfer(rig, qp, qp, &send);
	frame->payload[0]--;
	frame->ipoib.reserved = htons(1);
	transfer(rig, qp, qp, &send);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_WIRE_BAD_CSUM), 2);
	expect_eq(rig_count(rig, SIMFAB_UD, SIMFAB_WIRE_BAD_RESERVED), 1);
	WRITE_ONCE(simfab_wire_check, was_on);
}

/* The DMA tracker */

static void buffer_must_stay_mapped(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct ib_qp *qp = rig_ud(rig, 0);
	struct rig_send send;

	expect_eq(rig_recv(rig, qp, 64), 0);
	rig_unmap(rig, &rig->rx);
	expect_eq(rig_send(rig, qp, 8), 0);
	rig_poll(rig, rig->recv_cq, IB_WC_LOC_PROT_ERR);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	rig_expect_violation(rig, SIMFAB_DMA);

	/* SQD keeps the send queued. */
	qp = rig_ud(rig, 0);
	rig_move(rig, qp, IB_QPS_SQD);
	rig_prepare(rig, &send, qp, 8);
	expect_eq(rig_post(rig, qp, &send), 0);
	rig_unmap(rig, &rig->tx);
	rig_move(rig, qp, IB_QPS_RTS);
	rig_poll(rig, rig->send_cq, IB_WC_LOC_PROT_ERR);
	rig_expect_violation(rig, SIMFAB_DMA);
	expect_refused(rig, qp, &send, SIMFAB_DMA);
}

static void mapping_has_a_size_and_a_direction(struct kunit *test)
{
	struct rig *rig = rig_create(test, "");
	struct device *dev = rig->device->dma_device;
	struct ib_qp *qp = rig_ud(rig, 0);
	struct rig_send send;

	rig_prepare(rig, &send, qp, 8);
	send.sge.addr += RIG_BUF_SIZE - 7;
	expect_refused(rig, qp, &send, SIMFAB_DMA);
	send.sge.addr = rig->rx.dma;
	expect_refused(rig, qp, &send, SIMFAB_DMA);

	/* A second unmap, behind the back of the kernel's own DMA checker. */
	rig_unmap(rig, &rig->tx);
	get_dma_ops(dev)->unmap_page(dev, rig->tx.dma, RIG_BUF_SIZE, DMA_TO_DEVICE, 0);
	rig_expect_violation(rig, SIMFAB_DMA);
}

static void bounced_data_needs_a_sync(struct kunit *test)
{
	struct rig *rig = rig_create(test, "bounce=1");
	struct ib_qp *qp = rig_ud(rig, 0);

	rig->tx.cpu[0] = 0x42;
	expect_eq(rig_recv(rig, qp, 64), 0);
	expect_eq(rig_send(rig, qp, 8), 0);
	rig_poll(rig, rig->send_cq, IB_WC_SUCCESS);
	expect_eq(rig->rx.cpu[GRH], 0);
	rig_poll(rig, rig->recv_cq, IB_WC_SUCCESS);
	expect_eq(rig->rx.cpu[GRH], 0x42);
}

/* Without per-device DMA operations there is no tracker, and the list ends here. */
#define TRACKER_CASE(function) {							\
	.run_case = IS_ENABLED(CONFIG_ARCH_HAS_DMA_OPS) || IS_ENABLED(CONFIG_DMA_OPS) ?	\
		    function : NULL,							\
	.name = #function,								\
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(datagram_arrives, profile_gen_params),
	KUNIT_CASE_PARAM(messages_arrive_across_psn_wrap, profile_gen_params),
	KUNIT_CASE(chain_rings_one_doorbell),
	KUNIT_CASE_PARAM(arming_a_cq_that_holds_entries, profile_gen_params),
	KUNIT_CASE(bad_options_are_refused),
	KUNIT_CASE_PARAM(send_slot_is_freed_by_polling, profile_gen_params),
	KUNIT_CASE(receive_queue_overflows),
	KUNIT_CASE(cq_overruns),
	KUNIT_CASE_PARAM(bad_gather_lists, profile_gen_params),
	KUNIT_CASE(bad_requests),
	KUNIT_CASE(inline_send_takes_cpu_addresses),
	KUNIT_CASE(handle_must_outlive_its_send),
	KUNIT_CASE(object_alive_at_removal),
	KUNIT_CASE(posting_in_the_wrong_state),
	KUNIT_CASE(illegal_state_change),
	KUNIT_CASE_PARAM(error_state_flushes_everything, profile_gen_params),
	KUNIT_CASE_PARAM(srq_raises_limit_and_last_wqe, profile_gen_params),
	KUNIT_CASE(reset_drops_unpolled_completions),
	KUNIT_CASE(plain_reset_keeps_completions),
	KUNIT_CASE(datagram_above_the_mtu),
	KUNIT_CASE(wrong_qkey_is_dropped),
	KUNIT_CASE(multicast_needs_a_grh),
	KUNIT_CASE_PARAM(connection_fails, rc_failure_gen_params),
	KUNIT_CASE(sender_waits_for_a_receiver_in_rtr),
	KUNIT_CASE(legacy_connection_is_one_way),
	KUNIT_CASE(checksum_offload_and_damage),
	KUNIT_CASE(lso_segments),
	KUNIT_CASE_PARAM(offloads_are_refused_on_rc, profile_gen_params),
	KUNIT_CASE(offloads_need_the_capability),
	KUNIT_CASE(offloads_need_tcp_or_udp),
	KUNIT_CASE(lso_headers_overrun_an_mlx5_ring),
	KUNIT_CASE(receive_flag_can_mislead),
	KUNIT_CASE(wire_check_counts_bad_frames),
	TRACKER_CASE(buffer_must_stay_mapped),
	TRACKER_CASE(mapping_has_a_size_and_a_direction),
	TRACKER_CASE(bounced_data_needs_a_sync),
	{}
};

static struct kunit_suite suite = {
	.name = "simfab",
	.exit = rig_destroy,
	.test_cases = cases,
};

kunit_test_suite(suite);

MODULE_DESCRIPTION("Self-tests of the simulated InfiniBand fabric");
MODULE_LICENSE("GPL");
