/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_SRIOV_H
#define SIMFAB_SRIOV_H

#include <linux/if_link.h>
#include <linux/seq_file.h>
#include <rdma/ib_verbs.h>

struct simfab_port;

/* What a physical function knows of one virtual function, on one port. */
struct simfab_vf {
	u32 link_state;
	u64 node_guid;
	u64 port_guid;
	struct ifla_vf_stats stats;
};

extern const struct ib_device_ops simfab_sriov_ops;

void simfab_sriov_show(struct simfab_port *port, struct seq_file *m);
int simfab_sriov_store(struct simfab_port *port, char *line);

#endif
