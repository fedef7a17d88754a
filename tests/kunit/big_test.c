// SPDX-License-Identifier: GPL-2.0
/* The pieces of a BIG TCP packet, which a packet socket may have forged. */
#include <kunit/test.h>
#include <linux/prandom.h>
#include <net/ip.h>
#include <net/tcp.h>

#include "../../xmit/big.h"

#define HEADERS		(IPOIB_HLEN + sizeof(struct iphdr) + sizeof(struct tcphdr))
#define FIRST_ID	0xfff0
#define FIRST_SEQ	0xffff0000

static struct sk_buff *big_packet(struct kunit *test, unsigned int payload, unsigned int mss)
{
	struct sk_buff *skb;
	int err;

	skb = alloc_skb_with_frags(HEADERS, payload, PAGE_ALLOC_COSTLY_ORDER, &err, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb->protocol = htons(ETH_P_IP);
	((struct ipoib_header *)skb_put_zero(skb, HEADERS))->encap.type = skb->protocol;
	skb->len += payload;
	skb->data_len = payload;
	skb_set_network_header(skb, IPOIB_HLEN);
	skb_partial_csum_set(skb, IPOIB_HLEN + sizeof(struct iphdr),
			     offsetof(struct tcphdr, check));
	*ip_hdr(skb) = (struct iphdr) {
		.version = 4, .ihl = 5, .id = htons(FIRST_ID), .protocol = IPPROTO_TCP,
	};
	*tcp_hdr(skb) = (struct tcphdr) { .seq = htonl(FIRST_SEQ), .doff = 5, .psh = 1, .fin = 1 };
	skb_shinfo(skb)->gso_size = mss;
	skb_shinfo(skb)->gso_type = SKB_GSO_TCPV4 | SKB_GSO_DODGY;
	return skb;
}

static void check_pieces(struct kunit *test, unsigned int payload, unsigned int mss)
{
	struct sk_buff *skb = big_packet(test, payload, mss), *pieces, *piece;
	struct ipoib_layout layout;
	unsigned int done = 0;

	KUNIT_EXPECT_TRUE(test, ipoib_is_big(skb));
	pieces = ipoib_big_split(skb);
	consume_skb(skb);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pieces);
	for (piece = pieces; piece; piece = piece->next) {
		KUNIT_EXPECT_LE(test, piece->len, IPOIB_HLEN + IPOIB_BUNDLE_MAX_LEN);
		KUNIT_EXPECT_EQ(test, done % mss, 0);
		KUNIT_EXPECT_EQ(test, ntohl(tcp_hdr(piece)->seq), FIRST_SEQ + done);
		KUNIT_EXPECT_EQ(test, ntohs(ip_hdr(piece)->id), (u16)(FIRST_ID + done / mss));
		KUNIT_EXPECT_FALSE(test, ip_fast_csum(ip_hdr(piece), 5));
		KUNIT_EXPECT_EQ(test, tcp_hdr(piece)->psh + tcp_hdr(piece)->fin, 2 * !piece->next);
		KUNIT_EXPECT_EQ(test, skb_shinfo(piece)->gso_size,
				piece->len - HEADERS > mss ? mss : 0);
		if (skb_is_gso(piece))
			KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(piece, IPOIB_EXT_BUNDLE, &layout),
					IPOIB_TX_BUNDLE);
		done += piece->len - HEADERS;
	}
	KUNIT_EXPECT_EQ(test, done, payload);
	kfree_skb_list(pieces);
}

static void pieces_are_bundles(struct kunit *test)
{
	static const unsigned int sizes[] = { 1, 48, 1992, 4040, 32720, 32721, 65480 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		check_pieces(test, 65481, sizes[i]);
		check_pieces(test, 196608, sizes[i]);
	}
}

/* KASAN judges the accesses. */
static void fuzz(struct kunit *test)
{
	unsigned int rounds = 400, refused = 0, round, i;
	struct sk_buff *skb, *pieces, *piece;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (round = 0; round < rounds; round++) {
		skb = big_packet(test, 65481 + prandom_u32_state(&random) % 100000,
				 1000 + prandom_u32_state(&random) % 64535);
		for (i = 0; i < 4; i++)
			skb->data[IPOIB_HLEN + prandom_u32_state(&random) % 40] =
				prandom_u32_state(&random);
		pieces = ipoib_big_split(skb);
		consume_skb(skb);
		refused += IS_ERR(pieces);
		if (IS_ERR(pieces))
			continue;
		for (piece = pieces; piece; piece = piece->next)
			if (skb_is_gso(piece))
				KUNIT_EXPECT_FALSE(test, ipoib_is_big(piece));
		kfree_skb_list(pieces);
	}
	KUNIT_EXPECT_GT(test, refused, 0);
	KUNIT_EXPECT_LT(test, refused, rounds / 2);
}

static struct kunit_case big_cases[] = {
	KUNIT_CASE(pieces_are_bundles),
	KUNIT_CASE(fuzz),
	{}
};

static struct kunit_suite big_suite = { .name = "big", .test_cases = big_cases };

kunit_test_suite(big_suite);
