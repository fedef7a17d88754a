/* SPDX-License-Identifier: GPL-2.0 */
/* Shims for page pools. */
#ifndef IPOIB_COMPAT_PAGE_POOL_H
#define IPOIB_COMPAT_PAGE_POOL_H

#include <linux/skbuff.h>
#include <linux/swiotlb.h>
#include <net/page_pool/helpers.h>

/*
 * Before Linux 6.7, a page pool hands out either whole pages or fragments, and a flag
 * says which. The driver takes fragments from the pools that no device writes to.
 */
#ifdef PP_FLAG_PAGE_FRAG
static inline struct page_pool *compat_page_pool_create(const struct page_pool_params *params)
{
	struct page_pool_params copy = *params;

	if (!copy.max_len)
		copy.flags |= PP_FLAG_PAGE_FRAG;
	return page_pool_create(&copy);
}

#define page_pool_create compat_page_pool_create
#endif

/* Older page pools unmap a page only when it returns, which may be after its device has gone. */
#if defined(HAVE_PAGE_POOL_DMA_MAPPED) && defined(HAVE_SKB_RECYCLING)
#define PAGE_POOL_UNMAPS_ON_DESTROY true
#else
#define PAGE_POOL_UNMAPS_ON_DESTROY false
#define is_swiotlb_force_bounce(dev) false
#endif

/*
 * Before Linux 5.15, an skb gives no page back to a pool. So every page comes from the page
 * allocator and returns to it, and a pool only says what size is wanted.
 */
#ifndef HAVE_SKB_RECYCLING
static inline struct page *compat_alloc_pages(const struct page_pool *pool)
{
	return alloc_pages(GFP_ATOMIC | __GFP_NOWARN | __GFP_COMP, pool->p.order);
}

/* Runs with BHs off. */
static inline struct page *compat_alloc_frag(const struct page_pool *pool, unsigned int *offset,
					     unsigned int size)
{
	struct page *page;
	void *data;

	*offset = 0;
	if (size == PAGE_SIZE)
		return compat_alloc_pages(pool);
	data = napi_alloc_frag(size);
	if (!data)
		return NULL;
	page = virt_to_head_page(data);
	*offset = data - page_address(page);
	return page;
}

#define page_pool_dev_alloc_pages compat_alloc_pages
#define page_pool_dev_alloc_frag compat_alloc_frag
#define page_pool_put_full_page(pool, page, direct) put_page(page)
#define skb_mark_for_recycle(skb) do { } while (0)
#endif

#endif
