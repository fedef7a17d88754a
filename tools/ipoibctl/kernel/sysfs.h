/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_SYSFS_H
#define IPOIBCTL_SYSFS_H

#include "kernel/iface.h"

void sysfs_prepare(const struct iface *list);
const char *sysfs_read(const struct iface *iface, const char *file);

#endif
