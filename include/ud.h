/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The datagram back end. Everything above it reaches the UD QP through struct ipoib_ud_ops
 * alone. ipoib_ud.c implements that table with verbs. The table is shaped so that an HCA
 * driver's own queues (struct rdma_netdev) can implement it too.
 */
#ifndef IPOIB_UD_H
#define IPOIB_UD_H

#include <linux/indirect_call_wrapper.h>
#include <rdma/ib_sa.h>

#include "iface.h"

/* The channel argument of select_queue() for a packet that no connection will carry. */
#define IPOIB_NO_CHANNEL (-1)

/**
 * struct ipoib_ah - an address handle, which sends use under RCU without a reference
 * @ibah: the handle itself
 * @last_send: the back end's record of the latest send, for its ah_in_use()
 */
struct ipoib_ah {
	struct ib_ah *ibah;
	unsigned int last_send;
};

/**
 * struct ipoib_ud - what every back end tells the rest of the driver; fixed at creation
 * @ops: the back end's operations
 * @qpn: the number of the UD QP, which is part of the link address
 * @max_sge: how many gather entries one datagram may use
 * @max_send_depth: the largest TX ring that the operator may ask for
 * @max_recv_depth: the largest RX ring that the operator may ask for
 */
struct ipoib_ud {
	const struct ipoib_ud_ops *ops;
	u32 qpn;
	unsigned int max_sge;
	unsigned int max_send_depth;
	unsigned int max_recv_depth;
};

/* A back end calls this from NAPI for a frame that shows both the address and LID of its sender. */
typedef void (*ipoib_heard_fn)(struct ipoib_iface *iface, const struct ipoib_addr *sender, u32 lid);

/**
 * struct ipoib_ud_ops - the operations of a datagram back end
 * @create: Make the UD QP and the TX queues, and set iface->ud. The QPN never changes.
 *	The TX ring may have to be smaller than iface->config asks for.
 * @destroy: Destroy the QP. The back end is stopped and attached to no group.
 * @free: Free the memory, an RCU grace period after @destroy or after a @create that failed.
 * @start: Ready the QP in the partition of iface->link, with the rings that iface->config
 *	asks for. The link calls again after an error.
 * @stop: Reset the QP and drop what is in flight. Nobody is sending any more.
 * @set_link: Take over the Q_Key and the IP MTU of the broadcast group.
 * @attach: Receive the group of @rec. The record has the Q_Key as well as the MGID and MLID.
 * @detach: Stop receiving a group. The caller tries again after an error.
 * @ah_in_use: Tell whether the HCA may still read an address handle that nobody sends on.
 * @set_channels: Provide TX queues for that many channels; under rtnl alone.
 * @set_moderation: Apply interrupt moderation to the datagram queues.
 * @select_queue: Return the TX queue of a datagram, or of a packet for a channel. Only the
 *	back end knows how the TX queues are numbered.
 * @send: Consume a packet that starts with a struct ipoib_header and needs no more from the
 *	CPU, and return true. Or return false and leave it alone, if it cannot be sent now.
 * @doorbell: Post whatever @send has held back. It follows before BHs are enabled again.
 * @await_room: Schedule the task once a @send that was refused is worth repeating.
 * @may_batch: Tell whether the stack is sure to go on with its burst after this packet, as it
 *	is if the TX queue that this CPU has locked is running, and is not that of a channel.
 * @throttle: Stop or wake the TX queue of a channel.
 *
 * The operations down to @set_moderation may sleep. Except for @create, @free and
 * @set_channels, they run under the worker mutex.
 *
 * The rest are the data path's. @send and @doorbell run with BHs off, from ndo_start_xmit on
 * any TX queue or from the worker with no TX queue locked.
 */
struct ipoib_ud_ops {
	int (*create)(struct ipoib_iface *iface, ipoib_heard_fn heard);
	void (*destroy)(struct ipoib_ud *ud);
	void (*free)(struct ipoib_ud *ud);
	int (*start)(struct ipoib_ud *ud);
	void (*stop)(struct ipoib_ud *ud);
	int (*set_link)(struct ipoib_ud *ud, u32 qkey, unsigned int mtu);
	int (*attach)(struct ipoib_ud *ud, const struct ib_sa_mcmember_rec *rec);
	int (*detach)(struct ipoib_ud *ud, union ib_gid mgid, u16 mlid);
	bool (*ah_in_use)(struct ipoib_ud *ud, const struct ipoib_ah *ah);
	int (*set_channels)(struct ipoib_ud *ud, unsigned int nr_channels);
	int (*set_moderation)(struct ipoib_ud *ud, struct ipoib_moderation moderation);

	u16 (*select_queue)(struct ipoib_ud *ud, struct sk_buff *skb, int channel);
	bool (*send)(struct ipoib_ud *ud, struct sk_buff *skb, struct ipoib_ah *ah, u32 qpn,
		     enum ipoib_tx_plan plan);
	void (*doorbell)(struct ipoib_ud *ud);
	void (*await_room)(struct ipoib_ud *ud, struct ipoib_task *task);
	bool (*may_batch)(struct ipoib_ud *ud);
	void (*throttle)(struct ipoib_ud *ud, unsigned int channel, bool stop);
};

extern const struct ipoib_ud_ops ipoib_verbs_ops;

/* These are declared only for ipoib_ud_call(). */
u16 ipoib_verbs_select_queue(struct ipoib_ud *ud, struct sk_buff *skb, int channel);
bool ipoib_verbs_send(struct ipoib_ud *ud, struct sk_buff *skb, struct ipoib_ah *ah, u32 qpn,
		      enum ipoib_tx_plan plan);
void ipoib_verbs_doorbell(struct ipoib_ud *ud);
bool ipoib_verbs_may_batch(struct ipoib_ud *ud);

/* Calls a per-packet operation, without a retpoline if the back end is verbs. */
#define ipoib_ud_call(iface, op, ...)							\
	({										\
		struct ipoib_ud *__ud = (iface)->ud;					\
											\
		INDIRECT_CALL_1(__ud->ops->op, ipoib_verbs_##op, __ud, ##__VA_ARGS__);	\
	})

#endif
