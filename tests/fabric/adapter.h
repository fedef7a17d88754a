/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_ADAPTER_H
#define SIMFAB_ADAPTER_H

#include <linux/hashtable.h>

#include "counters.h"
#include "lock.h"
#include "port.h"
#include "profile.h"
#include "violation.h"

#define SIMFAB_ADAPTER_PORTS	1

struct simfab_dma;
struct simfab_qp;
struct simfab_switch;

/**
 * struct simfab_adapter - one simulated channel adapter
 * @ibdev: the device that the IB core sees
 * @config: profile and options; constant
 * @parent: stands for the PCI function; constant
 * @dir: debugfs directory; belongs to control.c
 * @link: in the list of adapters
 * @node: the adapter as the subnet manager sees it
 * @ports: by port number, so entry 0 is unused
 * @socket: the switch port that its cable reaches; constant
 * @dma: DMA mappings, or NULL if they are not tracked
 * @qps: QPs by number
 * @attachments: multicast attachments by MGID
 * @last_qpn: the QP number given out last
 * @registered: the IB core may be sent events
 * @reported_active: the last port event said that the port was active
 * @frozen: nothing enters or leaves
 * @damage: number of packets still to be damaged
 * @counters: statistics and live objects
 * @diverted: if set, violations are counted here and not reported; for self-tests
 *
 * All that is not constant is under the fabric lock.
 */
struct simfab_adapter {
	struct ib_device ibdev;
	struct simfab_config config;
	struct platform_device *parent;
	struct dentry *dir;
	struct list_head link;
	struct simfab_node node;
	struct simfab_port ports[SIMFAB_ADAPTER_PORTS + 1];
	struct simfab_port *socket;
	struct simfab_dma *dma;
	DECLARE_HASHTABLE(qps, 8);
	DECLARE_HASHTABLE(attachments, 6);
	u32 last_qpn;
	bool registered;
	bool reported_active;
	bool frozen;
	u32 damage;
	struct simfab_counters counters;
	unsigned int *diverted;
};

static inline struct simfab_adapter *to_adapter(struct ib_device *ibdev)
{
	return container_of(ibdev, struct simfab_adapter, ibdev);
}

static inline struct simfab_adapter *simfab_port_adapter(struct simfab_port *port)
{
	return container_of(port->node, struct simfab_adapter, node);
}

struct simfab_adapter *simfab_adapter_add(char *line, struct simfab_switch *sw);
int simfab_adapter_remove(struct simfab_adapter *adapter);
void simfab_adapter_free(struct simfab_adapter *adapter);

struct simfab_adapter *simfab_adapter_by_name(const char *name);
struct simfab_adapter *simfab_adapter_by_lid(u16 lid);

#endif
