/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting the datagrams that are sent to each destination.
 *
 * Many CPUs may send to one peer, and would fight over its counters. So a CPU that sends many
 * packets to it within a jiffy adds them up first. The last of those are counted only when that
 * CPU sends again.
 */
#ifndef IPOIB_METER_H
#define IPOIB_METER_H

#include "dest.h"

/* A CPU counts this many packets in a jiffy one by one, and then that many at a time. */
#define IPOIB_METER_LIGHT	4
#define IPOIB_METER_BATCH	64

/**
 * struct ipoib_meter - the datagrams that one CPU has sent and not yet counted
 * @dest: their destination, which is valid while @removals is that of the interface
 * @removals: iface->dest_removals when @dest was known to be in the table
 * @at: jiffies of the latest count
 * @counts: how often the CPU has counted for @dest in that jiffy
 * @room: how many more packets may be added to @held
 * @held: the packets that @dest has yet to hear of
 */
struct ipoib_meter {
	struct ipoib_dest *dest;
	unsigned long removals;
	unsigned long at;
	unsigned int counts;
	int room;
	struct ipoib_tally held;
};

void ipoib_meter_count(struct ipoib_meter *meter, struct ipoib_dest *dest, unsigned int packets,
		       unsigned int bytes);

/* Runs with BHs off. */
static __always_inline void ipoib_meter_add(struct ipoib_meter *meter, struct ipoib_dest *dest,
					    unsigned int packets, unsigned int bytes)
{
	unsigned long now = jiffies;

	if (unlikely(meter->dest != dest || meter->at != now || --meter->room < 0)) {
		ipoib_meter_count(meter, dest, packets, bytes);
		return;
	}
	meter->held.packets += packets;
	meter->held.bytes += bytes;
}

#endif
