// SPDX-License-Identifier: GPL-2.0
#include <linux/timer.h>

static inline int probe(struct timer_list *timer)
{
	return timer_delete(timer) + timer_shutdown_sync(timer);
}
