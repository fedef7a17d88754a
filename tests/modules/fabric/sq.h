/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_SQ_H
#define SIMFAB_SQ_H

#include "adapter.h"
#include "memory.h"

struct simfab_ah;

/**
 * struct simfab_send - a posted send
 * @wr_id: the consumer's identifier
 * @due: when it may be carried out, or 0 for at once
 * @ah: its address handle, until it is retired (datagrams)
 * @to: a copy of that address
 * @remote_qpn: destination QP (datagrams)
 * @remote_qkey: its Q_Key
 * @imm: immediate data
 * @error: the ib_wc_status with which a front end found it unfit, or 0
 * @opcode: as posted
 * @flags: IB_SEND_* flags, as posted
 * @pkey_index: partition (QP1)
 * @mss: segment size (LSO)
 * @copied: bytes copied at post, after the gather list: an LSO header or inline data
 * @ring_bytes: room that its descriptor takes in an mlx5 ring
 * @num_sge: gather entries
 * @sges: the gather list
 */
struct simfab_send {
	u64 wr_id;
	ktime_t due;
	struct simfab_ah *ah;
	struct simfab_address to;
	u32 remote_qpn;
	u32 remote_qkey;
	__be32 imm;
	u8 error;
	u8 opcode;
	u8 flags;
	u16 pkey_index;
	u16 mss;
	u16 copied;
	u16 ring_bytes;
	u16 num_sge;
	struct ib_sge sges[];
};

/**
 * struct simfab_sq - a send queue, under the fabric lock
 * @size: granted limits
 * @ring: work requests; a power of two of them
 * @charge: the memory of @ring
 * @stride: size of each
 * @mask: turns an index into a position in @ring
 * @head: index of the next request to post
 * @next: index of the next request to carry out
 * @tail: index of the oldest request that no polled completion has retired
 * @last_poll: index that follows the last request whose success was polled
 * @ring_bytes: sum of the same field in the requests from @tail to @head
 */
struct simfab_sq {
	struct simfab_sq_size size;
	void *ring;
	struct simfab_charge charge;
	u32 stride;
	u32 mask;
	u32 head;
	u32 next;
	u32 tail;
	u32 last_poll;
	u32 ring_bytes;
};

static inline struct simfab_send *simfab_sq_at(struct simfab_sq *sq, u32 index)
{
	return sq->ring + (index & sq->mask) * sq->stride;
}

static inline void *simfab_send_copy(struct simfab_send *send)
{
	return &send->sges[send->num_sge];
}

int simfab_sq_create(struct simfab_sq *sq, const struct simfab_config *config,
		     const struct ib_qp_init_attr *attr);
void simfab_sq_destroy(struct simfab_sq *sq);
void simfab_sq_retire(struct simfab_sq *sq, u32 until);
void simfab_sq_reset(struct simfab_sq *sq);
void simfab_sq_forget_ah(struct simfab_sq *sq, const struct simfab_ah *ah);

int simfab_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr);

#endif
