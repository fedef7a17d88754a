// SPDX-License-Identifier: GPL-2.0
/*
 * Attaching the UD QP to groups. The IB core refuses to destroy a QP that is
 * still attached, so a detachment that fails is kept and tried again.
 */
#include "attach.h"
#include "ud.h"

#define IPOIB_DETACH_RETRY (2 * HZ)

static struct ipoib_iface *ipoib_attachments_iface(struct ipoib_attachments *all)
{
	return ipoib_task_iface(&all->retry);
}

/* Frees @attachment if it succeeds. */
static int ipoib_try_detach(struct ipoib_attachments *all, struct ipoib_attachment *attachment)
{
	struct ipoib_ud *ud = ipoib_attachments_iface(all)->ud;
	int err = ud->ops->detach(ud, attachment->mgid, attachment->mlid);

	if (!err) {
		list_del(&attachment->node);
		kfree(attachment);
	}
	return err;
}

struct ipoib_attachment *ipoib_attach(struct ipoib_attachments *all,
				      const struct ib_sa_mcmember_rec *rec)
{
	struct ipoib_ud *ud = ipoib_attachments_iface(all)->ud;
	u16 mlid = be16_to_cpu(rec->mlid);
	struct ipoib_attachment *attachment;
	int err;

	/* The core would count a second attachment. An HCA would not, even under another LID. */
	list_for_each_entry(attachment, &all->stuck, node) {
		if (memcmp(&attachment->mgid, &rec->mgid, sizeof(attachment->mgid)))
			continue;
		if (attachment->mlid == mlid) {
			list_del_init(&attachment->node);
			return attachment;
		}
		err = ipoib_try_detach(all, attachment);
		if (err)
			return ERR_PTR(err);
		break;
	}

	attachment = kzalloc(sizeof(*attachment), GFP_KERNEL);
	if (!attachment)
		return ERR_PTR(-ENOMEM);
	attachment->mgid = rec->mgid;
	attachment->mlid = mlid;
	INIT_LIST_HEAD(&attachment->node);
	err = ud->ops->attach(ud, rec);
	if (err) {
		kfree(attachment);
		return ERR_PTR(err);
	}
	return attachment;
}

/* Consumes @attachment. */
void ipoib_detach(struct ipoib_attachments *all, struct ipoib_attachment *attachment)
{
	struct ipoib_iface *iface = ipoib_attachments_iface(all);
	int err = ipoib_try_detach(all, attachment);

	if (!err)
		return;
	ipoib_task_wait_until(&all->retry, jiffies + IPOIB_DETACH_RETRY);
	if (!list_empty(&attachment->node))
		return;
	list_add_tail(&attachment->node, &all->stuck);
	if (net_ratelimit())
		netdev_warn(iface->netdev, "cannot detach from %pI6c: %pe; will keep trying\n",
			    &attachment->mgid, ERR_PTR(err));
}

static void ipoib_attachments_retry(struct ipoib_task *task)
{
	struct ipoib_attachments *all = container_of(task, struct ipoib_attachments, retry);
	struct ipoib_attachment *attachment, *next;

	list_for_each_entry_safe(attachment, next, &all->stuck, node)
		ipoib_detach(all, attachment);
}

void ipoib_attachments_init(struct ipoib_attachments *all, struct ipoib_iface *iface)
{
	INIT_LIST_HEAD(&all->stuck);
	ipoib_task_init(&all->retry, &iface->worker, ipoib_attachments_retry);
}

/* Must be called before the UD QP is destroyed. */
void ipoib_attachments_destroy(struct ipoib_attachments *all)
{
	struct ipoib_attachment *attachment, *next;

	ipoib_attachments_retry(&all->retry);
	ipoib_task_stop(&all->retry);
	list_for_each_entry_safe(attachment, next, &all->stuck, node)
		kfree(attachment);
}
