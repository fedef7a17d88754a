/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_HEALTH_H
#define IPOIBCTL_HEALTH_H

#include "kernel/iface.h"

struct json_object *read_port_health(const struct iface *iface);
void ask_subnet_manager(const struct iface *iface, long long max_age_ms);
bool subnet_manager_is_lost(struct json_object *health);

#endif
