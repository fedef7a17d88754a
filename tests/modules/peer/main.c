// SPDX-License-Identifier: GPL-2.0
/* The scripted peer's lifetime and its debugfs files. */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "peer.h"

#define PEER_CQ_ENTRIES	4096
#define PEER_MAX_LINE	512

static char *adapter = "p";
module_param(adapter, charp, 0444);
MODULE_PARM_DESC(adapter, "Name of the IB device to use");

struct ib_sa_client peer_sa_client;
static struct ib_client peer_client;

void peer_log(struct peer *peer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	mutex_lock(&peer->log_lock);
	peer->log_len += vscnprintf(peer->log + peer->log_len,
				    sizeof(peer->log) - peer->log_len, format, args);
	mutex_unlock(&peer->log_lock);
	va_end(args);
}

static int events_show(struct seq_file *file, void *unused)
{
	struct peer *peer = file->private;

	mutex_lock(&peer->log_lock);
	seq_write(file, peer->log, peer->log_len);
	mutex_unlock(&peer->log_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(events);

static ssize_t command_write(struct file *file, const char __user *text,
			     size_t len, loff_t *pos)
{
	char *line;
	int err;

	if (len > PEER_MAX_LINE)
		return -EINVAL;
	line = memdup_user_nul(text, len);
	if (IS_ERR(line))
		return PTR_ERR(line);
	err = peer_command(file->private_data, strim(line));
	kfree(line);
	return err ?: len;
}

static const struct file_operations command_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = command_write,
};

static int peer_add(struct ib_device *device)
{
	struct peer *peer;
	int err;

	if (strcmp(dev_name(&device->dev), adapter))
		return -EOPNOTSUPP;

	peer = kvzalloc(sizeof(*peer), GFP_KERNEL);
	if (!peer)
		return -ENOMEM;
	peer->device = device;
	mutex_init(&peer->lock);
	mutex_init(&peer->log_lock);
	INIT_LIST_HEAD(&peer->endpoints);

	peer->pd = ib_alloc_pd(device, 0);
	err = PTR_ERR_OR_ZERO(peer->pd);
	if (err)
		goto free_peer;
	peer->cq = ib_alloc_cq(device, peer, PEER_CQ_ENTRIES, 0, IB_POLL_WORKQUEUE);
	err = PTR_ERR_OR_ZERO(peer->cq);
	if (err)
		goto free_pd;
	peer->ud = peer_create_qp(peer, IB_QPT_UD, NULL);
	err = PTR_ERR_OR_ZERO(peer->ud);
	if (err)
		goto free_cq;
	err = peer_start_ud(peer);
	if (err)
		goto close_all;

	peer_log(peer, "qpn %06x\n", peer->ud->qp_num);
	peer->dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("command", 0200, peer->dir, peer, &command_fops);
	debugfs_create_file("events", 0400, peer->dir, peer, &events_fops);
	ib_set_client_data(device, &peer_client, peer);
	return 0;

close_all:
	peer_close_all(peer);
free_cq:
	ib_free_cq(peer->cq);
free_pd:
	ib_dealloc_pd(peer->pd);
free_peer:
	kvfree(peer);
	return err;
}

static void peer_remove(struct ib_device *device, void *data)
{
	struct peer *peer = data;

	debugfs_remove(peer->dir);
	peer_close_all(peer);
	ib_free_cq(peer->cq);
	peer_sink_destroy(peer);
	ib_dealloc_pd(peer->pd);
	kvfree(peer);
}

static struct ib_client peer_client = {
	.name = KBUILD_MODNAME,
	.add = peer_add,
	.remove = peer_remove,
};

static int __init peer_init(void)
{
	int err;

	ib_sa_register_client(&peer_sa_client);
	err = ib_register_client(&peer_client);
	if (err)
		ib_sa_unregister_client(&peer_sa_client);
	return err;
}
module_init(peer_init);

static void __exit peer_exit(void)
{
	ib_unregister_client(&peer_client);
	ib_sa_unregister_client(&peer_sa_client);
}
module_exit(peer_exit);

MODULE_DESCRIPTION("Scripted IPoIB peer, for tests");
MODULE_LICENSE("GPL");
