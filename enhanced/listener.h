/* SPDX-License-Identifier: GPL-2.0 */
/* A small UD QP that learns the LIDs of peers. The functions run under the worker mutex. */
#ifndef IPOIB_LISTENER_H
#define IPOIB_LISTENER_H

#include "cq.h"
#include "ud.h"

#define IPOIB_LISTENER_DEPTH 31

/* One receive, which keeps only its GRH. */
struct ipoib_listener_slot {
	struct ib_cqe cqe;
};

/**
 * struct ipoib_listener - a second receiver of the groups that address resolution uses
 * @cq: the completions of @qp
 * @qp: the QP, which never sends
 * @heard: told of the sender of each packet
 * @groups: the groups that @qp is attached to
 * @buffer: a GRH for each of @slots, and then room for one payload, which they all share
 * @dma: the DMA address of @buffer
 * @slots: the receives
 */
struct ipoib_listener {
	struct ipoib_cq cq;
	struct ib_qp *qp;
	ipoib_heard_fn heard;
	struct list_head groups;
	struct ib_grh *buffer;
	u64 dma;
	struct ipoib_listener_slot slots[IPOIB_LISTENER_DEPTH];
};

int ipoib_listener_create(struct ipoib_listener *listener, struct ipoib_iface *iface,
			  ipoib_heard_fn heard);
void ipoib_listener_destroy(struct ipoib_listener *listener);
int ipoib_listener_start(struct ipoib_listener *listener, u32 qkey);
void ipoib_listener_stop(struct ipoib_listener *listener);
int ipoib_listener_attach(struct ipoib_listener *listener, union ib_gid *mgid, u16 mlid);
int ipoib_listener_detach(struct ipoib_listener *listener, union ib_gid *mgid);

#endif
