/* SPDX-License-Identifier: GPL-2.0 */
/* Before Linux 6.6, the page pool had a single header. */
#include <net/page_pool.h>
