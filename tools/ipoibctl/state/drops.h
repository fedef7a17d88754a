/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_DROPS_H
#define IPOIBCTL_DROPS_H

#include "kernel/iface.h"

struct json_object *read_drops(const struct iface *iface);

#endif
