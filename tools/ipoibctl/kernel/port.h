/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_PORT_H
#define IPOIBCTL_PORT_H

#include "kernel/iface.h"

/**
 * struct port - a port of an HCA
 * @hca: the RDMA device's name, or NULL if this namespace cannot see the device
 * @number: the port number, counted from 1
 */
struct port {
	const char *hca;
	int number;
};

struct port find_port(const struct iface *iface);
const char *port_name(struct port port);
const char *port_read(struct port port, const char *file);
const char *hca_read(struct port port, const char *file);
const char *hca_driver(struct port port);
const char *port_membership(struct port port, uint16_t pkey);
const char *port_pkeys(struct port port);
bool host_has_infiniband(void);

#endif
