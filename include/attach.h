/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching the UD QP to groups. Everything here runs under the worker mutex. */
#ifndef IPOIB_ATTACH_H
#define IPOIB_ATTACH_H

#include <rdma/ib_sa.h>

#include "iface.h"

/* An attachment makes the UD QP receive one group. */
struct ipoib_attachment {
	union ib_gid mgid;
	u16 mlid;
	struct list_head node;
};

/**
 * struct ipoib_attachments - the attachments of one interface that belong to no group
 * @stuck: the attachments that are no longer wanted, but that the HCA refused to detach
 * @retry: tries to detach those again
 */
struct ipoib_attachments {
	struct list_head stuck;
	struct ipoib_task retry;
};

void ipoib_attachments_init(struct ipoib_attachments *all, struct ipoib_iface *iface);
void ipoib_attachments_destroy(struct ipoib_attachments *all);
struct ipoib_attachment *ipoib_attach(struct ipoib_attachments *all,
				      const struct ib_sa_mcmember_rec *rec);
void ipoib_detach(struct ipoib_attachments *all, struct ipoib_attachment *attachment);

#endif
