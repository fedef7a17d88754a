/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the link where we are. */
#ifndef IPOIB_ANNOUNCE_H
#define IPOIB_ANNOUNCE_H

#include <linux/hashtable.h>
#include <linux/ratelimit.h>

#include "worker.h"

struct in6_addr;
struct ipoib_iface;
struct net_device;

/* The packets that are sent for an address, in order. */
enum ipoib_announce_step {
	IPOIB_FIRST_PROBE,
	IPOIB_LAST_PROBE,
	IPOIB_FIRST_ANNOUNCEMENT,
	IPOIB_LAST_ANNOUNCEMENT,
	IPOIB_NR_ANNOUNCE_STEPS
};

/**
 * struct ipoib_announce - the addresses that an interface has yet to announce
 * @lock: guards @started, @table, @queues and their entries; taken with BHs off
 * @started: the link has carrier; without it there are no entries
 * @table: the entries, by IP address
 * @queues: the same entries, by their next step and oldest first
 * @lid_shown: a broadcast for some address has shown our LID since the carrier came
 * @next_burst: jiffies before which nothing more is sent
 * @listener: hears other hosts' claims while there are entries, and is otherwise NULL
 * @ratelimit: limits the messages about conflicts
 * @task: takes the steps
 *
 * @lid_shown, @next_burst and @listener are under the worker mutex.
 */
struct ipoib_announce {
	spinlock_t lock;	/* guards @started, @table and @queues */
	bool started;
	DECLARE_HASHTABLE(table, 6);
	struct list_head queues[IPOIB_NR_ANNOUNCE_STEPS];
	bool lid_shown;
	unsigned long next_burst;
	struct ipoib_announce_listener *listener;
	struct ratelimit_state ratelimit;
	struct ipoib_task task;
};

void ipoib_announce_init(struct ipoib_iface *iface);
void ipoib_announce_destroy(struct ipoib_iface *iface);
void ipoib_announce_start(struct ipoib_iface *iface);
void ipoib_announce_stop(struct ipoib_iface *iface);
void ipoib_announce_address(struct net_device *netdev, const struct in6_addr *ip);

#endif
