// SPDX-License-Identifier: GPL-2.0
/*
 * The link: address, carrier, mode and MTU.
 *
 * An event only says "look again". The link's task reads the port, compares it
 * with what is running and makes up the difference, so any order of events ends
 * in the same state. There is carrier when the interface is up, the port is
 * active, it has our P_Key and GID, the broadcast group is joined, and the net_device
 * shows the address and MTU that follow from those.
 */
#include <linux/rtnetlink.h>

#include "iface.h"
#include "peer.h"

#define IPOIB_START_BACKOFF	(16 * HZ)
#define IPOIB_BREAK_BACKOFF	(4 * HZ)
/* A link that has run for this long starts its count of breaks afresh. */
#define IPOIB_LINK_STEADY	(10 * HZ)
/* No event tells of a port that has its cable back and waits for the SM. */
#define IPOIB_PORT_POLL		(2 * HZ)

static bool ipoib_link_moved(const struct ipoib_link *link, const struct ipoib_port_state *port_state)
{
	return link->lid != port_state->attr.lid || link->pkey != port_state->pkey ||
	       link->pkey_index != port_state->pkey_index || link->gid_index != port_state->gid_index ||
	       memcmp(link->addr.gid, &port_state->gid, sizeof(port_state->gid));
}

static void ipoib_link_move(struct ipoib_link *link, const struct ipoib_port_state *port_state)
{
	link->lid = port_state->attr.lid;
	WRITE_ONCE(link->pkey, port_state->pkey);
	link->pkey_index = port_state->pkey_index;
	link->gid_index = port_state->gid_index;
	memcpy(link->addr.gid, &port_state->gid, sizeof(port_state->gid));
	ipoib_addr_broadcast(&link->broadcast, port_state->pkey);
	link->version++;
}

static int ipoib_link_start(struct ipoib_iface *iface)
{
	int err;

	err = ipoib_ud_start(iface, iface->link.pkey_index);
	if (err)
		return err;
	err = ipoib_mcast_start(iface);
	if (err) {
		ipoib_ud_stop(iface);
		return err;
	}
	iface->link.started = true;
	ipoib_link_log(iface, "started as %pI6c, LID %u, P_Key 0x%04x", iface->link.addr.gid,
		       iface->link.lid, iface->link.pkey);
	return 0;
}

static void ipoib_link_stop(struct ipoib_iface *iface)
{
	struct ipoib_link *link = &iface->link;

	if (!link->started)
		return;
	ipoib_link_log(iface, "stopped");
	link->started = false;
	if (time_after(jiffies, link->breaks.until + IPOIB_LINK_STEADY))
		link->breaks.failures = 0;
	WRITE_ONCE(link->ready, false);
	netif_carrier_off(iface->netdev);
	/* After this nobody sends, and nobody adds a destination. */
	synchronize_net();

	ipoib_peer_remove_all(iface);
	ipoib_mcast_stop(iface);
	ipoib_ud_stop(iface);
}

/* Follows the broadcast group's record, and then lets packets flow. */
static int ipoib_link_finish(struct ipoib_iface *iface)
{
	const struct ib_sa_mcmember_rec *rec = &iface->mcast.bcast_rec;
	struct ipoib_link *link = &iface->link;
	unsigned int old_mtu = iface->ud.mtu;
	int err;

	err = ipoib_ud_set_link(iface, be32_to_cpu(rec->qkey),
				ib_mtu_enum_to_int(rec->mtu) - IPOIB_ENCAP_LEN);
	if (err)
		return err;
	if (iface->ud.mtu != old_mtu)
		link->version++;
	if (link->ready || link->published != link->version)
		return 0;

	/* Pairs with the acquire in ipoib_tx_packet(). */
	smp_store_release(&link->ready, true);
	netif_carrier_on(iface->netdev);
	ipoib_announce_start(iface);
	ipoib_task_schedule(&iface->mcast.sync);
	return 0;
}

static int ipoib_link_update(struct ipoib_iface *iface, struct ipoib_port_state *port_state)
{
	struct ipoib_link *link = &iface->link;
	int err;

	err = ipoib_port_state_read(iface, port_state);
	if (err || !ipoib_port_state_is_usable(port_state) || ipoib_link_moved(link, port_state))
		ipoib_link_stop(iface);
	if (err)
		return err;
	link->sm_lid = port_state->attr.sm_lid;
	link->sm_sl = port_state->attr.sm_sl;
	WRITE_ONCE(link->mbps, ipoib_port_mbps(&port_state->attr));
	if (ipoib_link_moved(link, port_state))
		ipoib_link_move(link, port_state);

	if (link->up && ipoib_port_state_is_usable(port_state) && !link->started)
		return ipoib_backoff_wait(&link->breaks, &link->task) ? -EIO :
		       ipoib_link_start(iface);
	return iface->mcast.bcast_joined ? ipoib_link_finish(iface) : 0;
}

static void ipoib_link_run(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);
	struct ipoib_link *link = &iface->link;
	struct ipoib_port_state port_state;
	int err;

	if (test_and_clear_bit(IPOIB_LINK_BROKEN, &link->events) && link->started) {
		ipoib_link_stop(iface);
		ipoib_backoff_fail(&link->breaks, 0, IPOIB_BREAK_BACKOFF);
	}
	if (test_and_clear_bit(IPOIB_LINK_RESTART, &link->events))
		ipoib_link_stop(iface);
	if (test_and_clear_bit(IPOIB_LINK_NEW_SM, &link->events)) {
		WRITE_ONCE(iface->dests.epoch, iface->dests.epoch + 1);
		ipoib_mcast_retry(iface);
	}

	err = ipoib_link_update(iface, &port_state);
	ipoib_carrier_explain(iface, &port_state, err);
	if (link->up && port_state.attr.state != IB_PORT_ACTIVE)
		ipoib_task_wait_until(task, jiffies + IPOIB_PORT_POLL);
	if (err) {
		ipoib_backoff_fail(&link->backoff, 0, IPOIB_START_BACKOFF);
		ipoib_backoff_wait(&link->backoff, task);
	} else {
		link->backoff.failures = 0;
	}
	if (link->published != link->version)
		schedule_work(&iface->port->rtnl_work);
}

/* Succeeds without a cable or an SM; carrier follows when it can. */
int ipoib_link_up(struct ipoib_iface *iface)
{
	int err;

	ipoib_worker_lock(&iface->worker);
	err = ipoib_cm_listen(iface);
	if (!err) {
		iface->link.up = true;
		netif_tx_start_all_queues(iface->netdev);
		ipoib_task_schedule(&iface->link.task);
	}
	ipoib_worker_unlock(&iface->worker);
	/* The first listener may have taken a REQ before the second failed. */
	if (err)
		ipoib_link_down(iface);
	return err;
}

/* Drops the carrier for a moment, and starts again with the UD rings now asked for. */
void ipoib_link_restart(struct ipoib_iface *iface)
{
	ipoib_assert_worker(iface);

	ipoib_link_stop(iface);
	ipoib_task_schedule(&iface->link.task);
}

void ipoib_link_down(struct ipoib_iface *iface)
{
	struct ipoib_channel *channel;

	ipoib_worker_lock(&iface->worker);
	iface->link.up = false;
	ipoib_cm_unlisten(iface);
	ipoib_link_stop(iface);
	ipoib_carrier_explain(iface, NULL, 0);
	/* REQs may have come in while the link was stopped. */
	ipoib_cm_abort_all(iface);
	netif_tx_disable(iface->netdev);
	ipoib_worker_unlock(&iface->worker);

	ipoib_wait_deferred_frees(&iface->worker);

	ipoib_worker_lock(&iface->worker);
	ipoib_for_each_channel(channel, iface)
		ipoib_channel_close_unused(channel);
	ipoib_worker_unlock(&iface->worker);
}

static unsigned int ipoib_link_mtu(const struct ipoib_iface *iface)
{
	unsigned int datagram = READ_ONCE(iface->ud.mtu);
	unsigned int wanted = iface->link.wanted_mtu ?: datagram;

	return iface->mode == IPOIB_MODE_CONNECTED ? wanted : min(wanted, datagram);
}

/* In datagram mode, more than the broadcast group's MTU is remembered but not used. */
int ipoib_link_change_mtu(struct ipoib_iface *iface, unsigned int mtu)
{
	ASSERT_RTNL();

	if (iface->mode == IPOIB_MODE_DATAGRAM && mtu > iface->port->max_ud_mtu) {
		netdev_warn(iface->netdev, "an MTU above %u needs connected mode\n",
			    iface->port->max_ud_mtu);
		return -EINVAL;
	}
	iface->link.wanted_mtu = mtu;
	WRITE_ONCE(iface->netdev->mtu, ipoib_link_mtu(iface));
	ipoib_link_log(iface, "MTU %u", iface->netdev->mtu);
	return 0;
}

/* The core tells the stack, and calls back as if the operator had asked. */
static int ipoib_link_apply_mtu(struct ipoib_iface *iface)
{
	unsigned int wanted = iface->link.wanted_mtu;
	int err;

	err = dev_set_mtu(iface->netdev, ipoib_link_mtu(iface));
	iface->link.wanted_mtu = wanted;
	return err;
}

static bool ipoib_link_has_mode(const struct ipoib_iface *iface, int mode,
				struct netlink_ext_ack *extack)
{
	if (mode == IPOIB_MODE_DATAGRAM || iface->port->receive_mtu)
		return true;
	NL_SET_ERR_MSG(extack, "Connected mode needs an SRQ or a non-zero max_nonsrq_conn_qp");
	return false;
}

/* The mode and MTU of an interface that is about to be registered. @mtu may be 0. */
int ipoib_link_preset(struct ipoib_iface *iface, int mode, unsigned int mtu,
		      struct netlink_ext_ack *extack)
{
	bool connected = mode == IPOIB_MODE_CONNECTED;
	unsigned int most = connected ? iface->netdev->max_mtu : iface->port->max_ud_mtu;

	if (!ipoib_link_has_mode(iface, mode, extack))
		return -EINVAL;
	if (mtu > most) {
		NL_SET_ERR_MSG(extack, "The MTU is too large for this mode");
		return -EINVAL;
	}
	iface->link.wanted_mtu = !mtu && connected && iface->mode != mode ? most : mtu;
	iface->mode = mode;
	return 0;
}

/* Changes only the choice of route. Open connections may be carrying the peer's packets. */
int ipoib_link_set_mode(struct ipoib_iface *iface, int mode, struct netlink_ext_ack *extack)
{
	unsigned int old_mtu = iface->link.wanted_mtu;
	int old_mode = iface->mode, err;

	ASSERT_RTNL();

	if (mode == old_mode)
		return 0;
	if (!ipoib_link_has_mode(iface, mode, extack))
		return -EINVAL;

	WRITE_ONCE(iface->mode, mode);
	if (mode == IPOIB_MODE_CONNECTED)
		iface->link.wanted_mtu = iface->netdev->max_mtu;
	err = ipoib_link_apply_mtu(iface);
	if (err) {
		NL_SET_ERR_MSG(extack, "The MTU of the new mode was refused");
		WRITE_ONCE(iface->mode, old_mode);
		iface->link.wanted_mtu = old_mtu;
		return err;
	}
	ipoib_link_log(iface, "%s mode", ipoib_mode_names[mode]);
	return 0;
}

/* Shows the stack what the fabric has changed. Notifiers run outside the control mutex. */
void ipoib_link_publish(struct ipoib_iface *iface)
{
	struct net_device *netdev = iface->netdev;
	struct ipoib_link *link = &iface->link;
	struct ipoib_addr addr, broadcast;
	unsigned int version;

	ASSERT_RTNL();

	ipoib_worker_lock(&iface->worker);
	version = link->version;
	addr = link->addr;
	broadcast = link->broadcast;
	ipoib_worker_unlock(&iface->worker);
	if (link->published == version)
		return;

	if (memcmp(netdev->dev_addr, &addr, INFINIBAND_ALEN) ||
	    memcmp(netdev->broadcast, &broadcast, INFINIBAND_ALEN)) {
		dev_addr_set(netdev, (const u8 *)&addr);
		memcpy(netdev->broadcast, &broadcast, INFINIBAND_ALEN);
		call_netdevice_notifiers(NETDEV_CHANGEADDR, netdev);
	}
	ipoib_link_apply_mtu(iface);

	ipoib_worker_lock(&iface->worker);
	link->published = version;
	ipoib_task_schedule(&link->task);
	ipoib_worker_unlock(&iface->worker);
}

/* The net_device has the new address when this returns. */
void ipoib_link_set_guid(struct ipoib_iface *iface, __be64 guid)
{
	ipoib_worker_lock(&iface->worker);
	iface->link.guid = guid;
	iface->link.guid_required = true;
	ipoib_link_run(&iface->link.task);
	ipoib_worker_unlock(&iface->worker);
	ipoib_link_publish(iface);
}

/* Once the UD QP exists, and before the net_device is visible. */
int ipoib_link_set_address(struct ipoib_iface *iface)
{
	struct net_device *netdev = iface->netdev;
	struct ipoib_link *link = &iface->link;
	struct ipoib_port_state port_state;
	int err;

	err = ipoib_port_state_read(iface, &port_state);
	if (err)
		return err;
	ipoib_link_move(link, &port_state);
	ipoib_addr_set_qpn(&link->addr, iface->ud.qp->qp_num);
	/* Exactly this value: some peers compare the whole byte. */
	link->addr.flags = iface->port->receive_mtu ? IPOIB_FLAG_RC : 0;

	dev_addr_set(netdev, (const u8 *)&link->addr);
	memcpy(netdev->broadcast, &link->broadcast, INFINIBAND_ALEN);
	netdev->mtu = ipoib_link_mtu(iface);
	link->published = link->version;
	return 0;
}

void ipoib_link_init(struct ipoib_iface *iface)
{
	ipoib_task_init(&iface->link.task, &iface->worker, ipoib_link_run);
}

void ipoib_link_destroy(struct ipoib_iface *iface)
{
	ipoib_task_stop(&iface->link.task);
}
