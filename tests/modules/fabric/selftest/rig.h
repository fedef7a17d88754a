/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_RIG_H
#define SIMFAB_RIG_H

#include <kunit/test.h>

#include "../adapter.h"

#define RIG_LID		0x123
#define RIG_NO_LID	0x456	/* nobody has it */
#define RIG_QKEY	0x1b
#define RIG_PSN		0xfffffe
#define RIG_BUF_SIZE	SZ_8K
#define RIG_DEPTH	4
#define RIG_SGES	2
#define RIG_SEND_ID	1
#define RIG_RECV_ID	2

/* The number of a second partition's entry in the P_Key table. */
#define RIG_OTHER_PKEY_INDEX	1

#define expect_eq(a, b)	KUNIT_EXPECT_EQ(test, a, b)

struct rig_buffer {
	u8 *cpu;
	u64 dma;
	enum dma_data_direction dir;
	bool mapped;
};

/*
 * One adapter whose port the test has made active, in place of a subnet
 * manager, and which sends to itself. The rig destroys what its pointers hold.
 */
struct rig {
	struct kunit *test;
	struct simfab_adapter *adapter;
	struct ib_device *device;
	u32 port;	/* of the UD QPs and handles that are made next */
	struct ib_pd *pd;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_ah *ah;
	struct ib_qp *qps[4];
	unsigned int num_qps;
	struct rig_buffer tx;
	struct rig_buffer rx;
	unsigned int violations[SIMFAB_NUM_CHECKS];
	unsigned long events;	/* a bit for each ib_event_type seen */
	atomic_t interrupts;
	bool in_hardirq;	/* where the last completion handler ran */
};

/* A send of the start of the transmit buffer, for a test to alter and post. */
struct rig_send {
	struct ib_ud_wr ud;
	struct ib_sge sge;
};

bool rig_keep_waiting(unsigned int *polls);

/* Wait for @condition, and end the test if it does not come true. */
#define rig_await(rig, condition)					\
do {									\
	unsigned int polls = 0;						\
									\
	while (!(condition))						\
		KUNIT_ASSERT_TRUE_MSG((rig)->test, rig_keep_waiting(&polls), #condition); \
} while (0)

struct rig *rig_create(struct kunit *test, const char *options);
void rig_destroy(struct kunit *test);
void rig_destroy_objects(struct rig *rig);

void rig_activate(struct rig *rig, u32 port);
int rig_write(struct rig *rig, const char *file, const char *text);
void rig_unmap(struct rig *rig, struct rig_buffer *buffer);
void rig_set_address(struct rig *rig, u16 dlid, union ib_gid *dgid);
void rig_create_srq(struct rig *rig);
struct ib_qp *rig_qp(struct rig *rig, enum ib_qp_type type, u32 create_flags);
struct ib_qp *rig_ud(struct rig *rig, u32 create_flags);
struct ib_qp_attr rig_rc_attr(struct ib_qp *peer);
void rig_connect(struct rig *rig, struct ib_qp *qp, struct ib_qp_attr *attr,
		 enum ib_qp_state state);
void rig_rc_pair(struct rig *rig, struct ib_qp **a, struct ib_qp **b);
void rig_move(struct rig *rig, struct ib_qp *qp, enum ib_qp_state state);
enum ib_qp_state rig_state(struct ib_qp *qp);

void rig_prepare(struct rig *rig, struct rig_send *send, struct ib_qp *to, u32 len);
int rig_post(struct rig *rig, struct ib_qp *qp, struct rig_send *send);
int rig_send(struct rig *rig, struct ib_qp *qp, u32 len);
int rig_recv(struct rig *rig, struct ib_qp *qp, u32 len);
struct ib_wc rig_poll(struct rig *rig, struct ib_cq *cq, enum ib_wc_status status);

u64 rig_count(struct rig *rig, enum simfab_kind kind, enum simfab_counter counter);
void rig_expect_violation(struct rig *rig, enum simfab_check check);

#endif
