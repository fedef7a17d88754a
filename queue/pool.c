// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's pool of pages for skb heads and for copies of packets.
 *
 * Most kernels zero a page from the allocator, and napi_alloc_skb() takes one for every four
 * packets. With that, "make bench" counts 8% more instructions for TCP in datagram mode, and 2%
 * more for 64-byte UDP.
 */
#include "pool.h"

#define IPOIB_POOL_SIZE (SZ_512K / PAGE_SIZE)

DEFINE_PER_CPU(struct ipoib_pool, ipoib_pool) = {
	.lock = INIT_LOCAL_LOCK(lock),
};

int ipoib_pool_module_init(void)
{
	struct page_pool_params params = {
		.pool_size	= IPOIB_POOL_SIZE,
		.nid		= NUMA_NO_NODE,
	};
	struct page_pool *pages;
	int cpu;

	for_each_possible_cpu(cpu) {
		pages = page_pool_create(&params);
		if (IS_ERR(pages)) {
			ipoib_pool_module_exit();
			return PTR_ERR(pages);
		}
		per_cpu(ipoib_pool.pages, cpu) = pages;
	}
	return 0;
}

void ipoib_pool_module_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		page_pool_destroy(per_cpu(ipoib_pool.pages, cpu));
}
