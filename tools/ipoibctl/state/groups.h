/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_GROUPS_H
#define IPOIBCTL_GROUPS_H

#include "kernel/iface.h"

/* Returns an array with a row for each group. */
struct json_object *read_groups(const struct iface *iface);

#endif
