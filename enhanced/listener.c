// SPDX-License-Identifier: GPL-2.0
/*
 * The provider passes datagrams straight to the stack, so we would never see that a peer has a
 * new LID. A QP of our own therefore receives a copy of each broadcast and of each neighbour
 * solicitation, and reads only who sent it. A copy that finds no buffer costs nothing, and the
 * stack still gets the packet.
 */
#include <net/addrconf.h>

#include "listener.h"
#include "qp.h"
#include "stats.h"

#define IPOIB_LISTENER_GRHS (IPOIB_LISTENER_DEPTH * sizeof(struct ib_grh))

struct ipoib_listener_group {
	struct list_head node;
	union ib_gid mgid;
	u16 mlid;
};

static struct ib_device *ipoib_listener_ibdev(const struct ipoib_listener *listener)
{
	return listener->cq.iface->port->ibdev;
}

static size_t ipoib_listener_size(const struct ipoib_listener *listener)
{
	return IPOIB_LISTENER_GRHS + IPOIB_ENCAP_LEN + listener->cq.iface->port->max_ud_mtu;
}

static int ipoib_listener_post(struct ipoib_listener *listener, unsigned int index)
{
	u32 lkey = listener->qp->pd->local_dma_lkey;
	struct ib_sge sge[] = {
		{ listener->dma + index * sizeof(struct ib_grh), sizeof(struct ib_grh), lkey },
		{ listener->dma + IPOIB_LISTENER_GRHS,
		  ipoib_listener_size(listener) - IPOIB_LISTENER_GRHS, lkey },
	};
	struct ib_recv_wr wr = {
		.wr_cqe		= &listener->slots[index].cqe,
		.sg_list	= sge,
		.num_sge	= ARRAY_SIZE(sge),
	};

	return ib_post_recv(listener->qp, &wr, NULL);
}

static void ipoib_listener_received(struct ib_cq *ibcq, struct ib_wc *wc)
{
	struct ipoib_listener *listener = container_of(ibcq->cq_context, struct ipoib_listener, cq);
	unsigned int index = container_of(wc->wr_cqe, struct ipoib_listener_slot, cqe) -
			     listener->slots;
	struct ipoib_addr sender __aligned(4) = {};
	struct ipoib_iface *iface = listener->cq.iface;

	if (wc->status == IB_WC_SUCCESS && wc->wc_flags & IB_WC_GRH) {
		ipoib_addr_set_qpn(&sender, wc->src_qp);
		memcpy(sender.gid, &listener->buffer[index].sgid, sizeof(sender.gid));
		listener->heard(iface, &sender, wc->slid);
	}
	if (wc->status == IB_WC_WR_FLUSH_ERR || ipoib_listener_post(listener, index))
		ipoib_link_notify(iface, IPOIB_LINK_BROKEN);
}

static void ipoib_listener_batch_done(struct ipoib_cq *cq)
{
}

static int ipoib_listener_reset(struct ipoib_listener *listener)
{
	int err = ipoib_qp_move(listener->qp, IB_QPS_RESET, 0);

	if (!err)
		ipoib_cq_discard(&listener->cq);
	return err;
}

int ipoib_listener_start(struct ipoib_listener *listener, u32 qkey)
{
	const struct ipoib_iface *iface = listener->cq.iface;
	struct ib_qp_attr attr = {
		.qp_state	= IB_QPS_INIT,
		.pkey_index	= iface->link.pkey_index,
		.port_num	= iface->port->num,
		.qkey		= qkey,
	};
	unsigned int i;
	int err;

	err = ipoib_listener_reset(listener) ?:
	      ib_modify_qp(listener->qp, &attr,
			   IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY);
	for (i = 0; i < IPOIB_LISTENER_DEPTH && !err; i++)
		err = ipoib_listener_post(listener, i);
	err = err ?: ipoib_qp_move(listener->qp, IB_QPS_RTR, 0);
	if (!err)
		ipoib_cq_start(&listener->cq);
	return err;
}

void ipoib_listener_stop(struct ipoib_listener *listener)
{
	ipoib_cq_stop(&listener->cq);
	ipoib_listener_reset(listener);
}

/* An IPv6 group's MGID ends in the last 80 bits of its address (RFC 4391 section 4). */
static bool ipoib_listener_wants(const struct ipoib_listener *listener, const union ib_gid *mgid)
{
	struct in6_addr ip = { .s6_addr = { 0xff, 0x02 } };

	if (!memcmp(mgid, listener->cq.iface->link.broadcast.gid, sizeof(*mgid)))
		return true;
	memcpy(&ip.s6_addr[6], &mgid->raw[6], 10);
	return mgid->raw[2] == 0x60 &&
	       (ipv6_addr_is_ll_all_nodes(&ip) || ipv6_addr_is_solict_mult(&ip));
}

static struct ipoib_listener_group *ipoib_listener_find(struct ipoib_listener *listener,
							const union ib_gid *mgid)
{
	struct ipoib_listener_group *group;

	list_for_each_entry(group, &listener->groups, node)
		if (!memcmp(&group->mgid, mgid, sizeof(*mgid)))
			return group;
	return NULL;
}

/* Succeeds at once for a group that address resolution does not use. */
int ipoib_listener_attach(struct ipoib_listener *listener, union ib_gid *mgid, u16 mlid)
{
	struct ipoib_listener_group *group;
	int err;

	if (!ipoib_listener_wants(listener, mgid) || ipoib_listener_find(listener, mgid))
		return 0;
	group = kmalloc(sizeof(*group), GFP_KERNEL);
	if (!group)
		return -ENOMEM;
	err = ib_attach_mcast(listener->qp, mgid, mlid);
	if (err) {
		kfree(group);
		return err;
	}
	group->mgid = *mgid;
	group->mlid = mlid;
	list_add(&group->node, &listener->groups);
	return 0;
}

/* Succeeds at once for a group that the listener is not attached to. */
int ipoib_listener_detach(struct ipoib_listener *listener, union ib_gid *mgid)
{
	struct ipoib_listener_group *group = ipoib_listener_find(listener, mgid);
	int err = group ? ib_detach_mcast(listener->qp, mgid, group->mlid) : 0;

	if (group && !err) {
		list_del(&group->node);
		kfree(group);
	}
	return err;
}

static int ipoib_listener_create_qp(struct ipoib_listener *listener)
{
	struct ib_qp_init_attr attr = {
		.send_cq		= listener->cq.ibcq,
		.recv_cq		= listener->cq.ibcq,
		.cap.max_recv_wr	= IPOIB_LISTENER_DEPTH,
		.cap.max_recv_sge	= 2,
		.qp_type		= IB_QPT_UD,
	};

	listener->qp = ib_create_qp(listener->cq.iface->port->pd, &attr);
	return PTR_ERR_OR_ZERO(listener->qp);
}

static void ipoib_listener_free_buffer(struct ipoib_listener *listener)
{
	dma_free_coherent(ipoib_listener_ibdev(listener)->dma_device, ipoib_listener_size(listener),
			  listener->buffer, listener->dma);
}

/* This alone runs without the worker mutex. */
int ipoib_listener_create(struct ipoib_listener *listener, struct ipoib_iface *iface,
			  ipoib_heard_fn heard)
{
	unsigned int i;
	dma_addr_t dma;
	int err = -ENOMEM;

	listener->heard = heard;
	INIT_LIST_HEAD(&listener->groups);
	for (i = 0; i < IPOIB_LISTENER_DEPTH; i++)
		listener->slots[i].cqe.done = ipoib_listener_received;
	ipoib_cq_init(&listener->cq, iface, IPOIB_UD_QUEUE, ipoib_listener_batch_done);

	/* The HCA writes to one part of the buffer while we read another. */
	listener->buffer = dma_alloc_coherent(iface->port->ibdev->dma_device,
					      ipoib_listener_size(listener), &dma, GFP_KERNEL);
	if (!listener->buffer)
		goto uninit_cq;
	listener->dma = dma;
	err = ipoib_cq_create(&listener->cq, IPOIB_LISTENER_DEPTH);
	if (err)
		goto free_buffer;
	err = ipoib_listener_create_qp(listener);
	if (err)
		goto destroy_cq;
	return 0;

destroy_cq:
	ipoib_cq_destroy(&listener->cq);
free_buffer:
	ipoib_listener_free_buffer(listener);
uninit_cq:
	ipoib_cq_uninit(&listener->cq);
	return err;
}

void ipoib_listener_destroy(struct ipoib_listener *listener)
{
	struct ipoib_listener_group *group, *next;

	list_for_each_entry_safe(group, next, &listener->groups, node) {
		ib_detach_mcast(listener->qp, &group->mgid, group->mlid);
		kfree(group);
	}
	ib_destroy_qp(listener->qp);
	ipoib_cq_destroy(&listener->cq);
	ipoib_listener_free_buffer(listener);
	ipoib_cq_uninit(&listener->cq);
}
