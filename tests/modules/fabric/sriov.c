// SPDX-License-Identifier: GPL-2.0
/*
 * A physical function's table of virtual functions. No traffic passes through
 * them. An adapter that has none only logs what it is told about them.
 */
#include "adapter.h"

/* The entry is under the fabric lock. */
static struct simfab_vf *find_vf(struct ib_device *ibdev, int vf, u32 port)
{
	struct simfab_adapter *adapter = to_adapter(ibdev);

	return (u32)vf < adapter->config.vfs ? &adapter->jacks[port].vfs[vf] : NULL;
}

static int read_vf(struct ib_device *ibdev, int vf, u32 port, struct simfab_vf *copy)
{
	const struct simfab_vf *entry = find_vf(ibdev, vf, port);
	unsigned long flags;

	if (!entry)
		return -EINVAL;
	flags = simfab_lock();
	*copy = *entry;
	simfab_unlock(flags);
	return 0;
}

static int set_vf_link_state(struct ib_device *ibdev, int vf, SIMFAB_PORT_NUM port, int state)
{
	struct simfab_vf *entry = find_vf(ibdev, vf, port);
	unsigned long flags;

	ibdev_info(ibdev, "port %u vf %d state %d\n", port, vf, state);
	if (!entry)
		return to_adapter(ibdev)->config.vfs ? -EINVAL : 0;
	if ((u32)state >= __IFLA_VF_LINK_STATE_MAX)
		return -EINVAL;
	flags = simfab_lock();
	entry->link_state = state;
	simfab_unlock(flags);
	return 0;
}

static int set_vf_guid(struct ib_device *ibdev, int vf, SIMFAB_PORT_NUM port, u64 guid, int type)
{
	struct simfab_vf *entry = find_vf(ibdev, vf, port);
	unsigned long flags;

	ibdev_info(ibdev, "port %u vf %d %s guid %016llx\n", port, vf,
		   type == IFLA_VF_IB_NODE_GUID ? "node" : "port", guid);
	if (!entry)
		return to_adapter(ibdev)->config.vfs ? -EINVAL : 0;
	flags = simfab_lock();
	if (type == IFLA_VF_IB_NODE_GUID)
		entry->node_guid = guid;
	else
		entry->port_guid = guid;
	simfab_unlock(flags);
	return 0;
}

/* Like mlx5, it leaves the function's number for the caller to fill in. */
static int get_vf_config(struct ib_device *ibdev, int vf, SIMFAB_PORT_NUM port,
			 struct ifla_vf_info *info)
{
	struct simfab_vf entry;
	int err = read_vf(ibdev, vf, port, &entry);

	if (!err)
		*info = (struct ifla_vf_info) { .linkstate = entry.link_state };
	return err;
}

static int get_vf_guid(struct ib_device *ibdev, int vf, SIMFAB_PORT_NUM port,
		       struct ifla_vf_guid *node_guid, struct ifla_vf_guid *port_guid)
{
	struct simfab_vf entry;
	int err = read_vf(ibdev, vf, port, &entry);

	if (err)
		return err;
	node_guid->guid = entry.node_guid;
	port_guid->guid = entry.port_guid;
	return 0;
}

static int get_vf_stats(struct ib_device *ibdev, int vf, SIMFAB_PORT_NUM port,
			struct ifla_vf_stats *stats)
{
	struct simfab_vf entry;
	int err = read_vf(ibdev, vf, port, &entry);

	if (!err)
		*stats = entry.stats;
	return err;
}

const struct ib_device_ops simfab_sriov_ops = {
	.set_vf_link_state = set_vf_link_state,
	.set_vf_guid = set_vf_guid,
	.get_vf_config = get_vf_config,
	.get_vf_guid = get_vf_guid,
	.get_vf_stats = get_vf_stats,
};

void simfab_sriov_show(struct simfab_port *port, struct seq_file *m)
{
	const struct simfab_vf *vfs = simfab_port_jack(port)->vfs;
	u32 vf;

	for (vf = 0; vf < simfab_port_adapter(port)->config.vfs; vf++)
		seq_printf(m, "%u state=%u node_guid=0x%016llx port_guid=0x%016llx\n",
			   vf, vfs[vf].link_state, vfs[vf].node_guid, vfs[vf].port_guid);
}

/* Take "VF RX_PACKETS TX_PACKETS RX_BYTES TX_BYTES" as a function's statistics. */
int simfab_sriov_store(struct simfab_port *port, char *line)
{
	struct ifla_vf_stats stats = {};
	struct simfab_vf *entry;
	char extra;
	int vf;

	if (sscanf(line, "%d %llu %llu %llu %llu %c", &vf, &stats.rx_packets, &stats.tx_packets,
		   &stats.rx_bytes, &stats.tx_bytes, &extra) != 5)
		return -EINVAL;
	entry = find_vf(&simfab_port_adapter(port)->ibdev, vf, port->num);
	if (!entry)
		return -EINVAL;
	entry->stats = stats;
	return 0;
}
