/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_PROBE_H
#define IPOIBCTL_PROBE_H

#include "kernel/iface.h"

/**
 * struct probe - a question to another host: does it have this IP address?
 * @iface: the interface to ask through
 * @own: the list of this host's interfaces, whose answers do not count
 * @ip: the address. For IPv6, @host must not be the broadcast address.
 * @host: the link address to ask, and afterwards the one that has answered
 */
struct probe {
	const struct iface *iface;
	const struct iface *own;
	struct address ip;
	struct hwaddr host;
};

bool probe_is_answered(struct probe *probe);
void poke(const struct iface *iface, const struct address *ip);

#endif
