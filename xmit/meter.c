// SPDX-License-Identifier: GPL-2.0
/* The slow half of meter.h. */
#include "meter.h"

static void ipoib_meter_credit(struct ipoib_dest *dest, unsigned long packets, unsigned long bytes)
{
	atomic_long_add(packets, &dest->tx_packets);
	atomic_long_add(bytes, &dest->tx_bytes);
}

/* Counts what is held and one more packet. What is held when any destination leaves is lost. */
void ipoib_meter_count(struct ipoib_meter *meter, struct ipoib_dest *dest, unsigned int packets,
		       unsigned int bytes)
{
	/* If this counts the removal of @dest, its flag shows. Pairs with ipoib_dest_remove(). */
	unsigned long removals = smp_load_acquire(&dest->iface->dest_removals), now = jiffies;

	ipoib_meter_credit(dest, packets, bytes);
	if (meter->held.packets && meter->removals == removals)
		ipoib_meter_credit(meter->dest, meter->held.packets, meter->held.bytes);
	meter->held = (struct ipoib_tally) {};

	meter->counts = meter->dest == dest && meter->at == now ? meter->counts + 1 : 1;
	meter->room = 0;
	if (meter->counts >= IPOIB_METER_LIGHT && !READ_ONCE(dest->removed))
		meter->room = IPOIB_METER_BATCH - 1;
	meter->dest = dest;
	meter->removals = removals;
	meter->at = now;
}
