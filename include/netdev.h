/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_NETDEV_H
#define IPOIB_NETDEV_H

#include "port.h"

int ipoib_netdev_create(struct ipoib_port *port);

#endif
