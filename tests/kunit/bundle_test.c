// SPDX-License-Identifier: GPL-2.0
/* Bundles: what is wrapped, what comes out again, and what a hostile header can do. */
#include <kunit/test.h>
#include <linux/prandom.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ip.h>

#include "bundle.h"

#define BUNDLE	IPOIB_EXT_BUNDLE
#define DEFER	IPOIB_EXT_DEFER
#define PAYLOAD	1000
#define SEGMENT	300

struct shape {
	bool ipv6;
	u8 protocol;
	unsigned int gso_type;
};

static const struct shape shapes[] = {
	{ false, IPPROTO_TCP, SKB_GSO_TCPV4 },
	{ true, IPPROTO_TCP, SKB_GSO_TCPV6 },
	{ false, IPPROTO_UDP, SKB_GSO_UDP_L4 },
	{ true, IPPROTO_UDP, SKB_GSO_UDP_L4 },
};

struct message {
	struct ipoib_bundle bundle;
	u8 packet[sizeof(struct ipv6hdr) + sizeof(struct tcphdr) + PAYLOAD];
};

KUNIT_DEFINE_ACTION_WRAPPER(free_packet, kfree_skb, struct sk_buff *);

/* A packet as the stack hands it to the driver. */
static struct sk_buff *outgoing(struct kunit *test, const struct shape *shape, u16 segment)
{
	bool tcp = shape->protocol == IPPROTO_TCP;
	unsigned int ip_len = shape->ipv6 ? sizeof(struct ipv6hdr) : sizeof(struct iphdr);
	unsigned int l4_len = (tcp ? sizeof(struct tcphdr) : sizeof(struct udphdr)) + PAYLOAD;
	struct sk_buff *skb = alloc_skb(IPOIB_HLEN + ip_len + l4_len, GFP_KERNEL);
	struct ipoib_header *header;

	KUNIT_ASSERT_NOT_NULL(test, skb);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_packet, skb), 0);
	header = skb_put_zero(skb, IPOIB_HLEN + ip_len + l4_len);
	memset(skb_tail_pointer(skb) - PAYLOAD, 0x5a, PAYLOAD);
	header->encap.type = htons(shape->ipv6 ? ETH_P_IPV6 : ETH_P_IP);
	skb_set_network_header(skb, IPOIB_HLEN);
	skb_set_transport_header(skb, IPOIB_HLEN + ip_len);
	if (shape->ipv6)
		*ipv6_hdr(skb) = (struct ipv6hdr) {
			.version = 6, .payload_len = htons(l4_len), .nexthdr = shape->protocol,
		};
	else
		*ip_hdr(skb) = (struct iphdr) {
			.version = 4, .ihl = 5, .tot_len = htons(ip_len + l4_len),
			.protocol = shape->protocol,
		};
	if (tcp)
		tcp_hdr(skb)->doff = 5;
	else
		udp_hdr(skb)->len = htons(l4_len);

	skb->ip_summed = CHECKSUM_PARTIAL;
	skb->csum_start = skb->transport_header;
	skb->csum_offset = tcp ? offsetof(struct tcphdr, check) : offsetof(struct udphdr, check);
	skb_shinfo(skb)->gso_size = segment;
	skb_shinfo(skb)->gso_type = segment ? shape->gso_type : 0;
	return skb;
}

/* Returns the length of the message. */
static unsigned int wrap(const struct sk_buff *skb, bool deferred, struct message *message)
{
	ipoib_bundle_build(&message->bundle, skb, deferred);
	memcpy(message->packet, skb->data + IPOIB_HLEN, skb->len - IPOIB_HLEN);
	return sizeof(message->bundle) + skb->len - IPOIB_HLEN;
}

static struct sk_buff *incoming(struct kunit *test, const struct message *message, unsigned int len)
{
	struct sk_buff *skb = alloc_skb(len, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, skb);
	skb_put_data(skb, message->packet, len - sizeof(message->bundle));
	return skb;
}

static struct message *new_message(struct kunit *test)
{
	struct message *message = kunit_kzalloc(test, sizeof(*message), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, message);
	return message;
}

/* The layouts in Documentation/dev/extensions.rst. */
static void formats(struct kunit *test)
{
	struct ipoib_private_data data;
	struct ipoib_bundle bundle;

	KUNIT_ASSERT_EQ(test, sizeof(data), 16);
	memcpy(&data, "\0\0\0\x48\0\0\xff\xf4ipbx\x01\x02\x01\0", sizeof(data));
	KUNIT_EXPECT_TRUE(test, ipoib_offer_valid(&data.offer));
	KUNIT_EXPECT_EQ(test, data.offer.exts, DEFER);
	KUNIT_EXPECT_EQ(test, data.offer.flags, IPOIB_OFFER_EXTRA);
	data.offer.version = 2;
	KUNIT_EXPECT_TRUE(test, ipoib_offer_valid(&data.offer));
	data.offer.version = 0;
	KUNIT_EXPECT_FALSE(test, ipoib_offer_valid(&data.offer));
	memcpy(&data.offer, "\x22\x11\0\0\x01\x03\0\0", sizeof(data.offer));
	KUNIT_EXPECT_FALSE(test, ipoib_offer_valid(&data.offer));

	KUNIT_ASSERT_EQ(test, sizeof(bundle), 12);
	ipoib_bundle_build(&bundle, outgoing(test, &shapes[1], 0x012c), true);
	KUNIT_EXPECT_MEMEQ(test, &bundle, "\x88\xb5\0\0\x86\xdd\x01\0\x01\x2c\0\0", 12);
}

static void what_is_wrapped(struct kunit *test)
{
	struct sk_buff *gso = outgoing(test, shapes, SEGMENT), *single = outgoing(test, shapes, 0);
	struct ipoib_layout layout;

	KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(gso, 0, &layout), IPOIB_TX_SW_SEGMENT);
	KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(gso, BUNDLE, &layout), IPOIB_TX_BUNDLE);
	KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(gso, DEFER, &layout), IPOIB_TX_SW_SEGMENT);
	KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(gso, BUNDLE | DEFER, &layout), IPOIB_TX_DEFER);
	KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(single, BUNDLE, &layout), IPOIB_TX_SW_CSUM);
	KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(single, DEFER, &layout), IPOIB_TX_DEFER);

	/* A finished checksum is someone else's, and must reach the receiver's stack. */
	single->ip_summed = CHECKSUM_NONE;
	KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(single, DEFER, &layout), IPOIB_TX_READY);
	/* The sum of a tunnel's inner packet. */
	gso->csum_start += 28;
	KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(gso, BUNDLE, &layout), IPOIB_TX_SW_SEGMENT);
}

static void round_trip(struct kunit *test)
{
	struct message *message = new_message(test);
	struct sk_buff *sent, *got;
	struct ipoib_layout layout;
	unsigned int len, i;

	for (i = 0; i < ARRAY_SIZE(shapes); i++) {
		sent = outgoing(test, &shapes[i], SEGMENT);
		KUNIT_EXPECT_EQ(test, ipoib_bundle_plan(sent, BUNDLE, &layout), IPOIB_TX_BUNDLE);
		len = wrap(sent, false, message);
		KUNIT_ASSERT_TRUE(test, ipoib_bundle_parse(&message->bundle, len, len, BUNDLE,
							   &layout));
		got = incoming(test, message, len);
		KUNIT_EXPECT_TRUE(test, ipoib_bundle_intact(&message->bundle, got));
		KUNIT_EXPECT_TRUE(test, ipoib_bundle_restore(&message->bundle, &layout, got));
		KUNIT_EXPECT_EQ(test, (int)got->ip_summed, CHECKSUM_PARTIAL);
		KUNIT_EXPECT_EQ(test, skb_checksum_start_offset(got), skb_network_header_len(sent));
		KUNIT_EXPECT_EQ(test, got->csum_offset, sent->csum_offset);
		KUNIT_EXPECT_EQ(test, skb_shinfo(got)->gso_size, SEGMENT);
		KUNIT_EXPECT_EQ(test, skb_shinfo(got)->gso_segs, 4);
		KUNIT_EXPECT_EQ(test, skb_shinfo(got)->gso_type,
				shapes[i].gso_type | SKB_GSO_DODGY);
		kfree_skb(got);
	}
}

static void damage_to_any_byte_is_caught(struct kunit *test)
{
	struct message *message = new_message(test);
	unsigned int len = wrap(outgoing(test, shapes, SEGMENT), false, message), i;
	struct ipoib_layout layout;
	struct sk_buff *got;
	bool accepted;

	for (i = 0; i < len; i++) {
		((u8 *)message)[i] ^= BIT(i % 8);
		got = incoming(test, message, len);
		accepted = ipoib_bundle_parse(&message->bundle, len, len, BUNDLE, &layout) &&
			   ipoib_bundle_intact(&message->bundle, got);
		kfree_skb(got);
		KUNIT_ASSERT_FALSE_MSG(test, accepted, "byte %u", i);
		((u8 *)message)[i] ^= BIT(i % 8);
	}
}

static void only_what_was_agreed(struct kunit *test)
{
	static const struct {
		u16 segment;
		bool deferred;
		unsigned int needs;
	} rows[] = {
		{ SEGMENT, false, BUNDLE }, { SEGMENT, true, BUNDLE | DEFER }, { 0, true, DEFER },
	};
	struct message *message = new_message(test);
	unsigned int exts, len, i;
	struct ipoib_layout layout;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		len = wrap(outgoing(test, shapes, rows[i].segment), rows[i].deferred, message);
		for (exts = 0; exts <= IPOIB_EXTS_KNOWN; exts++)
			KUNIT_EXPECT_EQ_MSG(test,
					    ipoib_bundle_parse(&message->bundle, len, len, exts,
							       &layout),
					    (exts & rows[i].needs) == rows[i].needs,
					    "row %u, features %u", i, exts);
	}
}

/* Whatever is accepted must be safe to finish and to cut, as a router would. */
static void check_accepted(struct kunit *test, const struct message *message, unsigned int len,
			   const struct ipoib_layout *layout)
{
	unsigned int size = ntohs(message->bundle.segment_size);
	struct sk_buff *skb = incoming(test, message, len);
	bool restored = ipoib_bundle_restore(&message->bundle, layout, skb);
	unsigned int payload = skb->len - layout->headers;

	KUNIT_EXPECT_TRUE(test, restored);
	KUNIT_EXPECT_LE(test, layout->headers, skb->len);
	KUNIT_EXPECT_LE(test, layout->transport + layout->check + 2, layout->headers);
	KUNIT_EXPECT_LE(test, layout->segments, IPOIB_BUNDLE_MAX_SEGS);
	if (skb_is_gso(skb)) {
		KUNIT_EXPECT_GT(test, payload, (layout->segments - 1) * size);
		KUNIT_EXPECT_LE(test, payload, layout->segments * size);
	}
	kfree_skb(skb);
}

/* Each message is a good one with a few header bytes changed, in a buffer that KASAN guards. */
static void fuzz(struct kunit *test)
{
	unsigned int good_len[ARRAY_SIZE(shapes)], accepted = 0, len, readable, round, i;
	struct message *good[ARRAY_SIZE(shapes)], *message = new_message(test);
	const unsigned int rounds = 10000;
	struct ipoib_layout layout;
	struct rnd_state random;
	void *copy;
	bool ok;

	for (i = 0; i < ARRAY_SIZE(shapes); i++) {
		good[i] = new_message(test);
		good_len[i] = wrap(outgoing(test, &shapes[i], SEGMENT), true, good[i]);
	}
	prandom_seed_state(&random, IPOIB_OFFER_MAGIC);
	for (round = 0; round < rounds; round++) {
		*message = *good[round % ARRAY_SIZE(shapes)];
		len = good_len[round % ARRAY_SIZE(shapes)];
		for (i = prandom_u32_state(&random) % 6; i; i--)
			((u8 *)message)[prandom_u32_state(&random) % 72] =
				prandom_u32_state(&random);
		if (round % 7 == 0)
			len = 1 + prandom_u32_state(&random) % 100;
		readable = round % 5 ? len : min(len, 1 + prandom_u32_state(&random) % 100);

		copy = kmemdup(message, readable, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, copy);
		ok = ipoib_bundle_parse(copy, readable, len, BUNDLE | DEFER, &layout);
		kfree(copy);
		if (ok)
			check_accepted(test, message, len, &layout);
		accepted += ok;
	}
	KUNIT_EXPECT_GT(test, accepted, rounds / 10);
	KUNIT_EXPECT_LT(test, accepted, rounds - rounds / 10);
}

static struct kunit_case bundle_cases[] = {
	KUNIT_CASE(formats),
	KUNIT_CASE(what_is_wrapped),
	KUNIT_CASE(round_trip),
	KUNIT_CASE(damage_to_any_byte_is_caught),
	KUNIT_CASE(only_what_was_agreed),
	KUNIT_CASE(fuzz),
	{}
};

static struct kunit_suite bundle_suite = { .name = "bundle", .test_cases = bundle_cases };

kunit_test_suite(bundle_suite);
