/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the guests boot: from 5.10 to Debian's newest. */
#ifndef SIMFAB_COMPAT_H
#define SIMFAB_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#include <linux/numa.h>
#include <rdma/ib_verbs.h>

#define SIMFAB_PORT_NUM			u8
#define SIMFAB_USER_AH(create)
#define SIMFAB_DRIVER_ALLOCATES_QP
#define kernel_cap_flags		device_cap_flags
#define IBK_BLOCK_MULTICAST_LOOPBACK	IB_DEVICE_BLOCK_MULTICAST_LOOPBACK
#define IBK_UD_TSO			IB_DEVICE_UD_TSO
#define IBK_VIRTUAL_FUNCTION		IB_DEVICE_VIRTUAL_FUNCTION
#define is_swiotlb_force_bounce(dev)	false
#define kmalloc_size_roundup		roundup_pow_of_two
#define INIT_CSD(csd, function, data) \
	(*(csd) = (call_single_data_t) { .func = (function), .info = (data) })
#else
#define SIMFAB_PORT_NUM			u32
#define SIMFAB_USER_AH(create)		.create_user_ah = (create),
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 0, 0)
#define SIMFAB_MAP_OPS		.map_phys = map_phys, .unmap_phys = unmap_phys
#define SIMFAB_DMA_HANDLE	struct ib_dmah *dmah,
#define SIMFAB_WQ_PERCPU	WQ_PERCPU
#else
#define SIMFAB_MAP_OPS		.map_page = map_page, .unmap_page = unmap_phys
#define SIMFAB_DMA_HANDLE
#define SIMFAB_WQ_PERCPU	0

static inline void simfab_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*function)(struct hrtimer *timer),
					clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup simfab_hrtimer_setup
#endif

#endif
