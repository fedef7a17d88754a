/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_DISCOVER_H
#define IPOIBCTL_DISCOVER_H

#include "kernel/iface.h"

struct iface *list_ifaces(void);
struct iface *find_ifaces(const char *name);

#endif
