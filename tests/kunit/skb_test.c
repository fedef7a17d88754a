// SPDX-License-Identifier: GPL-2.0
/* Copying, orphaning and fragmenting outgoing packets. */
#include <kunit/test.h>
#include <net/ip.h>

#include "../../xmit/frag.h"
#include "skb.h"
#include "wire.h"

/* Like a packet ring's, which returns the frame that its argument names. */
static void count_release(struct sk_buff *skb)
{
	int *releases = skb_shinfo(skb)->destructor_arg;

	if (releases)
		++*releases;
}

static struct sk_buff *from_a_ring(struct kunit *test, int *releases)
{
	struct sock *sk = kunit_kzalloc(test, sizeof(*sk), GFP_KERNEL);
	struct sk_buff *skb;
	int err;

	skb = alloc_skb_with_frags(IPOIB_HLEN, 100, 0, &err, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, sk);
	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb->len = 100;
	skb->data_len = 100;
	sk->sk_state = TCP_CLOSE;
	skb->sk = sk;
	skb->destructor = count_release;
	skb_shinfo(skb)->destructor_arg = releases;
	return skb;
}

static struct sk_buff *copy_of(struct sk_buff *skb)
{
	local_bh_disable();
	skb = ipoib_skb_copy(skb);
	local_bh_enable();
	return skb;
}

static void a_copy_takes_the_destructor_whole(struct kunit *test)
{
	int releases = 0;
	struct sk_buff *copy = copy_of(from_a_ring(test, &releases));

	KUNIT_ASSERT_NOT_NULL(test, copy);
	KUNIT_EXPECT_EQ(test, releases, 0);
	consume_skb(copy);
	KUNIT_EXPECT_EQ(test, releases, 1);
}

static void a_copy_still_asks_for_its_timestamp(struct kunit *test)
{
	struct sk_buff *skb = from_a_ring(test, NULL);

	skb_shinfo(skb)->tx_flags = SKBTX_SW_TSTAMP;
	skb_shinfo(skb)->tskey = 77;
	skb = copy_of(skb);
	KUNIT_ASSERT_NOT_NULL(test, skb);
	KUNIT_EXPECT_EQ(test, skb_shinfo(skb)->tx_flags, SKBTX_SW_TSTAMP);
	KUNIT_EXPECT_EQ(test, skb_shinfo(skb)->tskey, 77);
	consume_skb(skb);
}

static void orphaning_returns_no_pages(struct kunit *test)
{
	int releases = 0;
	struct sk_buff *skb = from_a_ring(test, &releases);

	ipoib_skb_orphan_unconnected(skb);
	KUNIT_EXPECT_EQ(test, releases, 0);
	consume_skb(skb);
}

static void later_fragments_keep_only_copied_options(struct kunit *test)
{
	static const u8 given[] = { IPOPT_NOOP, IPOPT_RR, 7, 4, 0, 0, 0, 0, IPOPT_RA, 4, 0, 0 };
	static const u8 kept[] = { [0 ... 7] = IPOPT_NOOP, IPOPT_RA, 4, 0, 0 };
	struct sk_buff *skb = alloc_skb(IPOIB_HLEN + 3000, GFP_KERNEL), *frags, *frag;
	struct ipoib_header *link;
	struct iphdr *ip;
	int count = 0;

	KUNIT_ASSERT_NOT_NULL(test, skb);
	link = skb_put_zero(skb, IPOIB_HLEN + 3000);
	link->encap.type = htons(ETH_P_IP);
	skb->protocol = link->encap.type;
	skb_set_network_header(skb, IPOIB_HLEN);
	ip = ip_hdr(skb);
	ip->version = 4;
	ip->ihl = (sizeof(*ip) + sizeof(given)) / 4;
	memcpy(ip + 1, given, sizeof(given));

	frags = ipoib_fragment(skb, 1280);
	consume_skb(skb);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, frags);
	for (frag = frags; frag; frag = frag->next) {
		ip = ip_hdr(frag);
		KUNIT_EXPECT_MEMEQ(test, ip + 1, count++ ? kept : given, sizeof(given));
		KUNIT_EXPECT_FALSE(test, ip_fast_csum(ip, ip->ihl));
	}
	KUNIT_EXPECT_EQ(test, count, 3);
	kfree_skb_list(frags);
}

static struct kunit_case skb_cases[] = {
	KUNIT_CASE(a_copy_takes_the_destructor_whole),
	KUNIT_CASE(a_copy_still_asks_for_its_timestamp),
	KUNIT_CASE(orphaning_returns_no_pages),
	KUNIT_CASE(later_fragments_keep_only_copied_options),
	{}
};

static struct kunit_suite skb_suite = { .name = "skb", .test_cases = skb_cases };

kunit_test_suite(skb_suite);
