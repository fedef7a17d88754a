/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_DEBUGFS_H
#define IPOIBCTL_DEBUGFS_H

#include "kernel/iface.h"

bool debugfs_lacks(const struct iface *iface, const char *file);
char *debugfs_read(const struct iface *iface, const char *file);
struct json_object *debugfs_table(const struct iface *iface, const char *file);

#endif
