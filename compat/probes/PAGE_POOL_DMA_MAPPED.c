// SPDX-License-Identifier: GPL-2.0
#include <net/page_pool/types.h>

static inline struct xarray *probe(struct page_pool *pool)
{
	return &pool->dma_mapped;
}
