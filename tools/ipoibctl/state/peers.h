/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_PEERS_H
#define IPOIBCTL_PEERS_H

#include "kernel/iface.h"

/* Both functions return an array of rows. Stock shows no connections. */
struct json_object *read_peers(const struct iface *iface);
struct json_object *read_connections(const struct iface *iface);

#endif
