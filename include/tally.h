/* SPDX-License-Identifier: GPL-2.0 */
/* What is counted for each peer. */
#ifndef IPOIB_TALLY_H
#define IPOIB_TALLY_H

#include <linux/jiffies.h>
#include <linux/kernel.h>

/* A send that takes longer than this to complete is a stall. */
#define IPOIB_LATE_SEND		(HZ / 10)
/* Stalls are forgotten this many times more slowly than they add up. */
#define IPOIB_STALL_DECAY	8
#define IPOIB_MOST_STALLED	(6 * HZ)

/* Packets and their IP bytes. There is one writer at a time, and readers take no lock. */
struct ipoib_tally {
	unsigned long packets;
	unsigned long bytes;
};

/**
 * struct ipoib_stalls - how late a peer takes our packets
 * @count: how many stalls there have been
 * @recent: the jiffies that recent stalls lasted, as of @at
 * @at: jiffies when the latest one ended
 */
struct ipoib_stalls {
	unsigned int count;
	unsigned int recent;
	unsigned long at;
};

/* What a connection has carried and lost, or all of a peer's. */
struct ipoib_conn_totals {
	struct ipoib_tally tx;
	struct ipoib_tally rx;
	unsigned long drops;
	struct ipoib_stalls stalls;
};

static __always_inline void ipoib_tally_add(struct ipoib_tally *tally, unsigned long packets,
					    unsigned long bytes)
{
	WRITE_ONCE(tally->packets, tally->packets + packets);
	WRITE_ONCE(tally->bytes, tally->bytes + bytes);
}

static inline void ipoib_tally_merge(struct ipoib_tally *tally, const struct ipoib_tally *other)
{
	ipoib_tally_add(tally, READ_ONCE(other->packets), READ_ONCE(other->bytes));
}

static inline unsigned int ipoib_stalls_recent(const struct ipoib_stalls *stalls)
{
	unsigned long forgotten = (jiffies - READ_ONCE(stalls->at)) / IPOIB_STALL_DECAY;
	unsigned int recent = READ_ONCE(stalls->recent);

	return recent > forgotten ? recent - forgotten : 0;
}

/* Records @count stalls that have just ended, and lasted for @length jiffies in all. */
static inline void ipoib_stalls_add(struct ipoib_stalls *stalls, unsigned int count,
				    unsigned long length)
{
	length = min_t(unsigned long, ipoib_stalls_recent(stalls) + length, IPOIB_MOST_STALLED);
	WRITE_ONCE(stalls->count, READ_ONCE(stalls->count) + count);
	WRITE_ONCE(stalls->recent, length);
	WRITE_ONCE(stalls->at, jiffies);
}

#endif
