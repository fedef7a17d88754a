/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_IFACE_H
#define IPOIBCTL_IFACE_H

#include "kernel/hwaddr.h"
#include "lib/address.h"
#include "lib/value.h"

/**
 * struct iface - an IPoIB interface in this network namespace, of any driver
 * @next: the interface with the next higher ifindex
 * @name: the unescaped name. Pass it through printable() or shell_word() to show it.
 * @index: the ifindex
 * @master: the ifindex of the bond that the interface belongs to, or 0
 * @mtu: the IP MTU
 * @pkey: the P_Key, with the full membership bit set
 * @address: the link address
 * @broadcast: the link address of the broadcast group
 * @tx_bytes: the bytes sent so far
 * @rx_bytes: the bytes received so far
 * @up: The interface is administratively up.
 * @carrier: The interface has carrier now.
 * @had_carrier: The interface has had carrier at some time.
 * @connected: The interface is in connected mode.
 * @chosen: The command applies to this interface.
 * @ours: The interface belongs to the real or the trial build of this project's driver.
 * @driver: the driver's name from "ethtool -i". For our driver it is the module's name.
 * @version: the driver's version from "ethtool -i"
 * @firmware: the HCA's firmware version from "ethtool -i"
 * @bus: the HCA's bus address from "ethtool -i"
 */
struct iface {
	struct iface *next;
	const char *name;
	int index;
	int master;
	unsigned int mtu;
	uint16_t pkey;
	struct hwaddr address;
	struct hwaddr broadcast;
	uint64_t tx_bytes;
	uint64_t rx_bytes;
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

/* Returns the ifindex that has the addresses and routes. */
static inline int iface_upper(const struct iface *iface)
{
	return iface->master ?: iface->index;
}

const struct iface *next_chosen(const struct iface *iface);
const struct iface *take_chosen(const struct iface **rest);
bool iface_covers(const struct iface *iface, int index);
bool iface_is_gone(const struct iface *iface);
struct json_object *iface_addresses(const struct iface *iface);
struct json_object *iface_duplicate_addresses(const struct iface *iface);
bool iface_has_address(const struct iface *iface, const struct address *address);

#endif
