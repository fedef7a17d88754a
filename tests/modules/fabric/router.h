/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_ROUTER_H
#define SIMFAB_ROUTER_H

#include "port.h"

/* @ports is indexed by port number, so entry 0 is unused. Under the fabric lock. */
struct simfab_router {
	struct simfab_node node;
	struct simfab_port ports[3];
};

void simfab_router_init(struct simfab_router *router, const char *name, u64 guid);

#endif
