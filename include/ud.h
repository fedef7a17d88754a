/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The datagram back end. Everything above it reaches the UD QP through struct ipoib_ud_ops
 * alone. ipoib_ud.c implements that table with verbs, and enhanced/ with the queues of the
 * HCA's driver. netdev/backend.c chooses one, and makes it.
 */
#ifndef IPOIB_UD_H
#define IPOIB_UD_H

#include <linux/indirect_call_wrapper.h>
#include <rdma/ib_sa.h>

#include "iface.h"
#include "tally.h"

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
 * @offloads: the IPOIB_OFFLOAD_* that datagrams can be trusted with
 * @hears_answers: it sees unicast, and so tells of the senders of datagrams and of ARP replies
 * @max_sge: how many gather entries one datagram may use
 * @max_send_depth: the largest TX ring that the operator may ask for
 * @max_recv_depth: the largest RX ring that the operator may ask for
 */
struct ipoib_ud {
	const struct ipoib_ud_ops *ops;
	u32 qpn;
	unsigned int offloads;
	bool hears_answers;
	unsigned int max_sge;
	unsigned int max_send_depth;
	unsigned int max_recv_depth;
};

/* A back end calls this from NAPI for a frame that shows both the address and LID of its sender. */
typedef void (*ipoib_heard_fn)(struct ipoib_iface *iface, const struct ipoib_addr *sender, u32 lid);

/* A unicast datagram has no GRH, and names its sender only this way. */
static inline u64 ipoib_sender_key(u32 lid, u32 qpn)
{
	return (u64)qpn << 32 | lid;
}

/* A back end that sees each datagram calls this from NAPI, for a run of them from one sender. */
typedef void (*ipoib_count_fn)(struct ipoib_iface *iface, u64 sender, struct ipoib_tally received);

/**
 * struct ipoib_ud_ops - the operations of a datagram back end
 * @destroy: Destroy the QP. The back end is stopped and attached to no group.
 * @start: Ready the QP in the partition of iface->link, with the rings that iface->config
 *	asks for. The link calls again after an error. -EINPROGRESS from this or @set_link
 *	means that the back end needs rtnl first.
 * @stop: Undo @start. Nobody is sending any more.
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
 *	Unless more packets follow, it also does the work of @doorbell.
 * @doorbell: Post whatever @send has held back. It follows before BHs are enabled again.
 * @await_room: Schedule the task once a @send that was refused is worth repeating.
 * @may_batch: Tell whether the stack is sure to go on with its burst after this packet, as it
 *	is if the TX queue that this CPU has locked is running, and is not that of a channel.
 *	NULL if @send itself leaves a datagram unposted only on such a queue.
 * @throttle: Stop or wake the TX queue of a channel.
 * @timed_out: Note that the restart which follows is for a stuck TX queue; optional.
 * @lost_pkey: Receive no more on a stopped link, whose slot in the P_Key table may go to another
 *	partition; optional. Returns -EINPROGRESS if that takes the port's rtnl work.
 *
 * The operations down to @set_moderation may sleep. Except for @set_channels, they run under
 * the worker mutex.
 *
 * The rest are the data path's. @send and @doorbell run with BHs off, from ndo_start_xmit on
 * any TX queue or from the worker with no TX queue locked.
 */
struct ipoib_ud_ops {
	void (*destroy)(struct ipoib_ud *ud);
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
		     enum ipoib_tx_plan plan, bool more);
	void (*doorbell)(struct ipoib_ud *ud);
	void (*await_room)(struct ipoib_ud *ud, struct ipoib_task *task);
	bool (*may_batch)(struct ipoib_ud *ud);
	void (*throttle)(struct ipoib_ud *ud, unsigned int channel, bool stop);
	void (*timed_out)(struct ipoib_ud *ud);
	int (*lost_pkey)(struct ipoib_ud *ud);
};

extern const struct ipoib_ud_ops ipoib_enhanced_ops;

int ipoib_verbs_create(struct ipoib_iface *iface, ipoib_heard_fn heard, ipoib_count_fn count);
void ipoib_verbs_free(struct ipoib_ud *ud);

/* Stops or wakes a TX queue on behalf of a channel. */
static inline void ipoib_ud_set_queue(struct net_device *netdev, unsigned int queue, bool stop)
{
	struct netdev_queue *txq = netdev_get_tx_queue(netdev, queue);

	/* The worker can stop a queue that has long been idle, which the watchdog must not see. */
	txq_trans_cond_update(txq);
	if (stop)
		netif_tx_stop_queue(txq);
	else
		netif_tx_wake_queue(txq);
}

/* These are declared only for ipoib_ud_call(). */
u16 ipoib_verbs_select_queue(struct ipoib_ud *ud, struct sk_buff *skb, int channel);
bool ipoib_verbs_send(struct ipoib_ud *ud, struct sk_buff *skb, struct ipoib_ah *ah, u32 qpn,
		      enum ipoib_tx_plan plan, bool more);
void ipoib_verbs_doorbell(struct ipoib_ud *ud);
bool ipoib_verbs_may_batch(struct ipoib_ud *ud);
u16 ipoib_enhanced_select_queue(struct ipoib_ud *ud, struct sk_buff *skb, int channel);
bool ipoib_enhanced_send(struct ipoib_ud *ud, struct sk_buff *skb, struct ipoib_ah *ah, u32 qpn,
			 enum ipoib_tx_plan plan, bool more);
void ipoib_enhanced_doorbell(struct ipoib_ud *ud);

static inline bool ipoib_ud_may_batch(struct ipoib_ud *ud)
{
	return !ud->ops->may_batch ||
	       INDIRECT_CALL_1(ud->ops->may_batch, ipoib_verbs_may_batch, ud);
}

/* Calls a per-packet operation, without a retpoline. */
#define ipoib_ud_call(iface, op, ...)							\
	({										\
		struct ipoib_ud *__ud = READ_ONCE((iface)->ud);				\
											\
		INDIRECT_CALL_2(__ud->ops->op, ipoib_verbs_##op, ipoib_enhanced_##op,	\
				__ud, ##__VA_ARGS__);					\
	})

#endif
