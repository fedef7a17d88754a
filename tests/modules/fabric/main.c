// SPDX-License-Identifier: GPL-2.0
/* simfab: simulated InfiniBand adapters and switches, for testing IPoIB drivers. */
#include <linux/module.h>

#include "bus.h"
#include "control.h"
#include "engine.h"
#include "irq.h"
#include "topology.h"

static int __init simfab_init(void)
{
	int err;

	err = simfab_irq_init();
	if (err)
		return err;
	err = simfab_engine_init();
	if (err)
		goto exit_irq;
	err = simfab_bus_init();
	if (err)
		goto exit_engine;
	err = simfab_topology_init();
	if (err)
		goto exit_bus;
	simfab_control_init();
	return 0;

exit_bus:
	simfab_bus_exit();
exit_engine:
	simfab_engine_exit();
exit_irq:
	simfab_irq_exit();
	return err;
}

static void __exit simfab_exit(void)
{
	simfab_control_exit();
	simfab_topology_exit();
	simfab_bus_exit();
	simfab_engine_exit();
	simfab_irq_exit();
}

module_init(simfab_init);
module_exit(simfab_exit);
MODULE_DESCRIPTION("Simulated InfiniBand adapters and switches, for tests");
MODULE_LICENSE("GPL");
