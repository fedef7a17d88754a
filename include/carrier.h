/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_CARRIER_H
#define IPOIB_CARRIER_H

#include "mcmember.h"
#include "port_state.h"

#define IPOIB_REASON_SIZE 144

/**
 * struct ipoib_carrier - why the link has no carrier
 * @lock: guards @reason, so that reading it never waits
 * @reason: in words
 * @phys_state: of the port, if the link is up and that is down, else 0; read at any time
 * @bcast_query: asks why the broadcast join was refused
 * @queried: the refusal, by its number, that the latest survey was for
 *
 * All are written under the control mutex.
 */
struct ipoib_carrier {
	spinlock_t lock;	/* see above */
	char reason[IPOIB_REASON_SIZE];
	u8 phys_state;
	struct ipoib_mcmember_query *bcast_query;
	unsigned int queried;
};

void ipoib_carrier_init(struct ipoib_carrier *carrier);
void ipoib_carrier_explain(struct ipoib_iface *iface, const struct ipoib_port_state *port_state, int err);
ssize_t ipoib_carrier_show(struct ipoib_carrier *carrier, char *buf);

#endif
