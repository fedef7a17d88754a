/* SPDX-License-Identifier: GPL-2.0 */
/* Shims for timers, locks, RCU and the CPU. */
#ifndef IPOIB_COMPAT_CORE_H
#define IPOIB_COMPAT_CORE_H

#include <linux/interrupt.h>
#include <linux/local_lock.h>
#include <linux/random.h>
#include <linux/rcupdate.h>
#include <linux/timer.h>

/* These let a timer be armed again, so ipoib_task_arm() refuses that itself. */
#ifndef HAVE_TIMER_SHUTDOWN
#define timer_delete del_timer
#define timer_shutdown_sync del_timer_sync
#endif

#ifndef HAVE_RANDOM_U32_BELOW
#define get_random_u32_below(ceiling) reciprocal_scale(get_random_u32(), ceiling)
#endif

/* The caller may sleep, and so can wait for the grace period. */
#ifndef HAVE_POLLED_RCU
#define start_poll_synchronize_rcu get_state_synchronize_rcu
#define poll_state_synchronize_rcu(cookie) (cond_synchronize_rcu(cookie), true)
#endif

#ifndef in_hardirq
#define in_hardirq in_irq
#endif

#ifndef lockdep_assert_not_held
#define lockdep_assert_not_held(lock) ((void)(lock))
#endif

#ifndef lockdep_assert_in_softirq
#define lockdep_assert_in_softirq() do { } while (0)
#endif

/* Before Linux 6.11, disabling BHs excludes the CPU's other tasks even on PREEMPT_RT. */
#ifndef local_lock_nested_bh
#define local_lock_nested_bh(lock) lockdep_assert_in_softirq()
#define local_unlock_nested_bh(lock) do { } while (0)
#endif

#ifdef CONFIG_X86_64
#include <asm/fpu/api.h>
#define avx2_usable() \
	(boot_cpu_has(X86_FEATURE_AVX) && boot_cpu_has(X86_FEATURE_AVX2) && irq_fpu_usable())
#else
#define avx2_usable() false
#define kernel_fpu_begin() do { } while (0)
#define kernel_fpu_end() do { } while (0)
#endif

#endif
