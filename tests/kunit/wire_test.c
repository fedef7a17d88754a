// SPDX-License-Identifier: GPL-2.0
/* The formats, against the examples and layouts of RFC 4391 and RFC 4755. */
#include <kunit/test.h>
#include <linux/inet.h>
#include <net/if_inet6.h>
#include <net/ip.h>

#include "wire.h"

static const struct ipoib_addr host = {
	.flags	= IPOIB_FLAG_RC,
	.qpn	= { 0x12, 0x34, 0x56 },
	.gid	= { 0xfe, 0x80, [8] = 0x00, 0x02, 0xc9, 0x03, 0x00, 0x00, 0x00, 0x01 },
};

static void expect_group(struct kunit *test, const struct ipoib_addr *group, const char *mgid)
{
	u8 want[INFINIBAND_ALEN] = { 0x00, 0xff, 0xff, 0xff };

	KUNIT_ASSERT_TRUE(test, in6_pton(mgid, -1, want + 4, -1, NULL));
	KUNIT_EXPECT_MEMEQ(test, group, want, sizeof(want));
	KUNIT_EXPECT_TRUE(test, ipoib_addr_is_multicast(group));
	KUNIT_EXPECT_FALSE(test, ipoib_addr_is_unicast(group));
}

static void sizes(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, sizeof(struct ipoib_addr), 20);
	KUNIT_EXPECT_EQ(test, offsetof(struct ipoib_addr, gid), 4);
	KUNIT_EXPECT_EQ(test, sizeof(struct ipoib_encap), 4);
	KUNIT_EXPECT_EQ(test, sizeof(struct ipoib_header), IPOIB_HLEN);
	KUNIT_EXPECT_EQ(test, sizeof(struct ipoib_cm_data), 8);
}

static void qpn_is_big_endian(struct kunit *test)
{
	struct ipoib_addr addr = host;

	KUNIT_EXPECT_EQ(test, ipoib_addr_qpn(&addr), 0x123456);
	ipoib_addr_set_qpn(&addr, 0xabcdef);
	KUNIT_EXPECT_MEMEQ(test, &addr, "\x80\xab\xcd\xef\xfe", 5);
}

static void broadcast_has_the_full_pkey(struct kunit *test)
{
	struct ipoib_addr group;

	ipoib_addr_broadcast(&group, 0xffff);
	expect_group(test, &group, "ff12:401b:ffff::ffff:ffff");
	ipoib_addr_broadcast(&group, 0x0005);
	expect_group(test, &group, "ff12:401b:8005::ffff:ffff");
}

/*
 * RFC 4391 section 4: the all-routers groups with P_Key 0x8000. The stack maps
 * them from a broadcast address, which here is of another partition and scope.
 */
static void rfc_4391_all_routers(struct kunit *test)
{
	const struct in6_addr routers = { .s6_addr = { 0xff, 0x02, [15] = 2 } };
	struct ipoib_addr stale, group;

	ipoib_addr_broadcast(&stale, 0x1234);
	ipoib_addr_set_scope(&stale, 5);
	expect_group(test, &stale, "ff15:401b:9234::ffff:ffff");
	KUNIT_EXPECT_EQ(test, ipoib_addr_scope(&stale), 5);

	ip_ib_mc_map(htonl(INADDR_ALLRTRS_GROUP), (u8 *)&stale, (char *)&group);
	ipoib_addr_set_link(&group, 0x8000);
	expect_group(test, &group, "ff15:401b:8000::2");
	ipoib_addr_set_scope(&group, IPOIB_SCOPE_LINK);
	expect_group(test, &group, "ff12:401b:8000::2");

	ipv6_ib_mc_map(&routers, (u8 *)&stale, (char *)&group);
	ipoib_addr_set_link(&group, 0x8000);
	expect_group(test, &group, "ff15:601b:8000::2");
	ipoib_addr_set_scope(&group, IPOIB_SCOPE_LINK);
	expect_group(test, &group, "ff12:601b:8000::2");
}

static void management_qps_are_no_peers(struct kunit *test)
{
	static const u32 bad[] = { 0, 1, 0xffffff };
	struct ipoib_addr addr = host;
	int i;

	KUNIT_EXPECT_TRUE(test, ipoib_addr_is_unicast(&addr));
	for (i = 0; i < ARRAY_SIZE(bad); i++) {
		ipoib_addr_set_qpn(&addr, bad[i]);
		KUNIT_EXPECT_FALSE_MSG(test, ipoib_addr_is_unicast(&addr), "QPN %#x", bad[i]);
	}
}

/* RFC 4755 section 3.5. */
static void service_ids(struct kunit *test)
{
	__be64 id = ipoib_service_id(IPOIB_SERVICE_RFC, &host);

	KUNIT_EXPECT_MEMEQ(test, &id, "\x01\x00\x00\x00\x00\x12\x34\x56", 8);
	id = ipoib_service_id(IPOIB_SERVICE_LEGACY, &host);
	KUNIT_EXPECT_MEMEQ(test, &id, "\x10\x00\x00\x00\x00\x12\x34\x56", 8);
}

/* RFC 4755 section 6. The address's flags must not leak into the reserved byte. */
static void private_data_bytes(struct kunit *test)
{
	struct ipoib_cm_data data;

	memset(&data, 0xff, sizeof(data));
	ipoib_cm_data_build(&data, &host, IPOIB_CM_RECEIVE_MTU);
	KUNIT_EXPECT_MEMEQ(test, &data, "\x00\x12\x34\x56\x00\x00\xff\xf4", 8);
}

/* RFC 4755 section 5.1. */
static void connection_mtu(struct kunit *test)
{
	static const struct {
		const char *theirs;
		u32 ours, mtu;
	} rows[] = {
		{ "\x00\x00\x00\x48\x00\x00\xff\xf4", 65524, 65520 },
		{ "\x00\x00\x00\x48\x00\x00\x23\x2c", 65524, 9000 },
		{ "\x00\x00\x00\x48\x00\x00\xff\xf4", 8192, 8188 },
		{ "\x00\x00\x00\x48\xff\xff\xff\xff", 65524, 65520 },
		{ "\xff\x00\x00\x48\x00\x00\xff\xf4", 65524, 65520 },	/* reserved byte */
		{ "\x00\x00\x00\x48\x00\x00\x05\x04", 65524, 1280 },
		{ "\x00\x00\x00\x48\x00\x00\x05\x03", 65524, 0 },
		{ "\x00\x00\x00\x48\x00\x00\x00\x03", 65524, 0 },
		{ "\x00\x00\x00\x01\x00\x00\xff\xf4", 65524, 0 },
		{ "\x00\xff\xff\xff\x00\x00\xff\xf4", 65524, 0 },
		{ "\x00\x00\x00\x00\x00\x00\x00\x00", 65524, 0 },	/* none sent */
	};
	struct ipoib_cm_data data;
	int i;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		memcpy(&data, rows[i].theirs, sizeof(data));
		KUNIT_EXPECT_EQ_MSG(test, ipoib_cm_data_mtu(&data, rows[i].ours), rows[i].mtu,
				    "row %d", i);
	}
}

/* The IB core adds a GRH for any HopLimit above 0. */
static void grh_rule(struct kunit *test)
{
	int hops;

	KUNIT_EXPECT_EQ(test, ipoib_path_hop_limit(0, false), 0);
	KUNIT_EXPECT_EQ(test, ipoib_path_hop_limit(1, false), 1);
	KUNIT_EXPECT_EQ(test, ipoib_path_hop_limit(0, true), 1);
	KUNIT_EXPECT_EQ(test, ipoib_path_hop_limit(1, true), 1);
	for (hops = 2; hops <= 255; hops++) {
		KUNIT_EXPECT_EQ(test, ipoib_path_hop_limit(hops, false), hops);
		KUNIT_EXPECT_EQ(test, ipoib_path_hop_limit(hops, true), hops);
	}
}

static struct kunit_case wire_cases[] = {
	KUNIT_CASE(sizes),
	KUNIT_CASE(qpn_is_big_endian),
	KUNIT_CASE(broadcast_has_the_full_pkey),
	KUNIT_CASE(rfc_4391_all_routers),
	KUNIT_CASE(management_qps_are_no_peers),
	KUNIT_CASE(service_ids),
	KUNIT_CASE(private_data_bytes),
	KUNIT_CASE(connection_mtu),
	KUNIT_CASE(grh_rule),
	{}
};

static struct kunit_suite wire_suite = { .name = "wire", .test_cases = wire_cases };

kunit_test_suite(wire_suite);
