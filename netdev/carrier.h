/* SPDX-License-Identifier: GPL-2.0 */
/* The reason why a link has no carrier. */
#ifndef IPOIB_CARRIER_H
#define IPOIB_CARRIER_H

#include "mcmember.h"
#include "port_state.h"

#define IPOIB_REASON_SIZE 144

/**
 * struct ipoib_carrier - why the link has no carrier; written under the worker mutex
 * @lock: guards @reason, so that reading it never waits for the worker
 * @reason: the reason in words
 * @phys_state: the port's physical state if the interface is up and the port is down, else 0;
 *	may be read at any time
 * @bcast_query: the request that reads the broadcast group after its join was refused, or NULL
 * @queried: the number of the failed join that the latest @bcast_query was for
 */
struct ipoib_carrier {
	spinlock_t lock;	/* guards @reason */
	char reason[IPOIB_REASON_SIZE];
	u8 phys_state;
	struct ipoib_mcmember *bcast_query;
	unsigned int queried;
};

void ipoib_carrier_init(struct ipoib_iface *iface);
void ipoib_carrier_explain(struct ipoib_iface *iface, const struct ipoib_port_state *state,
			   int err);
ssize_t ipoib_carrier_show(struct ipoib_iface *iface, char *buf);

#endif
