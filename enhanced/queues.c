// SPDX-License-Identifier: GPL-2.0
/*
 * Opening, closing and resizing the provider's queues.
 *
 * The provider needs rtnl for that, which the worker never takes. So the link only records what
 * it wants, and ipoib_enhanced_sync() makes up the difference from the port's rtnl work.
 *
 * A child has TX queues of its own, but receives on its parent's. So the parent's provider is
 * open, with large enough buffers, for as long as a child needs it.
 */
#include <linux/rtnetlink.h>

#include "provider.h"
#include "log.h"

static bool ipoib_enhanced_receives(const struct ipoib_enhanced *enhanced, unsigned int mtu)
{
	return READ_ONCE(enhanced->applied.open) && READ_ONCE(enhanced->applied.mtu) >= mtu;
}

static bool ipoib_enhanced_serves_link(const struct ipoib_enhanced *enhanced)
{
	const struct ipoib_provider_state *wanted = &enhanced->wanted;

	return READ_ONCE(enhanced->applied.open) && !READ_ONCE(enhanced->stuck) &&
	       READ_ONCE(enhanced->applied.pkey_index) == READ_ONCE(wanted->pkey_index) &&
	       ipoib_enhanced_receives(enhanced->parent ?: enhanced, READ_ONCE(wanted->mtu));
}

/* Runs in the worker. Returns -EINPROGRESS if the link has to wait for ipoib_enhanced_sync(). */
int ipoib_enhanced_check(struct ipoib_enhanced *enhanced)
{
	int err = xchg(&enhanced->error, 0);

	return ipoib_enhanced_serves_link(enhanced) ? 0 : err ?: -EINPROGRESS;
}

int ipoib_enhanced_set_channels(struct ipoib_ud *ud, unsigned int nr_channels)
{
	struct ipoib_enhanced *enhanced = to_enhanced(ud);

	return netif_set_real_num_tx_queues(enhanced->iface->netdev,
					    ipoib_enhanced_channel_queue(enhanced, nr_channels));
}

/* Must precede any call that may rebuild the provider's queues. Datagrams wait meanwhile. */
void ipoib_enhanced_pause(struct ipoib_enhanced *enhanced)
{
	ASSERT_RTNL();

	if (!enhanced->usable_queues)
		return;
	WRITE_ONCE(enhanced->usable_queues, 0);
	synchronize_net();
}

void ipoib_enhanced_resume(struct ipoib_enhanced *enhanced)
{
	struct ipoib_iface *iface = enhanced->iface;
	struct net_device *netdev = iface->netdev;
	struct ipoib_enhanced *child;

	WRITE_ONCE(enhanced->nr_queues, netdev->real_num_rx_queues);
	/* The provider has put back the carrier that it found, which may be out of date. */
	ipoib_link_notify(iface, IPOIB_LINK_CHANGED);
	list_for_each_entry(child, &enhanced->children, node)
		ipoib_link_notify(child->iface, IPOIB_LINK_CHANGED);
	if (!enhanced->applied.open)
		return;
	/* Pairs with the acquire in ipoib_enhanced_send(). */
	smp_store_release(&enhanced->usable_queues, enhanced->nr_queues);
	/* The provider starts the TX queues without running their qdiscs. */
	local_bh_disable();
	netif_tx_schedule_all(netdev);
	local_bh_enable();
}

static void ipoib_enhanced_shut(struct ipoib_enhanced *enhanced)
{
	if (!enhanced->applied.open)
		return;
	ipoib_enhanced_pause(enhanced);
	WRITE_ONCE(enhanced->applied.open, false);
	enhanced->netdev_ops->ndo_stop(enhanced->iface->netdev);
	ipoib_log_link(enhanced->iface, "closed the adapter's queues");
}

/* The provider keeps its own copy of the MTU, and never needs that of connected mode. */
static int ipoib_enhanced_set_mtu(struct ipoib_enhanced *enhanced, unsigned int mtu)
{
	struct net_device *netdev = enhanced->iface->netdev;
	unsigned int shown = netdev->mtu;
	int err;

	err = enhanced->netdev_ops->ndo_change_mtu(netdev, mtu);
	WRITE_ONCE(netdev->mtu, shown);
	if (!err)
		WRITE_ONCE(enhanced->applied.mtu, mtu);
	return err;
}

static int ipoib_enhanced_open(struct ipoib_enhanced *enhanced, u16 pkey_index)
{
	struct net_device *netdev = enhanced->iface->netdev;
	int err;

	WRITE_ONCE(enhanced->stuck, false);
	enhanced->rn->set_id(netdev, pkey_index);
	err = enhanced->netdev_ops->ndo_open(netdev);
	if (err)
		return err;
	enhanced->proven = true;
	WRITE_ONCE(enhanced->applied.pkey_index, pkey_index);
	WRITE_ONCE(enhanced->applied.open, true);
	ipoib_log_link(enhanced->iface, "opened %u of the adapter's queues", enhanced->nr_queues);
	return 0;
}

static struct ipoib_provider_state ipoib_enhanced_needs(const struct ipoib_enhanced *enhanced)
{
	struct ipoib_provider_state needs = {
		.open		= READ_ONCE(enhanced->wanted.open),
		.pkey_index	= READ_ONCE(enhanced->wanted.pkey_index),
		.mtu		= READ_ONCE(enhanced->wanted.mtu),
	};
	const struct ipoib_enhanced *child;

	list_for_each_entry(child, &enhanced->children, node) {
		if (!READ_ONCE(child->wanted.open))
			continue;
		needs.open = true;
		needs.mtu = max(needs.mtu, READ_ONCE(child->wanted.mtu));
	}
	return needs;
}

/* A link that finds no error asks again at once, so this precedes any notification. */
static void ipoib_enhanced_fail(struct ipoib_enhanced *enhanced, int err)
{
	struct ipoib_enhanced *child;

	WRITE_ONCE(enhanced->error, err);
	list_for_each_entry(child, &enhanced->children, node)
		WRITE_ONCE(child->error, err);
}

/* Open queues are not rebuilt for a smaller MTU, as that would interrupt their traffic. */
static int ipoib_enhanced_apply(struct ipoib_enhanced *enhanced)
{
	struct ipoib_provider_state needs = ipoib_enhanced_needs(enhanced);
	const struct ipoib_provider_state *applied = &enhanced->applied;
	bool outdated = needs.pkey_index != applied->pkey_index || READ_ONCE(enhanced->stuck);
	int err = 0;

	if (needs.open == applied->open &&
	    (!needs.open || (!outdated && needs.mtu <= applied->mtu)))
		return 0;

	ipoib_enhanced_pause(enhanced);
	if (!needs.open || outdated)
		ipoib_enhanced_shut(enhanced);
	if (needs.open)
		err = ipoib_enhanced_set_mtu(enhanced, needs.mtu);
	if (needs.open && !err && !applied->open)
		err = ipoib_enhanced_open(enhanced, needs.pkey_index);
	if (err)
		ipoib_enhanced_fail(enhanced, err);
	ipoib_enhanced_resume(enhanced);
	return err;
}

/**
 * ipoib_enhanced_sync - give the provider what the link has asked for
 * @enhanced: the back end. That of a parent goes before those of its children.
 *
 * Queues that have worked before are tried again, since the link's address depends on them.
 *
 * Return: why the interface should use verbs from now on, or NULL.
 */
const char *ipoib_enhanced_sync(struct ipoib_enhanced *enhanced)
{
	const struct ipoib_enhanced *parent = enhanced->parent;
	const char *unfit = READ_ONCE(enhanced->unfit);

	ASSERT_RTNL();

	if (unfit)
		return unfit;
	if (parent && READ_ONCE(enhanced->wanted.open) &&
	    !ipoib_enhanced_receives(parent, READ_ONCE(enhanced->wanted.mtu))) {
		/* The parent has failed, or has yet to see our wish. The link asks again. */
		WRITE_ONCE(enhanced->error, -EAGAIN);
		ipoib_link_notify(enhanced->iface,
				  parent->applied.open ? IPOIB_LINK_CHANGED : IPOIB_LINK_BROKEN);
		return NULL;
	}
	/* A rebuild that only a child needed may fail, and leave the old queues working. */
	if (!ipoib_enhanced_apply(enhanced) || ipoib_enhanced_serves_link(enhanced))
		return NULL;
	ipoib_link_notify(enhanced->iface, IPOIB_LINK_BROKEN);
	return enhanced->proven ? NULL : "the adapter's queues cannot be opened";
}

/* The link is stopped and stays so, and so are those of any children. */
void ipoib_enhanced_close(struct ipoib_enhanced *enhanced)
{
	ASSERT_RTNL();

	WRITE_ONCE(enhanced->wanted.open, false);
	ipoib_enhanced_shut(enhanced);
}
