/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A front end gives an adapter another face than this module's verbs: the registers and
 * rings that a real driver expects. The port, the transport and the faults stay ours.
 */
#ifndef SIMFAB_FRONTEND_H
#define SIMFAB_FRONTEND_H

#include "files.h"

/**
 * struct simfab_frontend - the operations of the profile "connectx"
 * @owner: the module, which each adapter keeps loaded
 * @plug: Make the device, and let its driver probe it. Sleeps.
 * @unplug: Unbind the driver, and destroy the device with all its objects. Sleeps.
 * @port_event: Tell the driver of a change to the port.
 * @crash: Show the driver that the firmware has died. The front end clears adapter->fatal
 *	when the driver has started it again.
 * @count: Bring the gauges among the adapter's counters up to date.
 * @files: further debugfs files of the adapter
 *
 * Those that do not sleep run under the fabric lock.
 */
struct simfab_frontend {
	struct module *owner;
	int (*plug)(struct simfab_adapter *adapter);
	void (*unplug)(struct simfab_adapter *adapter);
	void (*port_event)(struct simfab_adapter *adapter, enum ib_event_type event);
	void (*crash)(struct simfab_adapter *adapter);
	void (*count)(struct simfab_adapter *adapter);
	const struct simfab_file *files;
};

void simfab_set_frontend(const struct simfab_frontend *frontend);

#endif
