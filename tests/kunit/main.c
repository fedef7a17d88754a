// SPDX-License-Identifier: GPL-2.0
/* The driver's files that need no HCA, compiled into the test module as they are. */
#include <linux/module.h>

#include "../../ipoib_csum.c"
#include "../../lib/limiter.c"
#include "../../lib/worker.c"
#include "../../queue/bundle.c"
#include "../../queue/pool.c"
#include "../../queue/skb.c"
#include "../../queue/sum.c"
#include "../../rc/fsm.c"
#include "../../xmit/big.c"
#include "../../xmit/frag.c"

module_init(ipoib_pool_module_init);
module_exit(ipoib_pool_module_exit);

MODULE_DESCRIPTION("KUnit tests of the IPoIB driver");
MODULE_LICENSE("GPL");
