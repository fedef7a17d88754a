/* SPDX-License-Identifier: GPL-2.0 */
/* Before Linux 6.6, this was part of <linux/netdevice.h>. */
#include <linux/netdevice.h>
