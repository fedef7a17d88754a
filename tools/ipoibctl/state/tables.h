/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_TABLES_H
#define IPOIBCTL_TABLES_H

#include "kernel/iface.h"

/* Each returns an array of rows. Stock keeps no connections or history that we could read. */
struct json_object *read_peers(const struct iface *iface);
struct json_object *read_connections(const struct iface *iface);
struct json_object *read_groups(const struct iface *iface);
struct json_object *read_history(const struct iface *iface);

#endif
