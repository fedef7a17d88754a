/* SPDX-License-Identifier: GPL-2.0 */
/* The rtnetlink link type. */
#ifndef IPOIB_NETLINK_H
#define IPOIB_NETLINK_H

#include <net/rtnetlink.h>

extern struct rtnl_link_ops ipoib_link_ops;

#endif
