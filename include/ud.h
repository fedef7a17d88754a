/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_UD_H
#define IPOIB_UD_H

#include "cq.h"
#include "csum.h"
#include "worker.h"
#include "txring.h"
#include "rxring.h"
#include "wire.h"

/**
 * struct ipoib_ah - an address handle that sends use without a reference
 * @ibah: the handle
 * @last_send: ring position of its latest send; under the UD lock
 * @grace: RCU cookie taken when it was retired
 * @node: in the retired list
 */
struct ipoib_ah {
	struct ib_ah *ibah;
	unsigned int last_send;
	unsigned long grace;
	struct list_head node;
};

/**
 * struct ipoib_ud - the interface's one UD QP
 * @qp: lives as long as the interface, since its number is in the address
 * @txq: the queue that the ring stops and wakes
 * @lock: guards the producer's side of @ring; other queues may need UD too
 * @ring: sends
 * @batch_bytes: added to the ring and not yet posted; under @lock
 * @qkey: the broadcast group's; written under the control mutex
 * @mtu: IP MTU of a datagram; written under the control mutex
 * @waiter: task to kick when the ring has room again
 * @rxring: receives
 * @heard: told of the sender of each multicast
 * @send_depth: size of the next ring; under the control mutex
 * @recv_depth: buffers in @rxring from the next start; under the control mutex
 * @cap: the most that the QP can take
 * @running: between start and stop; under the control mutex
 * @retired: address handles that sends may still use; under the control mutex
 * @sweep: destroys them
 * @repair: revives the QP after an error completion
 * @cq: completions of both directions
 */
struct ipoib_ud {
	struct ib_qp *qp;
	struct netdev_queue *txq;
	spinlock_t lock;	/* see above */
	struct ipoib_txring ring;
	unsigned int batch_bytes;
	u32 qkey;
	unsigned int mtu;
	struct ipoib_task *waiter;
	struct ipoib_rxring rxring;
	void (*heard)(struct ipoib_iface *iface, const struct ipoib_addr *sender, u32 lid);
	unsigned int send_depth;
	unsigned int recv_depth;
	struct ib_qp_cap cap;
	bool running;
	struct list_head retired;
	struct ipoib_task sweep;
	struct ipoib_task repair;
	struct ipoib_cq cq;
};

int ipoib_ud_create(struct ipoib_iface *iface);
void ipoib_ud_destroy(struct ipoib_iface *iface);
int ipoib_ud_start(struct ipoib_iface *iface, u16 pkey_index);
void ipoib_ud_stop(struct ipoib_iface *iface);
int ipoib_ud_set_link(struct ipoib_iface *iface, u32 qkey, unsigned int mtu);

struct ipoib_ah *ipoib_ah_create(struct ipoib_iface *iface, struct rdma_ah_attr *attr);
void ipoib_ah_retire(struct ipoib_iface *iface, struct ipoib_ah *ah);

bool ipoib_ud_send(struct ipoib_iface *iface, struct sk_buff *skb, struct ipoib_ah *ah,
		   u32 qpn, enum ipoib_tx_plan plan);
void ipoib_ud_doorbell(struct ipoib_iface *iface);
void ipoib_ud_await_room(struct ipoib_iface *iface, struct ipoib_task *waiter);

#endif
