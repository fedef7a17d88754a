// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the link where we are (RFC 4391 section 9.4).
 *
 * Our QPN changes with the driver and our LID with the SM, and peers get no event
 * for either. So each IP address is announced twice when the carrier or a new
 * address comes. The broadcast updates every peer's neighbour entry, and shows
 * our LID to those that run this driver.
 */
#include <linux/rtnetlink.h>

#include "announce.h"
#include "priv.h"

#define IPOIB_ANNOUNCE_ROUNDS	2
/* The stack starts the queues a moment after the carrier. */
#define IPOIB_ANNOUNCE_DELAY	(HZ / 10)
/* This is longer than duplicate address detection, which an IPv6 address must pass first. */
#define IPOIB_ANNOUNCE_GAP	(5 * HZ / 2)

static void ipoib_announce_run(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);
	struct ipoib_announce *announce = &ipoib_priv(iface)->announce;

	if (!iface->link.ready || !atomic_read(&announce->left) ||
	    ipoib_task_wait_until(task, announce->next))
		return;
	announce->next = jiffies + IPOIB_ANNOUNCE_GAP;
	atomic_dec(&announce->left);
	atomic_set(&announce->due, 1);
	ipoib_port_schedule_rtnl_work(iface->port);
	ipoib_task_schedule(task);
}

/* May be called from any context. */
void ipoib_announce_again(struct ipoib_iface *iface)
{
	atomic_set(&ipoib_priv(iface)->announce.left, IPOIB_ANNOUNCE_ROUNDS);
	ipoib_task_schedule(&ipoib_priv(iface)->announce.task);
}

/* The carrier has just come. */
void ipoib_announce_start(struct ipoib_iface *iface)
{
	ipoib_assert_worker(iface);

	ipoib_priv(iface)->announce.next = jiffies + IPOIB_ANNOUNCE_DELAY;
	ipoib_announce_again(iface);
}

void ipoib_announce_send(struct ipoib_iface *iface)
{
	ASSERT_RTNL();

	if (atomic_xchg(&ipoib_priv(iface)->announce.due, 0) && netif_carrier_ok(iface->netdev))
		__netdev_notify_peers(iface->netdev);
}

void ipoib_announce_init(struct ipoib_iface *iface)
{
	ipoib_task_init(&ipoib_priv(iface)->announce.task, &iface->worker, ipoib_announce_run);
}

void ipoib_announce_destroy(struct ipoib_iface *iface)
{
	ipoib_task_stop(&ipoib_priv(iface)->announce.task);
}
