/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_IFACE_H
#define IPOIBCTL_IFACE_H

#include "kernel/hwaddr.h"
#include "lib/value.h"

/**
 * struct iface - an IPoIB interface in this network namespace, of any driver
 * @next: in the order of their indexes
 * @name: raw; see text.h before showing it
 * @index: the kernel's
 * @master: the index of its bond, or 0
 * @mtu: the IP MTU
 * @pkey: with bit 15 set
 * @address: its link address
 * @up: the operator has brought it up
 * @carrier: it has carrier now
 * @had_carrier: it has had carrier at some time
 * @connected: it is in connected mode
 * @chosen: the command is about it
 * @ours: it belongs to the real or the trial build of this project's driver
 * @driver: as "ethtool -i" shows it; for ours, the module's name
 * @version: likewise
 * @firmware: likewise
 * @bus: likewise
 */
struct iface {
	struct iface *next;
	const char *name;
	int index;
	int master;
	unsigned int mtu;
	uint16_t pkey;
	struct hwaddr address;
	bool up;
	bool carrier;
	bool had_carrier;
	bool connected;
	bool chosen;
	bool ours;
	const char *driver;
	const char *version;
	const char *firmware;
	const char *bus;
};

#define for_each_chosen(pos, list)			\
	for (const struct iface *pos##_rest = (list);	\
	     ((pos) = take_chosen(&pos##_rest));)

const struct iface *next_chosen(const struct iface *iface);
const struct iface *take_chosen(const struct iface **rest);
bool iface_covers(const struct iface *iface, int index);
struct json_object *iface_addresses(const struct iface *iface);

#endif
