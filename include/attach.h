/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_ATTACH_H
#define IPOIB_ATTACH_H

#include <rdma/ib_verbs.h>

#include "worker.h"

/* The UD QP receives this group. */
struct ipoib_attachment {
	union ib_gid mgid;
	u16 mlid;
	struct list_head node;
};

/**
 * struct ipoib_attachments - those of an interface, under the control mutex
 * @stuck: no longer wanted, but the adapter refused to detach them
 * @retry: tries again
 */
struct ipoib_attachments {
	struct list_head stuck;
	struct ipoib_task retry;
};

void ipoib_attachments_init(struct ipoib_attachments *all, struct ipoib_worker *worker);
void ipoib_attachments_destroy(struct ipoib_attachments *all);
struct ipoib_attachment *ipoib_attach(struct ipoib_attachments *all, const u8 *mgid, u16 mlid);
void ipoib_detach(struct ipoib_attachments *all, struct ipoib_attachment *attachment);

#endif
