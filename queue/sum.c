// SPDX-License-Identifier: GPL-2.0
/*
 * The Internet checksum of a large packet, with AVX2 where the CPU has it.
 * tests/bench/native.c times this loop beside the kernel's method.
 */
#include <net/checksum.h>

#include "sum.h"
#include "sum_avx2.h"

static __wsum ipoib_sum_frag(const skb_frag_t *frag)
{
	unsigned int len = skb_frag_size(frag), bulk = round_down(len, IPOIB_AVX2_STEP);
	const void *data = skb_frag_address(frag);
	__wsum sum = bulk ? (__force __wsum)ipoib_sum_avx2(data, bulk) : 0;

	return len > bulk ? csum_partial(data + bulk, len - bulk, sum) : sum;
}

/* Adds @skb to @sum, from an @offset within its linear part on. */
__wsum ipoib_skb_sum(const struct sk_buff *skb, unsigned int offset, __wsum sum)
{
	const struct skb_shared_info *shared = skb_shinfo(skb);
	unsigned int done = skb_headlen(skb) - offset, i;

	if (skb->data_len < IPOIB_VECTOR_MIN_LEN || skb->data_len > IPOIB_AVX2_MAX_LEN ||
	    shared->frag_list || !avx2_usable())
		return skb_checksum(skb, offset, skb->len - offset, sum);

	sum = csum_partial(skb->data + offset, done, sum);
	kernel_fpu_begin();
	for (i = 0; i < shared->nr_frags; i++) {
		sum = csum_block_add(sum, ipoib_sum_frag(&shared->frags[i]), done);
		done += skb_frag_size(&shared->frags[i]);
	}
	kernel_fpu_end();
	return sum;
}
