/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_PEERS_H
#define IPOIBCTL_PEERS_H

#include "kernel/iface.h"

const char *row_key(struct json_object *row);
const char *row_name(struct json_object *row);
bool row_is_in(struct json_object *row, const struct address *prefix);
struct json_object *index_rows(struct json_object *rows);

/* Both functions return an array of rows. Stock shows no connections. */
struct json_object *read_peers(const struct iface *iface);
struct json_object *read_connections(const struct iface *iface);

#endif
