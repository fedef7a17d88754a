// SPDX-License-Identifier: GPL-2.0
/*
 * The link: its address and its carrier.
 *
 * An event only says "look again". The link's task reads the port, compares it with what is
 * running and makes up the difference, so any order of events ends in the same state. There
 * is carrier when the interface is up, the port is active and has our P_Key and GID, the
 * broadcast group is joined, and the net_device shows the address and MTU that follow.
 */
#include <linux/rtnetlink.h>

#include "link.h"
#include "ah.h"
#include "log.h"
#include "mcast.h"
#include "mode.h"
#include "params.h"
#include "priv.h"
#include "xmit.h"

#define IPOIB_START_BACKOFF	(16 * HZ)
#define IPOIB_BREAK_BACKOFF	(4 * HZ)
/* A link that has run for this long starts its count of breaks afresh. */
#define IPOIB_LINK_STEADY	(10 * HZ)
/* No event tells of a port that has its cable back and waits for the SM, so we poll. */
#define IPOIB_PORT_POLL		(2 * HZ)

static struct ipoib_link *ipoib_link(struct ipoib_iface *iface)
{
	return &ipoib_priv(iface)->link;
}

static bool ipoib_link_moved(struct ipoib_iface *iface, const struct ipoib_port_state *state)
{
	const struct ipoib_link_attr *attr = &iface->link;

	return attr->lid != state->attr.lid || attr->pkey != state->pkey ||
	       attr->pkey_index != state->pkey_index || attr->gid_index != state->gid_index ||
	       memcmp(attr->addr.gid, &state->gid, sizeof(state->gid));
}

static void ipoib_link_move(struct ipoib_iface *iface, const struct ipoib_port_state *state)
{
	struct ipoib_link_attr *attr = &iface->link;

	WRITE_ONCE(attr->lid, state->attr.lid);
	WRITE_ONCE(attr->pkey, state->pkey);
	attr->pkey_index = state->pkey_index;
	attr->gid_index = state->gid_index;
	memcpy(attr->addr.gid, &state->gid, sizeof(state->gid));
	ipoib_addr_set_link(&attr->broadcast, state->pkey);
	ipoib_link(iface)->version++;
}

static int ipoib_link_start(struct ipoib_iface *iface)
{
	struct ipoib_link_attr *attr = &iface->link;
	struct ipoib_ud *ud = iface->ud;
	int err;

	err = ud->ops->start(ud);
	if (err)
		return err;
	err = ipoib_mcast_start(iface);
	if (err) {
		ud->ops->stop(ud);
		return err;
	}
	attr->started = true;
	ipoib_log_link(iface, "started as %pI6c, LID %u, P_Key 0x%04x", attr->addr.gid, attr->lid,
		       attr->pkey);
	return 0;
}

static void ipoib_link_stop(struct ipoib_iface *iface)
{
	struct ipoib_link *link = ipoib_link(iface);

	if (!iface->link.started)
		return;
	ipoib_log_link(iface, "stopped");
	iface->link.started = false;
	if (time_after(jiffies, link->breaks.until + IPOIB_LINK_STEADY))
		ipoib_backoff_reset(&link->breaks);
	WRITE_ONCE(iface->link.ready, false);
	netif_carrier_off(iface->netdev);
	ipoib_announce_stop(iface);
	/* After this nobody sends, and nobody adds a destination. */
	synchronize_net();

	ipoib_peer_remove_all(iface);
	ipoib_mcast_stop(iface);
	iface->ud->ops->stop(iface->ud);
	ipoib_ahs_link_stopped(iface);
}

/* Follows the broadcast group's record, and then lets packets flow. */
static int ipoib_link_finish(struct ipoib_iface *iface, const struct ib_sa_mcmember_rec *rec)
{
	unsigned int mtu = min(ib_mtu_enum_to_int(rec->mtu) - IPOIB_ENCAP_LEN,
			       iface->port->max_ud_mtu);
	struct ipoib_link *link = ipoib_link(iface);
	int err;

	iface->link.traffic_class = rec->traffic_class;
	err = iface->ud->ops->set_link(iface->ud, be32_to_cpu(rec->qkey), mtu);
	if (err && err != -EINPROGRESS)
		return err;
	if (iface->link.mtu != mtu) {
		WRITE_ONCE(iface->link.mtu, mtu);
		link->version++;
	}
	if (err || iface->link.ready || link->published != link->version)
		return err;

	/* Pairs with the acquire in ipoib_tx_packet(). */
	smp_store_release(&iface->link.ready, true);
	netif_carrier_on(iface->netdev);
	ipoib_announce_start(iface);
	ipoib_mcast_schedule_sync(iface);
	return 0;
}

static int ipoib_link_update(struct ipoib_iface *iface, struct ipoib_port_state *state)
{
	const struct ipoib_broadcast *bcast = ipoib_mcast_broadcast(iface);
	struct ipoib_link *link = ipoib_link(iface);
	unsigned int mbps;
	int err;

	err = ipoib_port_state_read(iface, state);
	if (err || !ipoib_port_state_is_usable(state) || ipoib_link_moved(iface, state))
		ipoib_link_stop(iface);
	if (err)
		return err;
	WRITE_ONCE(iface->link.lmc, state->attr.lmc);
	iface->link.sm_lid = state->attr.sm_lid;
	iface->link.sm_sl = state->attr.sm_sl;
	mbps = ipoib_port_mbps(&state->attr);
	if (state->attr.state == IB_PORT_ACTIVE)
		ipoib_health_note_rate(iface, mbps);
	if (iface->link.mbps != mbps) {
		WRITE_ONCE(iface->link.mbps, mbps);
		ipoib_port_schedule_rtnl_work(iface->port);
	}
	if (ipoib_link_moved(iface, state))
		ipoib_link_move(iface, state);

	if (link->suspended)
		return 0;
	if (!state->has_pkey && iface->ud->ops->lost_pkey)
		return iface->ud->ops->lost_pkey(iface->ud);
	if (link->up && ipoib_port_state_is_usable(state) && !iface->link.started)
		return ipoib_backoff_wait(&link->breaks, &iface->link_task) ? -EIO :
		       ipoib_link_start(iface);
	return bcast->joined ? ipoib_link_finish(iface, &bcast->rec) : 0;
}

static void ipoib_link_run(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);
	struct ipoib_link *link = ipoib_link(iface);
	unsigned long *events = &iface->link_events;
	struct ipoib_port_state state;
	bool needs_rtnl;
	int err;

	clear_bit(IPOIB_LINK_CHANGED, events);
	if (test_and_clear_bit(IPOIB_LINK_BROKEN, events) && iface->link.started) {
		ipoib_link_stop(iface);
		ipoib_backoff_fail(&link->breaks, 0, IPOIB_BREAK_BACKOFF);
	}
	if (test_and_clear_bit(IPOIB_LINK_RESTART, events))
		ipoib_link_stop(iface);
	if (test_and_clear_bit(IPOIB_LINK_NEW_SM, events)) {
		WRITE_ONCE(iface->link.sa_epoch, iface->link.sa_epoch + 1);
		ipoib_mcast_retry(iface);
	}

	err = ipoib_link_update(iface, &state);
	needs_rtnl = err == -EINPROGRESS;
	if (needs_rtnl)
		err = 0;
	/* The provider drops and restores the carrier when it rebuilds its queues. */
	if (iface->link.ready)
		netif_carrier_on(iface->netdev);
	else
		netif_carrier_off(iface->netdev);
	ipoib_carrier_explain(iface, &state, err);
	if (link->up && state.attr.state != IB_PORT_ACTIVE)
		ipoib_task_wait_until(task, jiffies + IPOIB_PORT_POLL);
	if (err) {
		ipoib_backoff_fail(&link->backoff, 0, IPOIB_START_BACKOFF);
		ipoib_backoff_wait(&link->backoff, task);
	} else if (!needs_rtnl) {
		ipoib_backoff_reset(&link->backoff);
	}
	if (needs_rtnl || link->published != link->version)
		ipoib_port_schedule_rtnl_work(iface->port);
}

/* Succeeds without a cable or an SM. The carrier follows when it can. */
int ipoib_link_up(struct ipoib_iface *iface)
{
	int err;

	ipoib_worker_lock(&iface->worker);
	err = ipoib_cm_listen(iface);
	if (!err) {
		ipoib_link(iface)->up = true;
		netif_tx_start_all_queues(iface->netdev);
		ipoib_task_schedule(&iface->link_task);
	}
	ipoib_worker_unlock(&iface->worker);
	/* The first listener may have taken a REQ before the second failed. */
	if (err)
		ipoib_link_down(iface);
	return err;
}

/*
 * Has the worker stop a link that is about to be closed. Stopping waits for several RCU grace
 * periods, and links that stop at the same time share them. ipoib_link_down() must follow
 * before rtnl is released. It finishes whatever the worker has not yet done.
 */
void ipoib_link_begin_down(struct ipoib_iface *iface)
{
	ASSERT_RTNL();

	ipoib_worker_lock(&iface->worker);
	if (ipoib_link(iface)->up)
		ipoib_link_notify(iface, IPOIB_LINK_RESTART);
	ipoib_link(iface)->up = false;
	ipoib_worker_unlock(&iface->worker);
}

void ipoib_link_down(struct ipoib_iface *iface)
{
	ipoib_worker_lock(&iface->worker);
	ipoib_link(iface)->up = false;
	ipoib_cm_unlisten(iface);
	ipoib_link_stop(iface);
	ipoib_carrier_explain(iface, NULL, 0);
	/* REQs may have come in while the link was stopped. */
	ipoib_cm_abort_all(iface);
	netif_tx_disable(iface->netdev);
	ipoib_worker_unlock(&iface->worker);

	ipoib_wait_deferred_frees(&iface->worker);

	ipoib_worker_lock(&iface->worker);
	ipoib_channels_close_unused(iface);
	ipoib_worker_unlock(&iface->worker);
}

/* Drops the carrier for a moment, and starts again with the ring sizes now asked for. */
void ipoib_link_restart(struct ipoib_iface *iface)
{
	ipoib_assert_worker(iface);

	ipoib_link_stop(iface);
	ipoib_task_schedule(&iface->link_task);
}

/* Takes the link off its back end, until ipoib_link_resume(). Both run under rtnl. */
void ipoib_link_suspend(struct ipoib_iface *iface)
{
	ipoib_worker_lock(&iface->worker);
	ipoib_link(iface)->suspended = true;
	ipoib_cm_unlisten(iface);
	ipoib_link_stop(iface);
	ipoib_cm_abort_all(iface);
	ipoib_worker_unlock(&iface->worker);
}

/* The back end may be another now, with another QP. If it @failed to change, the link pauses. */
void ipoib_link_resume(struct ipoib_iface *iface, bool failed)
{
	struct ipoib_link *link = ipoib_link(iface);

	ipoib_worker_lock(&iface->worker);
	link->suspended = false;
	if (failed) {
		ipoib_backoff_fail(&link->breaks, HZ, IPOIB_START_BACKOFF);
	} else {
		ipoib_addr_set_qpn(&iface->link.addr, iface->ud->qpn);
		link->version++;
	}
	if (link->up) {
		if (ipoib_cm_listen(iface))
			netdev_warn(iface->netdev, "no connection is accepted until the next opening\n");
		netif_tx_start_all_queues(iface->netdev);
	}
	ipoib_task_schedule(&iface->link_task);
	ipoib_worker_unlock(&iface->worker);
}

static void ipoib_link_show_broadcast(struct ipoib_iface *iface, const struct ipoib_addr *broadcast)
{
	ipoib_link(iface)->shown_broadcast = *broadcast;
	memcpy(iface->netdev->broadcast, broadcast, INFINIBAND_ALEN);
}

/* Shows the stack the link's addresses. Notifiers run outside the worker mutex. */
static void ipoib_link_publish_addresses(struct ipoib_iface *iface)
{
	struct net_device *netdev = iface->netdev;
	struct ipoib_addr addr, broadcast;

	ASSERT_RTNL();

	ipoib_worker_lock(&iface->worker);
	addr = iface->link.addr;
	broadcast = iface->link.broadcast;
	ipoib_worker_unlock(&iface->worker);

	if (memcmp(netdev->dev_addr, &addr, INFINIBAND_ALEN) ||
	    memcmp(netdev->broadcast, &broadcast, INFINIBAND_ALEN)) {
		dev_addr_set(netdev, (const u8 *)&addr);
		ipoib_link_show_broadcast(iface, &broadcast);
		call_netdevice_notifiers(NETDEV_CHANGEADDR, netdev);
	}
}

/*
 * Shows the stack what the fabric has changed. A new MTU may take the net_device's own lock,
 * so this runs only in the port's rtnl work.
 */
void ipoib_link_publish(struct ipoib_iface *iface)
{
	struct ipoib_link *link = ipoib_link(iface);
	unsigned int version;

	ipoib_worker_lock(&iface->worker);
	version = link->version;
	ipoib_worker_unlock(&iface->worker);
	if (link->published == version)
		return;

	ipoib_link_publish_addresses(iface);
	ipoib_mode_apply_mtu(iface);

	ipoib_worker_lock(&iface->worker);
	link->published = version;
	ipoib_task_schedule(&iface->link_task);
	ipoib_worker_unlock(&iface->worker);
}

/* Chooses the partition of a child that is not yet registered. */
void ipoib_link_preset_pkey(struct ipoib_iface *iface, u16 pkey)
{
	iface->link.pkey = pkey | IPOIB_PKEY_FULL;
}

/* Chooses the GUID of a child that is not yet registered. */
void ipoib_link_preset_guid(struct ipoib_iface *iface, __be64 guid, bool required)
{
	ipoib_link(iface)->guid = guid;
	ipoib_link(iface)->guid_required = required;
}

/* The net_device has the new address when this returns. */
void ipoib_link_set_guid(struct ipoib_iface *iface, __be64 guid)
{
	ipoib_worker_lock(&iface->worker);
	ipoib_link_preset_guid(iface, guid, true);
	ipoib_link_run(&iface->link_task);
	ipoib_worker_unlock(&iface->worker);
	ipoib_link_publish_addresses(iface);
}

/*
 * Moves the link to the broadcast group that the operator has chosen, usually for a wider
 * scope (RFC 4391 section 4.1). The core has already written the address to the net_device
 * and lets no driver refuse it, so one that cannot be used is logged and overwritten.
 */
void ipoib_link_follow_broadcast(struct ipoib_iface *iface)
{
	struct net_device *netdev = iface->netdev;
	struct ipoib_link *link = ipoib_link(iface);
	struct ipoib_addr group;

	ASSERT_RTNL();

	memcpy(&group, netdev->broadcast, INFINIBAND_ALEN);
	if (!memcmp(&group, &link->shown_broadcast, INFINIBAND_ALEN))
		return;
	link->shown_broadcast = group;

	ipoib_worker_lock(&iface->worker);
	if (!ipoib_addr_is_multicast(&group))
		group = iface->link.broadcast;
	ipoib_addr_set_link(&group, iface->link.pkey);
	if (ipoib_addr_cmp(&group, &iface->link.broadcast)) {
		ipoib_link_restart(iface);
		iface->link.broadcast = group;
	}
	link->version++;
	ipoib_worker_unlock(&iface->worker);

	if (memcmp(&group, netdev->broadcast, INFINIBAND_ALEN))
		netdev_warn(netdev, "the broadcast address must be a multicast group with our P_Key; using %*phC\n",
			    INFINIBAND_ALEN, &group);
	ipoib_link_publish_addresses(iface);
	ipoib_port_schedule_rtnl_work(iface->port);
}

/* Gives the net_device its first address, once the UD QP exists and before anyone can see it. */
int ipoib_link_create(struct ipoib_iface *iface)
{
	struct ipoib_link_attr *attr = &iface->link;
	struct net_device *netdev = iface->netdev;
	struct ipoib_port_state state;
	int err;

	err = ipoib_port_state_read(iface, &state);
	if (err)
		return err;
	/* "ip link add" may have chosen the broadcast group. */
	memcpy(&attr->broadcast, netdev->broadcast, INFINIBAND_ALEN);
	if (!ipoib_addr_is_multicast(&attr->broadcast)) {
		ipoib_addr_broadcast(&attr->broadcast, state.pkey);
		if (ipoib_defaults.scope)
			ipoib_addr_set_scope(&attr->broadcast, ipoib_defaults.scope);
	}
	ipoib_link_move(iface, &state);
	ipoib_addr_set_qpn(&attr->addr, iface->ud->qpn);
	/* No other flag may be set, since some peers compare the whole byte. */
	attr->addr.flags = iface->port->receive_mtu ? IPOIB_FLAG_RC : 0;
	attr->mtu = iface->port->max_ud_mtu;

	dev_addr_set(netdev, (const u8 *)&attr->addr);
	ipoib_link_show_broadcast(iface, &attr->broadcast);
	netdev->mtu = ipoib_mode_mtu(iface);
	ipoib_link(iface)->published = ipoib_link(iface)->version;

	ipoib_task_init(&iface->link_task, &iface->worker, ipoib_link_run);
	ipoib_carrier_init(iface);
	ipoib_announce_init(iface);
	return 0;
}

void ipoib_link_destroy(struct ipoib_iface *iface)
{
	ipoib_announce_destroy(iface);
	ipoib_task_stop(&iface->link_task);
}
