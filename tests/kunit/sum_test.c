// SPDX-License-Identifier: GPL-2.0
/* The checksum of large packets, against the kernel's own. */
#include <kunit/test.h>
#include <linux/prandom.h>
#include <net/checksum.h>

#include "../../queue/sum.h"

#define ORDER 4

/* Fragments of any length and alignment, all within one block of pages. */
static struct sk_buff *scattered(struct kunit *test, struct page *block, struct rnd_state *random)
{
	unsigned int frags = 1 + prandom_u32_state(random) % MAX_SKB_FRAGS, len, offset, i;
	struct sk_buff *skb = alloc_skb(100, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb_put_data(skb, page_address(block), 10 + prandom_u32_state(random) % 90);
	for (i = 0; i < frags; i++) {
		len = 1 + prandom_u32_state(random) % (SZ_64K / frags);
		offset = prandom_u32_state(random) % ((PAGE_SIZE << ORDER) - len + 1);
		get_page(block);
		skb_add_rx_frag(skb, i, block, offset, len, len);
	}
	return skb;
}

/* The extreme bytes would show an overflow, or a wrong sign. */
static void equals_the_kernels(struct kunit *test)
{
	static const u8 fills[] = { 0x00, 0xff, 0x80, 0x7f };
	struct page *block = alloc_pages(GFP_KERNEL | __GFP_COMP, ORDER);
	unsigned int round, offset, large = 0;
	struct rnd_state random;
	struct sk_buff *skb;
	__wsum seed;

	KUNIT_ASSERT_NOT_NULL(test, block);
	prandom_seed_state(&random, 1);
	for (round = 0; round < 200; round++) {
		if (round % 20 == 0 && round / 20 < ARRAY_SIZE(fills))
			memset(page_address(block), fills[round / 20], PAGE_SIZE << ORDER);
		else if (round % 20 == 0)
			prandom_bytes_state(&random, page_address(block), PAGE_SIZE << ORDER);
		skb = scattered(test, block, &random);
		offset = round % 10;
		seed = (__force __wsum)(1 + round);
		KUNIT_EXPECT_EQ(test, (__force u16)csum_fold(ipoib_skb_sum(skb, offset, seed)),
				(__force u16)csum_fold(skb_checksum(skb, offset, skb->len - offset,
								    seed)));
		large += skb->data_len >= IPOIB_VECTOR_MIN_LEN;
		consume_skb(skb);
	}
	KUNIT_EXPECT_GT(test, large, 100);
	put_page(block);
}

static struct kunit_case sum_cases[] = {
	KUNIT_CASE(equals_the_kernels),
	{}
};

static struct kunit_suite sum_suite = { .name = "sum", .test_cases = sum_cases };

kunit_test_suite(sum_suite);
