// SPDX-License-Identifier: GPL-2.0
/*
 * A completion queue polled from NAPI. ib_alloc_cq() would poll outside NAPI,
 * which rules out GRO and busy polling.
 */
#include <linux/gcd.h>

#include "cq.h"
#include "stats.h"

static void ipoib_cq_end_round(struct ipoib_cq *cq)
{
	cq->round_polled = 0;
	/* Pairs with the acquire in ipoib_cq_sync(). */
	smp_store_release(&cq->rounds, cq->rounds + 1);
	if (wq_has_sleeper(&cq->round_wait))
		wake_up(&cq->round_wait);
}

static int ipoib_cq_poll(struct napi_struct *napi, int budget)
{
	struct ipoib_cq *cq = container_of(napi, struct ipoib_cq, napi);
	struct ib_cq *ibcq = cq->ibcq;
	int done = 0, want, got, i;

	do {
		want = min(budget - done, IPOIB_POLL_BATCH);
		got = max(ib_poll_cq(ibcq, want, cq->wc), 0);
		for (i = 0; i < got; i++)
			cq->wc[i].wr_cqe->done(ibcq, &cq->wc[i]);
		cq->batch_done(cq);
		done += got;
	} while (got == want && done < budget);

	cq->round_polled += done;
	if (done < budget || cq->round_polled >= ibcq->cqe)
		ipoib_cq_end_round(cq);

	/* Some HCAs raise no event for a completion that arrived before the CQ was armed. */
	if (done < budget && napi_complete_done(napi, done) &&
	    ib_req_notify_cq(ibcq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) > 0)
		napi_schedule(napi);
	return done;
}

/* May be called from any context, since HCA drivers call in from interrupts and from workqueues. */
void ipoib_cq_schedule(struct ipoib_cq *cq)
{
	if (in_hardirq() || irqs_disabled()) {
		napi_schedule(&cq->napi);
		return;
	}
	local_bh_disable();
	napi_schedule(&cq->napi);
	local_bh_enable();
}

static void ipoib_cq_interrupt(struct ib_cq *ibcq, void *cq)
{
	ipoib_cq_schedule(cq);
}

void ipoib_cq_init(struct ipoib_cq *cq, struct ipoib_iface *iface, unsigned int queue,
		   void (*batch_done)(struct ipoib_cq *cq))
{
	cq->iface = iface;
	cq->queue = queue;
	cq->batch_done = batch_done;
	init_waitqueue_head(&cq->round_wait);
	netif_napi_add(iface->napi_dev, &cq->napi, ipoib_cq_poll);
}

/* Busy polling may still find the NAPI context, so @cq must outlive an RCU grace period. */
void ipoib_cq_uninit(struct ipoib_cq *cq)
{
	__netif_napi_del(&cq->napi);
}

/* Succeeds on an HCA that cannot moderate, and while the CQ does not exist. */
int ipoib_cq_moderate(struct ipoib_cq *cq, struct ipoib_moderation moderation)
{
	int err = 0;

	if (cq->ibcq)
		err = rdma_set_cq_moderation(cq->ibcq, moderation.frames, moderation.usecs);
	return err == -EOPNOTSUPP ? 0 : err;
}

/*
 * Returns the first of @count completion vectors for a new interface. All HCAs share the
 * rotation, since their drivers put the same vector on the same CPU.
 */
unsigned int ipoib_cq_next_vectors(const struct ib_device *ibdev, unsigned int count)
{
	unsigned int vectors = ibdev->num_comp_vectors;
	static atomic_t turns;

	/* With a common factor, some vectors would never come first and carry datagrams. */
	while (gcd(count, vectors) > 1)
		count++;
	return (unsigned int)atomic_fetch_inc(&turns) % vectors * count % vectors;
}

/* An overrun is fatal, so @entries must cover every request that can be posted. */
int ipoib_cq_create(struct ipoib_cq *cq, unsigned int entries)
{
	struct ipoib_iface *iface = cq->iface;
	unsigned int vector = iface->config.first_vector + cq->queue;
	struct ib_device *ibdev = iface->port->ibdev;
	struct ib_cq_init_attr attr = {
		.cqe		= entries,
		.comp_vector	= vector % ibdev->num_comp_vectors,
	};
	struct ib_cq *ibcq;

	ibcq = ib_create_cq(ibdev, ipoib_cq_interrupt, NULL, cq, &attr);
	if (IS_ERR(ibcq))
		return PTR_ERR(ibcq);
	cq->ibcq = ibcq;
	/* The CQ works without moderation, so a failure costs only interrupts. */
	if (iface->config.moderation.frames || iface->config.moderation.usecs)
		ipoib_cq_moderate(cq, iface->config.moderation);
	return 0;
}

void ipoib_cq_destroy(struct ipoib_cq *cq)
{
	ib_destroy_cq(cq->ibcq);
	cq->ibcq = NULL;
}

void ipoib_cq_start(struct ipoib_cq *cq)
{
	napi_enable(&cq->napi);
	/* The first poll arms the CQ. */
	ipoib_cq_schedule(cq);
}

void ipoib_cq_stop(struct ipoib_cq *cq)
{
	napi_disable(&cq->napi);
	/* The last poll arms the CQ after it has let go of NAPI. */
	synchronize_net();
}

/* Throws away the completions of a stopped CQ. */
void ipoib_cq_discard(struct ipoib_cq *cq)
{
	while (ib_poll_cq(cq->ibcq, IPOIB_POLL_BATCH, cq->wc) > 0)
		cond_resched();
}

/* Destroys a QP that was not reset. NAPI must not pick up a completion that points to it. */
void ipoib_cq_destroy_live_qp(struct ipoib_cq *cq, struct ib_qp *qp)
{
	/* Connections are freed in parallel, and NAPI can be disabled only once. */
	static DEFINE_MUTEX(ipoib_cq_pause_mutex);

	mutex_lock(&ipoib_cq_pause_mutex);
	ipoib_cq_stop(cq);
	ib_destroy_qp(qp);
	ipoib_cq_start(cq);
	mutex_unlock(&ipoib_cq_pause_mutex);
}

/*
 * Returns once every completion that was in the CQ has been handled. The current
 * round may have begun before the call, so this waits for two rounds to end.
 */
void ipoib_cq_sync(struct ipoib_cq *cq)
{
	unsigned int round;
	int i;

	for (i = 0; i < 2; i++) {
		round = READ_ONCE(cq->rounds);
		ipoib_cq_schedule(cq);
		/* Pairs with the release in ipoib_cq_end_round(). */
		wait_event(cq->round_wait, smp_load_acquire(&cq->rounds) != round);
	}
}
