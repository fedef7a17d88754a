/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_LOG_H
#define IPOIB_LOG_H

#include <linux/spinlock.h>

#include "wire.h"

#define IPOIB_LOG_TEXT_SIZE 152

struct ipoib_iface;
struct seq_file;

/* What an event happened to. Each has a tracepoint. */
enum ipoib_subject {
	IPOIB_ON_LINK,
	IPOIB_ON_GROUP,
	IPOIB_ON_PEER,
	IPOIB_ON_CONN,
	IPOIB_ON_MESSAGE,
};

struct ipoib_log {
	u64 ns;
	char text[IPOIB_LOG_TEXT_SIZE];
};

/* The latest @size of the @count notes ever made. */
struct ipoib_notes {
	struct ipoib_log *note;
	unsigned int size;
	unsigned long count;
};

/**
 * struct ipoib_history - an interface's recent events
 * @lock: guards both rings; taken last
 * @link: kept apart, so that a thousand reconnections do not hide their cause
 * @rest: of groups, peers and connections
 */
struct ipoib_history {
	spinlock_t lock;	/* see above */
	struct ipoib_notes link;
	struct ipoib_notes rest;
};

int ipoib_history_create(struct ipoib_history *history);
void ipoib_history_destroy(struct ipoib_history *history);
void ipoib_history_show(struct ipoib_history *history, struct seq_file *file);

__printf(4, 5) void ipoib_log(struct ipoib_iface *iface, enum ipoib_subject subject,
			      const struct ipoib_addr *addr, const char *fmt, ...);

#define ipoib_link_log(iface, ...) ipoib_log(iface, IPOIB_ON_LINK, NULL, __VA_ARGS__)

#endif
