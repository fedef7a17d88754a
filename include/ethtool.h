/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_ETHTOOL_H
#define IPOIB_ETHTOOL_H

#include <linux/ethtool.h>

#include "stats.h"

struct ipoib_iface;

extern const struct ethtool_ops ipoib_ethtool_ops;

u64 ipoib_counter_read(const struct ipoib_iface *iface, enum ipoib_counter counter);

#endif
