/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_ROUTE_H
#define IPOIBCTL_ROUTE_H

#include "lib/address.h"

/**
 * struct route - how the stack reaches an address
 * @error: why there is no route, as an errno, or 0
 * @local: The address is this host's.
 * @index: the ifindex that packets leave by
 * @mtu: the MTU that the operator has given the route, or 0
 * @next_hop: the gateway, or the address itself
 */
struct route {
	int error;
	bool local;
	int index;
	unsigned int mtu;
	struct address next_hop;
};

struct route find_route(const struct address *address, int index);

#endif
