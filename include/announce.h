/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_ANNOUNCE_H
#define IPOIB_ANNOUNCE_H

#include "worker.h"

struct ipoib_iface;

/**
 * struct ipoib_announce - gratuitous ARP and neighbour advertisements
 * @left: rounds to go; may be raised from any context
 * @next: jiffies before which there is no round; under the control mutex
 * @due: the port's work should make one
 * @task: keeps the time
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
void ipoib_announce_publish(struct ipoib_iface *iface);

#endif
