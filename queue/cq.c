// SPDX-License-Identifier: GPL-2.0
/*
 * A completion queue polled from NAPI. ib_alloc_cq() would poll outside NAPI,
 * which rules out GRO and busy polling.
 */
#include "iface.h"

static void ipoib_channel_end_lap(struct ipoib_channel *channel)
{
	channel->lap_polled = 0;
	/* Pairs with the acquire in ipoib_channel_sync(). */
	smp_store_release(&channel->laps, channel->laps + 1);
	if (wq_has_sleeper(&channel->lap_wait))
		wake_up(&channel->lap_wait);
}

static int ipoib_channel_poll(struct napi_struct *napi, int budget)
{
	struct ipoib_channel *channel = container_of(napi, struct ipoib_channel, napi);
	struct ib_cq *cq = channel->cq;
	int done = 0, want, got, i;

	do {
		want = min(budget - done, IPOIB_POLL_BATCH);
		got = max(ib_poll_cq(cq, want, channel->wc), 0);
		for (i = 0; i < got; i++)
			channel->wc[i].wr_cqe->done(cq, &channel->wc[i]);
		channel->batch_done(channel);
		done += got;
	} while (got == want && done < budget);

	channel->lap_polled += done;
	if (done < budget || channel->lap_polled >= cq->cqe)
		ipoib_channel_end_lap(channel);

	/* Some adapters report what arrived meanwhile here, and raise no event for it. */
	if (done < budget && napi_complete_done(napi, done) &&
	    ib_req_notify_cq(cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) > 0)
		napi_schedule(napi);
	return done;
}

/* From any context: adapters call in from interrupts and from workqueues. */
void ipoib_channel_kick(struct ipoib_channel *channel)
{
	if (in_hardirq() || irqs_disabled()) {
		napi_schedule(&channel->napi);
		return;
	}
	local_bh_disable();
	napi_schedule(&channel->napi);
	local_bh_enable();
}

static void ipoib_channel_interrupt(struct ib_cq *cq, void *channel)
{
	ipoib_channel_kick(channel);
}

/* The NAPI context is deleted with the net_device. */
void ipoib_channel_init(struct ipoib_channel *channel, struct net_device *netdev,
			unsigned int queue, void (*batch_done)(struct ipoib_channel *channel))
{
	channel->queue = queue;
	channel->batch_done = batch_done;
	init_waitqueue_head(&channel->lap_wait);
	netif_napi_add(netdev, &channel->napi, ipoib_channel_poll);
}

/* Succeeds on an adapter that cannot moderate, and on a channel without a CQ. */
int ipoib_channel_moderate(struct ipoib_channel *channel, struct ipoib_moderation moderation)
{
	int err = 0;

	if (channel->cq)
		err = rdma_set_cq_moderation(channel->cq, moderation.frames, moderation.usecs);
	return err == -EOPNOTSUPP ? 0 : err;
}

/* An overrun is fatal, so @entries must cover every request that can be posted. */
int ipoib_channel_create_cq(struct ipoib_channel *channel, unsigned int entries)
{
	struct ipoib_iface *iface = ipoib_iface(channel->napi.dev);
	unsigned int vector = (iface->port->num - 1) * (1 + iface->max_channels) + channel->queue;
	struct ib_device *ibdev = iface->port->ibdev;
	struct ib_cq_init_attr attr = {
		.cqe		= entries,
		.comp_vector	= vector % ibdev->num_comp_vectors,
	};
	struct ib_cq *cq;

	cq = ib_create_cq(ibdev, ipoib_channel_interrupt, NULL, channel, &attr);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	channel->cq = cq;
	/* The CQ works without, so a failure costs only interrupts. */
	if (iface->moderation.frames || iface->moderation.usecs)
		ipoib_channel_moderate(channel, iface->moderation);
	return 0;
}

void ipoib_channel_destroy_cq(struct ipoib_channel *channel)
{
	ib_destroy_cq(channel->cq);
	channel->cq = NULL;
}

void ipoib_channel_start(struct ipoib_channel *channel)
{
	napi_enable(&channel->napi);
	/* The first poll arms the CQ. */
	ipoib_channel_kick(channel);
}

void ipoib_channel_stop(struct ipoib_channel *channel)
{
	napi_disable(&channel->napi);
	/* The last poll arms the CQ after it has let go of NAPI. */
	synchronize_net();
}

/* While it is stopped: forgets what the CQ holds. */
void ipoib_channel_discard(struct ipoib_channel *channel)
{
	while (ib_poll_cq(channel->cq, IPOIB_POLL_BATCH, channel->wc) > 0)
		cond_resched();
}

/* For a QP that was not reset: NAPI must not pick up a completion that points to it. */
void ipoib_channel_destroy_live_qp(struct ipoib_channel *channel, struct ib_qp *qp)
{
	/* Connections are reaped in parallel, and NAPI can be disabled only once. */
	static DEFINE_MUTEX(pause);

	mutex_lock(&pause);
	ipoib_channel_stop(channel);
	ib_destroy_qp(qp);
	ipoib_channel_start(channel);
	mutex_unlock(&pause);
}

/*
 * Returns once every completion that was in the CQ has been handled. The lap
 * under way may have begun before the call, so it takes two.
 */
void ipoib_channel_sync(struct ipoib_channel *channel)
{
	unsigned int lap;
	int i;

	for (i = 0; i < 2; i++) {
		lap = READ_ONCE(channel->laps);
		ipoib_channel_kick(channel);
		/* Pairs with the release in ipoib_channel_end_lap(). */
		wait_event(channel->lap_wait, smp_load_acquire(&channel->laps) != lap);
	}
}
