// SPDX-License-Identifier: GPL-2.0
/*
 * Events of the control path. Each is worded once and goes to its tracepoint, to the
 * kernel log if a debug level asks for that, and to a history. The history is always on,
 * since nobody enables tracing before an outage.
 */
#include <linux/sched/clock.h>
#include <linux/seq_file.h>

#include "log.h"
#include "params.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

#define IPOIB_LINK_ENTRIES	32
#define IPOIB_OTHER_ENTRIES	128

struct ipoib_log_entry {
	u64 ns;
	char text[IPOIB_LOG_TEXT_SIZE];
};

/* A ring keeps the latest @size of the @count entries that were ever added to it. */
struct ipoib_log_ring {
	struct ipoib_log_entry *entries;
	unsigned int size;
	unsigned long count;
};

/**
 * struct ipoib_history - an interface's recent events
 * @lock: guards both rings
 * @link: the link's events, kept apart so that a thousand reconnections do not hide their cause
 * @other: the events of groups, peers and connections
 * @entries: the storage of both rings
 */
struct ipoib_history {
	spinlock_t lock;	/* guards @link and @other */
	struct ipoib_log_ring link;
	struct ipoib_log_ring other;
	struct ipoib_log_entry entries[IPOIB_LINK_ENTRIES + IPOIB_OTHER_ENTRIES];
};

int ipoib_history_create(struct ipoib_iface *iface)
{
	struct ipoib_history *history = kvzalloc(sizeof(*history), GFP_KERNEL);

	if (!history)
		return -ENOMEM;
	spin_lock_init(&history->lock);
	history->link.entries = history->entries;
	history->link.size = IPOIB_LINK_ENTRIES;
	history->other.entries = history->entries + IPOIB_LINK_ENTRIES;
	history->other.size = IPOIB_OTHER_ENTRIES;
	iface->history = history;
	return 0;
}

/* Adds an event to @ring and, if @debug_level is above 0, to the kernel log. */
static void ipoib_log_add(struct ipoib_iface *iface, struct ipoib_log_ring *ring, int debug_level,
			  const char *text)
{
	struct ipoib_log_entry *entry;

	spin_lock_bh(&iface->history->lock);
	entry = &ring->entries[ring->count++ % ring->size];
	entry->ns = local_clock();
	strscpy(entry->text, text, sizeof(entry->text));
	spin_unlock_bh(&iface->history->lock);

	if (debug_level > 0)
		netdev_printk(KERN_DEBUG, iface->netdev, "%s\n", text);
}

/* Words an event as "SUBJECT [GID [QPN]]: what happened". A group has no QPN. */
static __printf(5, 0) void ipoib_log_format(char text[IPOIB_LOG_TEXT_SIZE], const char *subject,
					    const struct ipoib_addr *addr, bool group,
					    const char *fmt, va_list args)
{
	int len;

	if (!addr)
		len = scnprintf(text, IPOIB_LOG_TEXT_SIZE, "%s: ", subject);
	else if (group)
		len = scnprintf(text, IPOIB_LOG_TEXT_SIZE, "%s %pI6c: ", subject, addr->gid);
	else
		len = scnprintf(text, IPOIB_LOG_TEXT_SIZE, "%s %pI6c 0x%06x: ", subject, addr->gid,
				ipoib_addr_qpn(addr));
	vsnprintf(text + len, IPOIB_LOG_TEXT_SIZE - len, fmt, args);
}

void ipoib_log_link(struct ipoib_iface *iface, const char *fmt, ...)
{
	char text[IPOIB_LOG_TEXT_SIZE];
	va_list args;

	va_start(args, fmt);
	ipoib_log_format(text, "link", NULL, false, fmt, args);
	va_end(args);
	ipoib_log_add(iface, &iface->history->link, READ_ONCE(ipoib_params.debug_level), text);
	trace_ipoib_link(iface, text);
}

/* @addr is the address of a peer or of a group. */
void ipoib_log_dest(struct ipoib_iface *iface, const struct ipoib_addr *addr, const char *fmt, ...)
{
	bool group = ipoib_addr_is_multicast(addr);
	const int *level = group ? &ipoib_params.mcast_debug_level : &ipoib_params.debug_level;
	char text[IPOIB_LOG_TEXT_SIZE];
	va_list args;

	va_start(args, fmt);
	ipoib_log_format(text, group ? "group" : "peer", addr, group, fmt, args);
	va_end(args);
	ipoib_log_add(iface, &iface->history->other, READ_ONCE(*level), text);
	if (group)
		trace_ipoib_group(iface->netdev, text, addr);
	else
		trace_ipoib_peer(iface->netdev, text, addr);
}

void ipoib_log_conn(struct ipoib_iface *iface, struct ipoib_conn_info conn, const char *fmt, ...)
{
	char text[IPOIB_LOG_TEXT_SIZE];
	va_list args;

	va_start(args, fmt);
	ipoib_log_format(text, "connection", conn.remote, false, fmt, args);
	va_end(args);
	ipoib_log_add(iface, &iface->history->other, READ_ONCE(ipoib_params.debug_level), text);
	trace_ipoib_conn(iface->netdev, text, &conn);
}

void ipoib_log_cm_message(struct ipoib_iface *iface, struct ipoib_conn_info conn,
			  const char *fmt, ...)
{
	char text[IPOIB_LOG_TEXT_SIZE];
	va_list args;

	va_start(args, fmt);
	ipoib_log_format(text, "CM", conn.remote, false, fmt, args);
	va_end(args);
	ipoib_log_add(iface, &iface->history->other, READ_ONCE(ipoib_params.debug_level), text);
	trace_ipoib_cm_message(iface->netdev, text, &conn);
}

/* Returns the oldest of the ring's last @left entries, or NULL. */
static const struct ipoib_log_entry *ipoib_log_peek(const struct ipoib_log_ring *ring,
						    unsigned int left)
{
	return left ? &ring->entries[(ring->count - left) % ring->size] : NULL;
}

/* Prints both rings as one, oldest first. */
void ipoib_history_show(struct ipoib_iface *iface, struct seq_file *file)
{
	struct ipoib_history *history = iface->history;
	const struct ipoib_log_entry *entry, *other;
	unsigned int link_left, other_left;
	u64 seconds;
	u32 ns;

	spin_lock_bh(&history->lock);
	link_left = min_t(unsigned long, history->link.count, history->link.size);
	other_left = min_t(unsigned long, history->other.count, history->other.size);
	while (link_left || other_left) {
		entry = ipoib_log_peek(&history->link, link_left);
		other = ipoib_log_peek(&history->other, other_left);
		if (entry && (!other || entry->ns <= other->ns)) {
			link_left--;
		} else {
			entry = other;
			other_left--;
		}
		seconds = div_u64_rem(entry->ns, NSEC_PER_SEC, &ns);
		seq_printf(file, "%llu.%06lu %s\n", seconds, ns / NSEC_PER_USEC, entry->text);
	}
	spin_unlock_bh(&history->lock);
}
