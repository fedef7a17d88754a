/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_GROUP_H
#define IPOIB_GROUP_H

#include "attach.h"
#include "join.h"
#include "mcmember.h"

/**
 * struct ipoib_group - one multicast group, under the control mutex
 * @dest: its place in the table
 * @listening: we want its packets
 * @scan: the latest reading of the stack's list that had it
 * @join: pending or granted
 * @waiter: to ask for it
 * @limiter: that counts @join, while it is unanswered
 * @join_state: what @join asked for
 * @mlid: the group's LID, once joined
 * @attachment: of the UD QP, or NULL
 * @renewal: asks the SA whether a send-only @join still holds
 * @renewed: jiffies of the latest look at that
 * @served: when @dest was last used, as of our latest request
 * @refusals: of send-only requests, since one was granted
 * @backoff: after failed requests
 */
struct ipoib_group {
	struct ipoib_dest dest;
	bool listening;
	unsigned int scan;
	struct ipoib_join *join;
	struct ipoib_waiter waiter;
	struct ipoib_limiter *limiter;
	enum ipoib_join_state join_state;
	u16 mlid;
	struct ipoib_attachment *attachment;
	struct ipoib_mcmember_query *renewal;
	unsigned long renewed;
	unsigned long served;
	unsigned int refusals;
	struct ipoib_backoff backoff;
};

static inline struct ipoib_group *ipoib_group_of(struct ipoib_dest *dest)
{
	return container_of(dest, struct ipoib_group, dest);
}

struct ipoib_dest *ipoib_group_create(struct ipoib_iface *iface, const struct ipoib_addr *key);
void ipoib_group_remove(struct ipoib_group *group);
void ipoib_group_listen(struct ipoib_group *group);
bool ipoib_group_is_broadcast(const struct ipoib_group *group);

#endif
