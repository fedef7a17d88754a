/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_LOCK_H
#define SIMFAB_LOCK_H

#include <linux/spinlock.h>

extern spinlock_t simfab_spinlock;

#define simfab_assert_locked() lockdep_assert_held(&simfab_spinlock)

unsigned long simfab_lock(void);
void simfab_unlock(unsigned long flags);

void simfab_timing_set(bool on);
bool simfab_clock_is_counted(void);
bool simfab_timing_get(void);
u64 simfab_timing_ns(void);

#endif
