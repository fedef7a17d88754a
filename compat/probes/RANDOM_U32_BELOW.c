// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>

static inline u32 probe(void)
{
	return get_random_u32_below(2);
}
