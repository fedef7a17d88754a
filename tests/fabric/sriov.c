// SPDX-License-Identifier: GPL-2.0
/* There are no virtual functions. What an adapter is told about them goes to the kernel log. */
#include "sriov.h"

static int set_vf_link_state(struct ib_device *ibdev, int vf, u32 port, int state)
{
	ibdev_info(ibdev, "port %u vf %d state %d\n", port, vf, state);
	return 0;
}

static int set_vf_guid(struct ib_device *ibdev, int vf, u32 port, u64 guid, int type)
{
	ibdev_info(ibdev, "port %u vf %d %s guid %016llx\n", port, vf,
		   type == IFLA_VF_IB_NODE_GUID ? "node" : "port", guid);
	return 0;
}

const struct ib_device_ops simfab_sriov_ops = {
	.set_vf_link_state = set_vf_link_state,
	.set_vf_guid = set_vf_guid,
};
