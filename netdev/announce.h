/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the link where we are. */
#ifndef IPOIB_ANNOUNCE_H
#define IPOIB_ANNOUNCE_H

#include "worker.h"

struct ipoib_iface;

/**
 * struct ipoib_announce - gratuitous ARP and neighbour advertisements
 * @left: how many rounds are still to be sent; may be raised from any context
 * @next: jiffies before which no round is sent; under the worker mutex
 * @due: the port's rtnl work should send a round
 * @task: times the rounds
 */
struct ipoib_announce {
	atomic_t left;
	unsigned long next;
	atomic_t due;
	struct ipoib_task task;
};

void ipoib_announce_init(struct ipoib_iface *iface);
void ipoib_announce_destroy(struct ipoib_iface *iface);
void ipoib_announce_start(struct ipoib_iface *iface);
void ipoib_announce_again(struct ipoib_iface *iface);
void ipoib_announce_send(struct ipoib_iface *iface);

#endif
