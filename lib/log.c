// SPDX-License-Identifier: GPL-2.0
/*
 * Events of the control path. Each is worded once, and goes to its tracepoint,
 * to the kernel log if a debug level asks for that, and to a history that is
 * always on, since nobody enables tracing before an outage.
 */
#include <linux/sched/clock.h>
#include <linux/seq_file.h>

#include "iface.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

#define IPOIB_LINK_NOTES	32
#define IPOIB_OTHER_NOTES	128

static const struct {
	const char *name;
	void (*trace)(const struct net_device *netdev, const char *text);
	const int *debug_level;
} ipoib_subjects[] = {
	[IPOIB_ON_LINK]	   = { "link",	     trace_ipoib_link,	&ipoib_params.debug_level },
	[IPOIB_ON_GROUP]   = { "group",	     trace_ipoib_group,	&ipoib_params.mcast_debug_level },
	[IPOIB_ON_PEER]	   = { "peer",	     trace_ipoib_peer,	&ipoib_params.debug_level },
	[IPOIB_ON_CONN]	   = { "connection", trace_ipoib_conn,	&ipoib_params.debug_level },
	[IPOIB_ON_MESSAGE] = { "CM",	     trace_ipoib_cm_message, &ipoib_params.debug_level },
};

int ipoib_history_create(struct ipoib_history *history)
{
	struct ipoib_log *notes;

	notes = kvcalloc(IPOIB_LINK_NOTES + IPOIB_OTHER_NOTES, sizeof(*notes), GFP_KERNEL);
	if (!notes)
		return -ENOMEM;
	spin_lock_init(&history->lock);
	history->link = (struct ipoib_notes) { notes, IPOIB_LINK_NOTES };
	history->rest = (struct ipoib_notes) { notes + IPOIB_LINK_NOTES, IPOIB_OTHER_NOTES };
	return 0;
}

void ipoib_history_destroy(struct ipoib_history *history)
{
	kvfree(history->link.note);
}

static void ipoib_history_add(struct ipoib_history *history, struct ipoib_notes *notes,
			      const char *text)
{
	struct ipoib_log *note;

	spin_lock_bh(&history->lock);
	note = &notes->note[notes->count++ % notes->size];
	note->ns = local_clock();
	strscpy(note->text, text, sizeof(note->text));
	spin_unlock_bh(&history->lock);
}

/**
 * ipoib_log - record an event, from any context but hard IRQ
 * @iface: where it happened
 * @subject: what kind of thing it happened to
 * @addr: which one; NULL for the link, or if @fmt says which
 * @fmt: what happened, with no newline
 * @...: for @fmt
 */
void ipoib_log(struct ipoib_iface *iface, enum ipoib_subject subject,
	       const struct ipoib_addr *addr, const char *fmt, ...)
{
	const char *name = ipoib_subjects[subject].name;
	struct ipoib_history *history = &iface->history;
	struct va_format what = { .fmt = fmt };
	char text[IPOIB_LOG_TEXT_SIZE];
	va_list args;

	va_start(args, fmt);
	what.va = &args;
	if (!addr)
		snprintf(text, sizeof(text), "%s: %pV", name, &what);
	else if (subject == IPOIB_ON_GROUP)
		snprintf(text, sizeof(text), "%s %pI6c: %pV", name, addr->gid, &what);
	else
		snprintf(text, sizeof(text), "%s %pI6c 0x%06x: %pV", name, addr->gid,
			 ipoib_addr_qpn(addr), &what);
	va_end(args);

	ipoib_history_add(history, subject == IPOIB_ON_LINK ? &history->link : &history->rest, text);
	ipoib_subjects[subject].trace(iface->netdev, text);
	if (READ_ONCE(*ipoib_subjects[subject].debug_level) > 0)
		netdev_printk(KERN_DEBUG, iface->netdev, "%s\n", text);
}

/* The oldest note of the last @left, or NULL. */
static const struct ipoib_log *ipoib_notes_peek(const struct ipoib_notes *notes,
						unsigned int left)
{
	return left ? &notes->note[(notes->count - left) % notes->size] : NULL;
}

/* Prints both rings as one, oldest first. */
void ipoib_history_show(struct ipoib_history *history, struct seq_file *file)
{
	const struct ipoib_log *note, *other;
	unsigned int link, rest;
	u64 seconds;
	u32 ns;

	spin_lock_bh(&history->lock);
	link = min_t(unsigned long, history->link.count, history->link.size);
	rest = min_t(unsigned long, history->rest.count, history->rest.size);
	while (link || rest) {
		note = ipoib_notes_peek(&history->link, link);
		other = ipoib_notes_peek(&history->rest, rest);
		if (note && (!other || note->ns <= other->ns)) {
			link--;
		} else {
			note = other;
			rest--;
		}
		seconds = div_u64_rem(note->ns, NSEC_PER_SEC, &ns);
		seq_printf(file, "%llu.%06lu %s\n", seconds, ns / NSEC_PER_USEC, note->text);
	}
	spin_unlock_bh(&history->lock);
}
