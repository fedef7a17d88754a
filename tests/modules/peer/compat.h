/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the guests boot. */
#ifndef PEER_COMPAT_H
#define PEER_COMPAT_H

#include <linux/version.h>
#include <rdma/ib_cm.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#define PEER_PATH_COUNT
#define ib_cm_listen(...) ib_cm_listen(__VA_ARGS__, 0)
#elif LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define PEER_PATH_COUNT int count,
#else
#define PEER_PATH_COUNT unsigned int count,
#endif

#endif
