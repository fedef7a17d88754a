/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_CARRIER_H
#define IPOIBCTL_CARRIER_H

#include "kernel/iface.h"

const char *carrier_reason(const struct iface *iface);

#endif
