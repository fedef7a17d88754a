/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_ETHTOOL_H
#define IPOIBCTL_ETHTOOL_H

#include "kernel/iface.h"

bool ethtool_identify(struct iface *iface);

/* Each function returns an object, or NULL if the driver does not support the request. */
struct json_object *ethtool_counters(const struct iface *iface);
struct json_object *ethtool_flags(const struct iface *iface);
struct json_object *ethtool_channels(const struct iface *iface);
struct json_object *ethtool_rings(const struct iface *iface);
struct json_object *ethtool_coalescing(const struct iface *iface);

#endif
