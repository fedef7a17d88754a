/* SPDX-License-Identifier: GPL-2.0 */
/* Other hosts that may have one of our IP addresses. */
#ifndef IPOIB_RIVALS_H
#define IPOIB_RIVALS_H

#include "address.h"

#define IPOIB_MAX_RIVALS 8

struct ipoib_iface;
struct seq_file;

/**
 * struct ipoib_rivals - the latest claims to an interface's addresses
 * @lock: guards the rest; taken with BHs off
 * @count: how many entries were ever made, each at its number modulo the size
 * @entries: the claims, with the jiffies when each was last heard
 */
struct ipoib_rivals {
	spinlock_t lock;	/* guards @count and @entries */
	unsigned int count;
	struct ipoib_rival {
		struct ipoib_claim claim;
		u64 heard;
	} entries[IPOIB_MAX_RIVALS];
};

int ipoib_rivals_create(struct ipoib_iface *iface);
void ipoib_rivals_add(struct ipoib_iface *iface, const struct ipoib_claim *claim);
void ipoib_rivals_show(struct ipoib_iface *iface, struct seq_file *file);
void ipoib_rivals_module_init(void);
void ipoib_rivals_module_exit(void);

#endif
