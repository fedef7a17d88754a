/* SPDX-License-Identifier: GPL-2.0 */
/* Each CPU's pool of pages for skb heads and for copies of packets. */
#ifndef IPOIB_POOL_H
#define IPOIB_POOL_H

#include <linux/local_lock.h>
#include <net/page_pool/helpers.h>

/* Older page pools take 64 pages at a time, which with 64 KiB pages is 4 MiB for each CPU. */
#define IPOIB_USE_POOLS (PP_ALLOC_CACHE_REFILL * PAGE_SIZE <= SZ_256K)

struct ipoib_pool {
	struct page_pool *pages;
	local_lock_t lock;	/* serialises allocation on PREEMPT_RT */
};

DECLARE_PER_CPU(struct ipoib_pool, ipoib_pool);

/* Runs with BHs off. Only an skb that is marked for recycling may take the memory. */
static __always_inline struct page *ipoib_pool_alloc(unsigned int size, unsigned int *offset)
{
	struct page *page;

	local_lock_nested_bh(&ipoib_pool.lock);
	page = page_pool_dev_alloc_frag(this_cpu_read(ipoib_pool.pages), offset, size);
	local_unlock_nested_bh(&ipoib_pool.lock);
	return page;
}

static inline void ipoib_pool_put(struct page *page)
{
	page_pool_put_full_page(this_cpu_read(ipoib_pool.pages), page, false);
}

int ipoib_pool_module_init(void);
void ipoib_pool_module_exit(void);

#endif
