// SPDX-License-Identifier: GPL-2.0
/*
 * An RDMA service and its client, as far as the handshake: loading this module
 * succeeds if rdma_cm connects the two over an IP address.
 *
 *	insmod cmping.ko server=PID client=PID address=IP
 *
 * Each process stands for its network namespace.
 */
#include <linux/inet.h>
#include <linux/module.h>
#include <rdma/rdma_cm.h>

#define PORT		"7174"
#define TIMEOUT_MS	20000

static int server, client;
static char *address;
module_param(server, int, 0);
module_param(client, int, 0);
module_param(address, charp, 0);

static DECLARE_COMPLETION(finished);
static struct rdma_cm_id *accepted;
static int result;

/* No data is sent, so any QP number will do. */
static struct rdma_conn_param no_qp = { .qp_num = 0x7174 };

static int server_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	int err;

	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		return 0;
	err = accepted ? -EBUSY : rdma_accept(id, &no_qp);
	if (!err)
		accepted = id;
	return err;
}

static int client_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	if (completion_done(&finished))
		return 0;
	if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED)
		result = rdma_resolve_route(id, TIMEOUT_MS);
	else if (event->event == RDMA_CM_EVENT_ROUTE_RESOLVED)
		result = rdma_connect_locked(id, &no_qp);
	else if (event->event != RDMA_CM_EVENT_CONNECT_RESPONSE)
		result = event->event == RDMA_CM_EVENT_REJECTED ? -ECONNREFUSED : -EHOSTUNREACH;

	if (result || event->event == RDMA_CM_EVENT_CONNECT_RESPONSE)
		complete_all(&finished);
	return 0;
}

static struct rdma_cm_id *create_id(int pid, rdma_cm_event_handler handler)
{
	struct net *net = get_net_ns_by_pid(pid);
	struct rdma_cm_id *id;

	if (IS_ERR(net))
		return ERR_CAST(net);
	id = rdma_create_id(net, handler, NULL, RDMA_PS_TCP, IB_QPT_RC);
	put_net(net);
	return id;
}

static int connect_to(struct sockaddr *to)
{
	struct rdma_cm_id *id = create_id(client, client_event);
	int err;

	if (IS_ERR(id))
		return PTR_ERR(id);
	err = rdma_resolve_addr(id, NULL, to, TIMEOUT_MS);
	if (!err && !wait_for_completion_timeout(&finished, msecs_to_jiffies(2 * TIMEOUT_MS)))
		err = -ETIMEDOUT;
	rdma_destroy_id(id);
	return err ?: result;
}

static int __init cmping_init(void)
{
	struct sockaddr_storage to = {};
	struct rdma_cm_id *listener;
	int err;

	if (!address || inet_pton_with_scope(&init_net, AF_UNSPEC, address, PORT, &to))
		return -EINVAL;
	listener = create_id(server, server_event);
	if (IS_ERR(listener))
		return PTR_ERR(listener);
	err = rdma_bind_addr(listener, (struct sockaddr *)&to) ?: rdma_listen(listener, 1) ?:
	      connect_to((struct sockaddr *)&to);
	rdma_destroy_id(listener);
	if (accepted)
		rdma_destroy_id(accepted);
	return err;
}
module_init(cmping_init);

static void __exit cmping_exit(void)
{
}
module_exit(cmping_exit);

MODULE_DESCRIPTION("An rdma_cm handshake over an IP address, for tests");
MODULE_LICENSE("GPL");
