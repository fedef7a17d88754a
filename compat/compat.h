/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver is written for the newest kernel. This header, which Kbuild includes in
 * every file, makes older kernels look like that one. No other file tests a version.
 *
 * A shim takes its name through a macro, after the kernel's own header. So it also works on a
 * kernel that has part of a feature, or all of it; see IPOIB_WITHOUT in probes.mk.
 *
 * A shim that is named after a function of the driver adapts it to an older prototype. A macro
 * with parameters expands where the function is defined, and not where its address is taken.
 */
#ifndef IPOIB_COMPAT_H
#define IPOIB_COMPAT_H

#include "core.h"
#include "ethtool.h"
#include "frag.h"
#include "icmp.h"
#include "netdev.h"
#include "page_pool.h"
#include "rdma.h"
#include "rtnl.h"
#include "skb.h"

#endif
