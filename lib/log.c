// SPDX-License-Identifier: GPL-2.0
/*
 * Events of the control path. Each is worded once and goes to its tracepoint, to the
 * kernel log if a debug level asks for that, and to a history. The history is always on,
 * since nobody enables tracing before an outage.
 */
#include <linux/sched/clock.h>
#include <linux/seq_file.h>
#include <net/ipv6.h>

#include "log.h"
#include "params.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/* Each kind has a ring of its own, so that a thousand reconnections do not hide their cause. */
enum ipoib_log_kind {
	IPOIB_LOG_LINK,
	IPOIB_LOG_ERROR,
	IPOIB_LOG_OTHER,
	IPOIB_NR_LOG_KINDS
};

#define IPOIB_LINK_ENTRIES	32
#define IPOIB_ERROR_ENTRIES	32
#define IPOIB_OTHER_ENTRIES	128

struct ipoib_log_entry {
	u64 ns;
	u64 number;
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
 * @lock: guards the rest
 * @count: how many events there have been
 * @rings: the latest events of each kind
 * @entries: the storage of all rings
 */
struct ipoib_history {
	spinlock_t lock;	/* guards @count and @rings */
	u64 count;
	struct ipoib_log_ring rings[IPOIB_NR_LOG_KINDS];
	struct ipoib_log_entry entries[IPOIB_LINK_ENTRIES + IPOIB_ERROR_ENTRIES +
				       IPOIB_OTHER_ENTRIES];
};

int ipoib_history_create(struct ipoib_iface *iface)
{
	static const unsigned int sizes[IPOIB_NR_LOG_KINDS] = {
		IPOIB_LINK_ENTRIES, IPOIB_ERROR_ENTRIES, IPOIB_OTHER_ENTRIES,
	};
	struct ipoib_history *history = kvzalloc(sizeof(*history), GFP_KERNEL);
	unsigned int kind, used = 0;

	if (!history)
		return -ENOMEM;
	spin_lock_init(&history->lock);
	for (kind = 0; kind < IPOIB_NR_LOG_KINDS; used += sizes[kind++])
		history->rings[kind] = (struct ipoib_log_ring) {
			history->entries + used, sizes[kind]
		};
	iface->history = history;
	return 0;
}

/* Adds an event to the history and, if @debug_level is above 0, to the kernel log. */
static void ipoib_log_add(struct ipoib_iface *iface, enum ipoib_log_kind kind, const char *fmt,
			  int debug_level, const char *text)
{
	struct ipoib_history *history = iface->history;
	struct ipoib_log_entry *entry;
	struct ipoib_log_ring *ring;

	ring = &history->rings[*fmt == *IPOIB_ERROR ? IPOIB_LOG_ERROR : kind];
	spin_lock_bh(&history->lock);
	entry = &ring->entries[ring->count++ % ring->size];
	entry->ns = local_clock();
	entry->number = ++history->count;
	strscpy(entry->text, text, sizeof(entry->text));
	spin_unlock_bh(&history->lock);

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
	vsnprintf(text + len, IPOIB_LOG_TEXT_SIZE - len, fmt + (*fmt == *IPOIB_ERROR), args);
}

void ipoib_log_link(struct ipoib_iface *iface, const char *fmt, ...)
{
	char text[IPOIB_LOG_TEXT_SIZE];
	va_list args;

	va_start(args, fmt);
	ipoib_log_format(text, "link", NULL, false, fmt, args);
	va_end(args);
	ipoib_log_add(iface, IPOIB_LOG_LINK, fmt, READ_ONCE(ipoib_params.debug_level), text);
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
	ipoib_log_add(iface, IPOIB_LOG_OTHER, fmt, READ_ONCE(*level), text);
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
	ipoib_log_add(iface, IPOIB_LOG_OTHER, fmt, READ_ONCE(ipoib_params.debug_level), text);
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
	ipoib_log_add(iface, IPOIB_LOG_OTHER, fmt, READ_ONCE(ipoib_params.debug_level), text);
	trace_ipoib_cm_message(iface->netdev, text, &conn);
}

/* Returns the ring's oldest entry that came after event @number, or NULL. */
static const struct ipoib_log_entry *ipoib_log_next(const struct ipoib_log_ring *ring,
						    unsigned int *left, u64 number)
{
	const struct ipoib_log_entry *entry;

	for (; *left; --*left) {
		entry = &ring->entries[(ring->count - *left) % ring->size];
		if (entry->number > number)
			return entry;
	}
	return NULL;
}

static void ipoib_log_show(const struct ipoib_log_entry *entry, struct seq_file *file,
			   bool numbered, bool error)
{
	u64 seconds;
	u32 ns;

	if (numbered) {
		seq_printf(file, "%llu %llu %s %s\n", entry->number,
			   div_u64(max_t(s64, local_clock() - entry->ns, 0), NSEC_PER_USEC),
			   error ? "error" : "info", entry->text);
		return;
	}
	seconds = div_u64_rem(entry->ns, NSEC_PER_SEC, &ns);
	seq_printf(file, "%llu.%06lu %s\n", seconds, ns / NSEC_PER_USEC, entry->text);
}

/* Prints all rings as one, oldest first: the file "events" if @numbered, and else "history". */
void ipoib_history_show(struct ipoib_iface *iface, struct seq_file *file, bool numbered)
{
	struct ipoib_history *history = iface->history;
	const struct ipoib_log_entry *entry, *first;
	unsigned int left[IPOIB_NR_LOG_KINDS], kind;
	bool error = false;
	u64 number = 0;

	spin_lock_bh(&history->lock);
	for (kind = 0; kind < IPOIB_NR_LOG_KINDS; kind++)
		left[kind] = min_t(unsigned long, history->rings[kind].count,
				   history->rings[kind].size);
	while (number < history->count) {
		first = NULL;
		for (kind = 0; kind < IPOIB_NR_LOG_KINDS; kind++) {
			entry = ipoib_log_next(&history->rings[kind], &left[kind], number);
			if (entry && (!first || entry->number < first->number)) {
				first = entry;
				error = kind == IPOIB_LOG_ERROR;
			}
		}
		ipoib_log_show(first, file, numbered, error);
		number = first->number;
	}
	spin_unlock_bh(&history->lock);
}

/* Prints a table's cell for an address that may be IPv4-mapped, or all zeros for none. */
void ipoib_seq_put_ip(struct seq_file *file, const struct in6_addr *ip)
{
	if (ipv6_addr_any(ip))
		seq_putc(file, '-');
	else if (ipv6_addr_v4mapped(ip))
		seq_printf(file, "%pI4", &ip->s6_addr32[3]);
	else
		seq_printf(file, "%pI6c", ip);
}
