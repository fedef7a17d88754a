// SPDX-License-Identifier: GPL-2.0
/*
 * The making and unmaking of an interface's parts. This is the one place that knows them
 * all, and hands each part the callbacks that lead upwards.
 */
#include "parts.h"
#include "ah.h"
#include "backend.h"
#include "health.h"
#include "link.h"
#include "log.h"
#include "mcast.h"
#include "rivals.h"
#include "stats.h"
#include "xmit.h"

static void ipoib_parts_throttle(struct ipoib_iface *iface, unsigned int channel, bool stop)
{
	iface->ud->ops->throttle(iface->ud, channel, stop);
}

static int ipoib_parts_create_channels(struct ipoib_iface *iface)
{
	return ipoib_channels_create(iface, ipoib_parts_throttle);
}

static int ipoib_parts_create_dests(struct ipoib_iface *iface)
{
	return ipoib_dests_create(iface, ipoib_tx_resume);
}

static int ipoib_parts_create_cm(struct ipoib_iface *iface)
{
	return ipoib_cm_create(iface, ipoib_peer_for_request);
}

/*
 * The parts are created in this order and destroyed in the reverse. The address handles
 * outlast the UD QP, which may still use them, and the UD QP outlasts its attachments. A
 * create function that fails has nothing to destroy, but may leave memory to be freed.
 */
static const struct {
	int (*create)(struct ipoib_iface *iface);
	void (*destroy)(struct ipoib_iface *iface);
} ipoib_parts[] = {
	{ ipoib_stats_create },
	{ ipoib_history_create },
	{ ipoib_rivals_create },
	{ ipoib_health_create,		ipoib_health_destroy },
	{ ipoib_ahs_create,		ipoib_ahs_destroy },
	{ ipoib_backend_create,		ipoib_backend_destroy },
	{ ipoib_parts_create_channels,	ipoib_channels_destroy },
	{ ipoib_parts_create_dests,	ipoib_dests_destroy },
	{ ipoib_paths_create,		ipoib_paths_destroy },
	{ ipoib_parts_create_cm,	ipoib_cm_destroy },
	{ ipoib_mcast_create,		ipoib_mcast_destroy },
	{ ipoib_tx_create,		ipoib_tx_destroy },
	{ ipoib_link_create,		ipoib_link_destroy },
};

/* Destroys the first @count parts, and then the worker. */
static void ipoib_parts_unwind(struct ipoib_iface *iface, unsigned int count)
{
	ipoib_worker_lock(&iface->worker);
	while (count--)
		if (ipoib_parts[count].destroy)
			ipoib_parts[count].destroy(iface);
	ipoib_worker_unlock(&iface->worker);
	/* A probe of the SA outlives the link, and has only now been given up. */
	ipoib_wait_deferred_frees(&iface->worker);
	ipoib_backend_uninit(iface);
	ipoib_worker_destroy(&iface->worker);

	/* Busy polling may still see our NAPI contexts. Only unregistration waits for that. */
	if (iface->netdev->reg_state != NETREG_UNREGISTERING)
		synchronize_net();
}

/*
 * After a failure, nothing is left to destroy or to free. No task has work yet, so this does
 * without the worker mutex, in whose NOIO scope the per-CPU allocator may refuse to grow.
 */
int ipoib_parts_create(struct ipoib_iface *iface)
{
	unsigned int i;
	int err;

	ipoib_worker_init(&iface->worker);
	for (i = 0; i < ARRAY_SIZE(ipoib_parts); i++) {
		err = ipoib_parts[i].create(iface);
		if (err) {
			ipoib_parts_unwind(iface, i);
			ipoib_parts_free(iface);
			return err;
		}
	}
	return 0;
}

/* The interface is down. */
void ipoib_parts_destroy(struct ipoib_iface *iface)
{
	ipoib_parts_unwind(iface, ARRAY_SIZE(ipoib_parts));
}

/* The stack reads the counters and selects queues until the very end of unregistration. */
void ipoib_parts_free(struct ipoib_iface *iface)
{
	kfree(iface->pmtu);
	free_percpu(iface->burst);
	kfree(iface->mcast);
	kfree(iface->cm);
	kfree(iface->paths);
	kfree(iface->dests);
	kvfree(iface->channels);
	ipoib_backend_free(iface);
	kfree(iface->ahs);
	kvfree(iface->history);
	free_percpu(iface->stats);
}
