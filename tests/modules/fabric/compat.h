/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the guests boot: 6.1, 6.12 and Debian's newest. */
#ifndef SIMFAB_COMPAT_H
#define SIMFAB_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/version.h>

#if LINUX_VERSION_MAJOR >= 7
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
