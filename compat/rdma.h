/* SPDX-License-Identifier: GPL-2.0 */
/* Shims for the IB core. */
#ifndef IPOIB_COMPAT_RDMA_H
#define IPOIB_COMPAT_RDMA_H

#include <rdma/ib_cm.h>
#include <rdma/ib_verbs.h>

/* Older kernels have no name for this bit of CapabilityMask2. */
#define IB_PORT_LINK_SPEED_NDR_SUP BIT(10)

#ifndef HAVE_KERNEL_CAP_FLAGS
#define kernel_cap_flags		device_cap_flags
#define IBK_BLOCK_MULTICAST_LOOPBACK	IB_DEVICE_BLOCK_MULTICAST_LOOPBACK
#define IBK_UD_TSO			IB_DEVICE_UD_TSO
#define IBK_VIRTUAL_FUNCTION		IB_DEVICE_VIRTUAL_FUNCTION
#endif

#ifndef HAVE_CM_LISTEN_WITHOUT_MASK
#define ib_cm_listen(...) ib_cm_listen(__VA_ARGS__, 0)
#endif

#ifndef HAVE_CANCEL_MAD_WITHOUT_AGENT
#define ib_cancel_mad(buf) ib_cancel_mad((buf)->mad_agent, buf)
#endif

#ifndef HAVE_U32_PORT_NUMBERS
#define ipoib_find_netdev(ibdev, port, ...) ipoib_find_netdev(ibdev, u8 num, __VA_ARGS__)
#endif

#if defined(HAVE_SIGNED_PATH_COUNT)
#define ipoib_path_answered(status, rec, count, context) \
	ipoib_path_answered(status, rec, int signed_count, context)
#elif !defined(HAVE_UNSIGNED_PATH_COUNT)
#define ipoib_path_answered(status, rec, count, context) ipoib_path_answered(status, rec, context)
#endif

#endif
