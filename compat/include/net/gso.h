/* SPDX-License-Identifier: GPL-2.0 */
/* Before Linux 6.4, the GSO helpers had no header of their own. */
#include <linux/netdevice.h>
