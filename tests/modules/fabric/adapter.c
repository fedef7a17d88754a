// SPDX-License-Identifier: GPL-2.0
/* Adapters: registration with the IB core, queries, port events and removal. */
#include <linux/module.h>

#include "adapter.h"
#include "bus.h"
#include "cq.h"
#include "dma.h"
#include "fault.h"
#include "frontend.h"
#include "qp.h"
#include "receive.h"
#include "sma.h"
#include "topology.h"
#include "user.h"
#include "verbs.h"

#define GUID_BASE	((u64)SIMFAB_VENDOR_ID << 40)
#define GUID_STEP	0x10
#define QPN_BASE	0x40

static LIST_HEAD(adapters);
static atomic_t adapters_made;
static const struct simfab_frontend *frontend;

/* A front end's module sets it when it is loaded, and clears it when it is unloaded. */
void simfab_set_frontend(const struct simfab_frontend *new)
{
	unsigned long flags = simfab_lock();

	frontend = new;
	simfab_unlock(flags);
}
EXPORT_SYMBOL_GPL(simfab_set_frontend);

static int get_frontend(struct simfab_adapter *adapter)
{
	unsigned long flags = simfab_lock();

	if (frontend && try_module_get(frontend->owner))
		adapter->frontend = frontend;
	simfab_unlock(flags);
	return adapter->frontend ? 0 : -ENOPKG;
}

/* A NULL @name matches any adapter. */
struct simfab_adapter *simfab_adapter_by_name(const char *name)
{
	struct simfab_adapter *adapter;

	simfab_assert_locked();
	list_for_each_entry(adapter, &adapters, link)
		if (!name || !strcmp(adapter->config.name, name))
			return adapter;
	return NULL;
}

/* The adapter's port in the subnet @prefix that has @lid or, if that is 0, @guid. */
static struct simfab_port *find_port(__be64 prefix, u16 lid, __be64 guid)
{
	struct simfab_adapter *adapter;
	u32 num;

	simfab_assert_locked();
	list_for_each_entry(adapter, &adapters, link) {
		for (num = 1; num <= adapter->config.ports; num++) {
			struct simfab_port *port = &adapter->ports[num];

			if (port->info.gid_prefix == prefix &&
			    (lid ? simfab_port_lid(port) == lid : simfab_port_has_guid(port, guid)))
				return port;
		}
	}
	return NULL;
}

struct simfab_port *simfab_port_by_gid(const union ib_gid *gid)
{
	return find_port(gid->global.subnet_prefix, 0, gid->global.interface_id);
}

/* The adapter's port that a unicast packet is meant for, or NULL. */
struct simfab_port *simfab_destination(const struct simfab_port *from,
				       const struct simfab_packet *pkt)
{
	struct simfab_port *local = find_port(from->info.gid_prefix, pkt->to.dlid, 0);

	return !local && pkt->to.has_grh ? simfab_port_by_gid(&pkt->to.dgid) : local;
}

static int query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	const struct simfab_config *config = &to_adapter(ibdev)->config;

	*attr = (struct ib_device_attr) {
		.sys_image_guid = ibdev->node_guid,
		.vendor_id = SIMFAB_VENDOR_ID,
		.device_cap_flags = IB_DEVICE_PORT_ACTIVE_EVENT | IB_DEVICE_SYS_IMAGE_GUID |
				    IB_DEVICE_RC_RNR_NAK_GEN,
		.max_qp = SZ_128K,
		.max_qp_wr = SIMFAB_MAX_WR,
		.max_send_sge = config->send_sge,
		.max_recv_sge = config->recv_sge,
		.max_qp_rd_atom = 16,
		.max_qp_init_rd_atom = 16,
		.max_cq = SZ_64K,
		.max_cqe = SIMFAB_MAX_CQE,
		.max_pd = SZ_32K,
		.max_ah = INT_MAX,
		.max_mcast_grp = SZ_8K,
		.max_mcast_qp_attach = 244,
		.max_total_mcast_qp_attach = SZ_1M,
		.max_pkeys = SIMFAB_PKEYS,
		.local_ca_ack_delay = 15,
	};
	if (config->srq) {
		attr->max_srq = SZ_64K;
		attr->max_srq_wr = config->srq_depth;
		attr->max_srq_sge = config->srq_sge;
	}
	if (config->cq_period) {
		attr->cq_caps.max_cq_moderation_count = U16_MAX;
		attr->cq_caps.max_cq_moderation_period = config->cq_period;
	}
	if (config->steering)
		attr->device_cap_flags |= IB_DEVICE_MANAGED_FLOW_STEERING;
	if (simfab_shows_csum(config))
		attr->device_cap_flags |= IB_DEVICE_UD_IP_CSUM;
	if (simfab_shows_lso(config))
		attr->kernel_cap_flags |= IBK_UD_TSO;
	if (simfab_is_mellanox(config))
		attr->kernel_cap_flags |= IBK_BLOCK_MULTICAST_LOOPBACK;
	if (config->vf)
		attr->kernel_cap_flags |= IBK_VIRTUAL_FUNCTION;
	return 0;
}

static int query_port(struct ib_device *ibdev, SIMFAB_PORT_NUM num, struct ib_port_attr *attr)
{
	const struct simfab_port *port = &to_adapter(ibdev)->ports[num];
	unsigned long flags;

	if (simfab_fails(to_adapter(ibdev), SIMFAB_QUERY_PORT))
		return -EIO;
	flags = simfab_lock();
	*attr = (struct ib_port_attr) {
		.state = port->state,
		.phys_state = simfab_port_phys_state(port),
		.max_mtu = port->mtu_cap,
		.active_mtu = port->active_mtu,
		.gid_tbl_len = SIMFAB_GUIDS,
		.pkey_tbl_len = SIMFAB_PKEYS,
		.port_cap_flags = be32_to_cpu(port->info.cap_mask),
		.max_msg_sz = SIMFAB_MAX_MESSAGE,
		.lid = simfab_port_lid(port),
		.sm_lid = be16_to_cpu(port->info.sm_lid),
		.sm_sl = port->info.neighbormtu_mastersmsl,
		.subnet_timeout = port->info.clientrereg_resv_subnetto & 0x1f,
		.max_vl_num = 1,
		.active_width = simfab_rate_width(port->rate),
		.active_speed = simfab_rate_speed(port->rate),
	};
	simfab_unlock(flags);
	return 0;
}

static int modify_port(struct ib_device *ibdev, SIMFAB_PORT_NUM num, int mask,
		       struct ib_port_modify *modify)
{
	struct ib_port_info *info = &to_adapter(ibdev)->ports[num].info;
	unsigned long flags = simfab_lock();

	info->cap_mask |= cpu_to_be32(modify->set_port_cap_mask);
	info->cap_mask &= ~cpu_to_be32(modify->clr_port_cap_mask);
	simfab_unlock(flags);
	return 0;
}

/*
 * A port that needs a GRH is a virtual function's. It has no QP0, on which the
 * core could not address an SMP anyway, so its firmware answers those.
 */
static int get_port_immutable(struct ib_device *ibdev, SIMFAB_PORT_NUM num,
			      struct ib_port_immutable *port)
{
	port->pkey_tbl_len = SIMFAB_PKEYS;
	port->gid_tbl_len = SIMFAB_GUIDS;
	port->max_mad_size = IB_MGMT_MAD_SIZE;
	port->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
	if (to_adapter(ibdev)->config.grh_required) {
		port->core_cap_flags |= RDMA_CORE_CAP_IB_GRH_REQUIRED;
		port->core_cap_flags &= ~RDMA_CORE_CAP_IB_SMI;
	}
	return 0;
}

static int query_gid(struct ib_device *ibdev, SIMFAB_PORT_NUM num, int index, union ib_gid *gid)
{
	unsigned long flags;

	if (index < 0 || index >= SIMFAB_GUIDS)
		return -EINVAL;
	if (READ_ONCE(to_adapter(ibdev)->fatal))
		return -EIO;
	flags = simfab_lock();
	simfab_port_gid(&to_adapter(ibdev)->ports[num], index, gid);
	simfab_unlock(flags);
	return 0;
}

static int query_pkey(struct ib_device *ibdev, SIMFAB_PORT_NUM num, u16 index, u16 *pkey)
{
	unsigned long flags;

	if (index >= SIMFAB_PKEYS)
		return -EINVAL;
	if (simfab_fails(to_adapter(ibdev), SIMFAB_QUERY_PKEY))
		return -EIO;
	flags = simfab_lock();
	*pkey = be16_to_cpu(to_adapter(ibdev)->ports[num].pkeys[index]);
	if (to_adapter(ibdev)->config.no_pkeys)
		*pkey = 0;
	simfab_unlock(flags);
	return 0;
}

static int process_mad(struct ib_device *ibdev, int mad_flags, SIMFAB_PORT_NUM num,
		       const struct ib_wc *wc, const struct ib_grh *grh, const struct ib_mad *in,
		       struct ib_mad *out, size_t *out_size, u16 *out_pkey_index)
{
	unsigned long flags;
	bool answered;

	if (READ_ONCE(to_adapter(ibdev)->fatal))
		return IB_MAD_RESULT_FAILURE;
	flags = simfab_lock();
	answered = simfab_sma_process(&to_adapter(ibdev)->ports[num], (const struct ib_smp *)in,
				      (struct ib_smp *)out);
	simfab_unlock(flags);
	return IB_MAD_RESULT_SUCCESS | (answered ? IB_MAD_RESULT_REPLY : 0);
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	.query_device = query_device,
	.query_port = query_port,
	.modify_port = modify_port,
	.get_port_immutable = get_port_immutable,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.process_mad = process_mad,
};

static void port_event(struct simfab_port *port, enum ib_event_type type)
{
	struct simfab_adapter *adapter = simfab_port_adapter(port);
	struct simfab_jack *jack = simfab_port_jack(port);
	struct ib_event event = {
		.device = &adapter->ibdev,
		.element.port_num = port->num,
		.event = type,
	};

	if (type == IB_EVENT_PORT_ERR && !jack->reported_active)
		return;
	jack->reported_active = port->state == IB_PORT_ACTIVE;
	if (!adapter->registered || adapter->fatal)
		return;
	if (adapter->frontend)
		adapter->frontend->port_event(adapter, type);
	else
		ib_dispatch_event(&event);	/* This only queues work. */
}

static const struct simfab_node_ops node_ops = {
	.receive = simfab_receive,
	.event = port_event,
};

static void init_node(struct simfab_adapter *adapter)
{
	const struct simfab_config *config = &adapter->config;
	u32 serial = atomic_inc_return(&adapters_made);
	u64 guid = config->guid ?: GUID_BASE + serial * GUID_STEP + 1;
	u32 num;

	adapter->node = (struct simfab_node) {
		.ops = &node_ops,
		.type = RDMA_NODE_IB_CA,
		.name = config->name,
		.guid = cpu_to_be64(guid ^ BIT_ULL(39)),
		.num_ports = config->ports,
		.ports = adapter->ports,
	};
	for (num = 1; num <= config->ports; num++) {
		simfab_port_init(&adapter->node, num, cpu_to_be64(guid + num - 1),
				 ib_mtu_int_to_enum(config->mtu), config->rate);
		adapter->ports[num].info.cap_mask |= cpu_to_be32(IB_PORT_CLIENT_REG_SUP);
	}
	/* Adapters number their QPs differently, so that a mixed-up QPN shows. */
	adapter->last_qpn = QPN_BASE + (serial % 256) * 0x100;
}

static void init_ibdev(struct simfab_adapter *adapter)
{
	struct ib_device *ibdev = &adapter->ibdev;

	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->node_guid = adapter->node.guid;
	strscpy(ibdev->node_desc, adapter->config.name, sizeof(ibdev->node_desc));
	ibdev->phys_port_cnt = adapter->config.ports;
	ibdev->num_comp_vectors = adapter->config.vectors;
	ibdev->dev.parent = simfab_bus_visible(adapter->parent);
	ibdev->ops.driver_id = adapter->config.driver_id;
	ib_set_device_ops(ibdev, &device_ops);
	ib_set_device_ops(ibdev, &simfab_verbs_ops);
	ib_set_device_ops(ibdev, &simfab_cq_ops);
	ib_set_device_ops(ibdev, &simfab_qp_ops);
	if (!adapter->config.vf)
		ib_set_device_ops(ibdev, &simfab_sriov_ops);
	if (adapter->config.srq)
		ib_set_device_ops(ibdev, &simfab_srq_ops);
	simfab_user_init(adapter);
}

static struct simfab_adapter *adapter_alloc(const struct simfab_config *config)
{
	struct simfab_adapter *adapter;
	int err;

	adapter = ib_alloc_device(simfab_adapter, ibdev);
	if (!adapter)
		return ERR_PTR(-ENOMEM);
	adapter->config = *config;

	adapter->parent = simfab_bus_add(config);
	err = PTR_ERR_OR_ZERO(adapter->parent);
	if (err)
		goto dealloc_device;
	err = config->frontend ? get_frontend(adapter) :
				 simfab_dma_create(adapter, adapter->parent);
	if (err)
		goto unregister_parent;

	init_node(adapter);
	init_ibdev(adapter);
	return adapter;

unregister_parent:
	simfab_bus_del(adapter->parent);
	put_device(adapter->parent);
dealloc_device:
	ib_dealloc_device(&adapter->ibdev);
	return ERR_PTR(err);
}

/* Give up the adapter's name and its DMA mappings, but not yet its memory. */
static void adapter_retire(struct simfab_adapter *adapter)
{
	simfab_dma_destroy(adapter);
	simfab_bus_del(adapter->parent);
	if (adapter->frontend)
		module_put(adapter->frontend->owner);
}

/* Exported so that a self-test can finish a removal that found objects alive. */
void simfab_adapter_free(struct simfab_adapter *adapter)
{
	put_device(adapter->parent);
	ib_dealloc_device(&adapter->ibdev);
}
EXPORT_SYMBOL_GPL(simfab_adapter_free);

static void release_sockets(struct simfab_adapter *adapter)
{
	u32 num;

	for (num = 1; num <= adapter->config.ports; num++)
		if (adapter->jacks[num].socket)
			simfab_switch_release_port(adapter->jacks[num].socket);
}

static int join_fabric(struct simfab_adapter *adapter)
{
	unsigned long flags = simfab_lock();
	struct simfab_switch *sw = simfab_topology_switch(adapter->config.switch_name);
	int err = sw ? 0 : -ENODEV;
	u32 num;

	for (num = 1; !err && num <= adapter->config.ports; num++) {
		adapter->jacks[num].socket = simfab_switch_claim_port(sw);
		if (!adapter->jacks[num].socket)
			err = -ENOSPC;
	}
	if (err)
		release_sockets(adapter);
	else
		list_add_tail(&adapter->link, &adapters);
	simfab_unlock(flags);
	return err;
}

static void leave_fabric(struct simfab_adapter *adapter)
{
	unsigned long flags = simfab_lock();

	release_sockets(adapter);
	simfab_fault_forget(adapter);
	list_del(&adapter->link);
	simfab_unlock(flags);
}

static void go_live(struct simfab_adapter *adapter)
{
	unsigned long flags = simfab_lock();
	u32 num;

	adapter->registered = true;
	for (num = 1; adapter->config.cable && num <= adapter->config.ports; num++)
		simfab_port_plug(&adapter->ports[num], adapter->jacks[num].socket);
	simfab_unlock(flags);
}

static bool name_is_taken(const char *name)
{
	unsigned long flags = simfab_lock();
	bool taken = simfab_adapter_by_name(name);

	simfab_unlock(flags);
	return taken;
}

/* The caller serialises additions and removals. */
struct simfab_adapter *simfab_adapter_add(char *line)
{
	struct simfab_adapter *adapter;
	struct simfab_config config;
	int err;

	err = simfab_config_parse(&config, line);
	if (err)
		return ERR_PTR(err);
	if (name_is_taken(config.name))
		return ERR_PTR(-EEXIST);
	adapter = adapter_alloc(&config);
	if (IS_ERR(adapter))
		return adapter;
	err = join_fabric(adapter);
	if (err)
		goto free_adapter;
	if (adapter->frontend)
		err = adapter->frontend->plug(adapter);
	else
		err = ib_register_device(&adapter->ibdev, config.name,
					 simfab_is_mellanox(&config) ? adapter->parent : NULL);
	if (err)
		goto leave;
	go_live(adapter);
	return adapter;

leave:
	leave_fabric(adapter);
free_adapter:
	adapter_retire(adapter);
	simfab_adapter_free(adapter);
	return ERR_PTR(err);
}

static bool report_leaks(struct simfab_adapter *adapter)
{
	const struct simfab_counters *counters = &adapter->counters;
	bool leaked = false;
	int i;

	for (i = 0; i < SIMFAB_NUM_KINDS; i++) {
		if (!counters->kind[i][SIMFAB_QPS])
			continue;
		simfab_violation(adapter, SIMFAB_LEAK, "%s_qps is %llu at removal",
				 simfab_kind_names[i], counters->kind[i][SIMFAB_QPS]);
		leaked = true;
	}
	for (i = 0; i < SIMFAB_NUM_OBJECTS; i++) {
		if (!counters->live[i])
			continue;
		simfab_violation(adapter, SIMFAB_LEAK, "%s is %llu at removal",
				 simfab_object_names[i], counters->live[i]);
		leaked = true;
	}
	return leaked;
}

/**
 * simfab_adapter_remove() - unregister an adapter and free it
 * @adapter: the adapter
 *
 * The link stays up while the clients let go, as it does when a real driver
 * is unbound.
 *
 * Return: -EBUSY if objects are still alive. They point into the adapter, so
 * it is then stopped and out of the fabric, but not freed.
 */
int simfab_adapter_remove(struct simfab_adapter *adapter)
{
	unsigned long flags;
	bool leaked;

	flags = simfab_lock();
	adapter->registered = false;
	simfab_unlock(flags);

	if (adapter->frontend)
		adapter->frontend->unplug(adapter);
	else
		ib_unregister_device(&adapter->ibdev);
	leave_fabric(adapter);

	flags = simfab_lock();
	leaked = report_leaks(adapter);
	simfab_qp_reset_all(adapter);
	simfab_unlock(flags);

	adapter_retire(adapter);
	if (leaked) {
		/* The core keeps a name until the device is freed. */
		dev_set_name(&adapter->ibdev.dev, "leaked-%s", adapter->config.name);
		return -EBUSY;
	}
	simfab_adapter_free(adapter);
	return 0;
}
