// SPDX-License-Identifier: GPL-2.0
/* Tells why an interface has no carrier, in the words of our driver's carrier_reason file. */
#include "state/carrier.h"

#include <stdlib.h>

#include "kernel/port.h"
#include "kernel/sysfs.h"
#include "lib/memory.h"

#define STATE_DOWN	1
#define STATE_ACTIVE	4

/* Stock gives no reason, but the port's state reveals the commonest ones. */
static const char *infer_reason(const struct iface *iface)
{
	struct port port = find_port(iface);
	int state = atoi(port_read(port, "state") ?: "0");

	if (iface->carrier)
		return "up";
	if (!iface->up)
		return "interface down";
	if (!state)
		return "unknown";
	if (state == STATE_DOWN)
		return "port down";
	if (state != STATE_ACTIVE)
		return "no subnet manager";
	if (!port_membership(port, iface->pkey))
		return format("P_Key 0x%04x not on this port", iface->pkey);
	return "not joined";
}

const char *carrier_reason(const struct iface *iface)
{
	return sysfs_read(iface, "carrier_reason") ?: infer_reason(iface);
}
