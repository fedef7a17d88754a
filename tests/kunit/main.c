// SPDX-License-Identifier: GPL-2.0
/* The driver's files that need no adapter, compiled into the test module as they are. */
#include <linux/module.h>

#include "../../queue/bundle.c"
#include "../../ipoib_csum.c"
#include "../../lib/worker.c"
#include "../../xmit/frag.c"
#include "../../rc/fsm.c"
#include "../../queue/skb.c"

MODULE_DESCRIPTION("KUnit tests of the IPoIB driver");
MODULE_LICENSE("GPL");
