// SPDX-License-Identifier: GPL-2.0
/* The checksum decision table. */
#include <kunit/test.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ip.h>
#include <rdma/ib_verbs.h>

#include "csum.h"
#include "wire.h"

#define CSUM	IPOIB_OFFLOAD_CSUM
#define BOTH	(IPOIB_OFFLOAD_CSUM | IPOIB_OFFLOAD_LSO)

struct packet {
	const char *name;
	u8 protocol;
	bool ipv6;
	bool finished;
	u8 option_words;
	u16 fragment;
	u8 tunnel_bytes;
	unsigned int gso_type;
	/* With no help, with checksums, and with LSO as well. */
	enum ipoib_tx_plan plan[3];
};

#define ALWAYS(what) .plan = { IPOIB_TX_##what, IPOIB_TX_##what, IPOIB_TX_##what }
#define OFFLOADED .plan = { IPOIB_TX_SW_CSUM, IPOIB_TX_HW_CSUM, IPOIB_TX_HW_CSUM }

static const struct packet packets[] = {
	{ "TCP", IPPROTO_TCP, OFFLOADED },
	{ "UDP", IPPROTO_UDP, OFFLOADED },
	{ "finished TCP", IPPROTO_TCP, .finished = true, ALWAYS(READY) },
	{ "TCP over IPv6", IPPROTO_TCP, .ipv6 = true, ALWAYS(SW_CSUM) },
	{ "IP options", IPPROTO_TCP, .option_words = 1, ALWAYS(SW_CSUM) },
	{ "fragment", IPPROTO_UDP, .fragment = IP_MF, ALWAYS(SW_CSUM) },
	{ "tunnel", IPPROTO_UDP, .tunnel_bytes = 28, ALWAYS(SW_CSUM) },
	{ "other protocol", IPPROTO_UDPLITE, ALWAYS(SW_CSUM) },
	{ "TCP GSO", IPPROTO_TCP, .gso_type = SKB_GSO_TCPV4,
	  .plan = { IPOIB_TX_SW_SEGMENT, IPOIB_TX_SW_SEGMENT, IPOIB_TX_HW_LSO } },
	{ "TCP GSO with CWR", IPPROTO_TCP, .gso_type = SKB_GSO_TCPV4 | SKB_GSO_TCP_ECN,
	  ALWAYS(SW_SEGMENT) },
	{ "TCP GSO with IP options", IPPROTO_TCP, .option_words = 1, .gso_type = SKB_GSO_TCPV4,
	  ALWAYS(SW_SEGMENT) },
	{ "TCP GSO over IPv6", IPPROTO_TCP, .ipv6 = true, .gso_type = SKB_GSO_TCPV6,
	  ALWAYS(SW_SEGMENT) },
	{ "UDP GSO", IPPROTO_UDP, .gso_type = SKB_GSO_UDP_L4, ALWAYS(SW_SEGMENT) },
};

static struct sk_buff *build(struct kunit *test, const struct packet *packet)
{
	const unsigned int len = 400;
	struct sk_buff *skb = alloc_skb(IPOIB_HLEN + len, GFP_KERNEL);
	struct ipoib_header *header;
	unsigned int ip_len;

	KUNIT_ASSERT_NOT_NULL(test, skb);
	header = skb_put_zero(skb, IPOIB_HLEN + len);
	header->encap.type = htons(packet->ipv6 ? ETH_P_IPV6 : ETH_P_IP);
	skb_set_network_header(skb, IPOIB_HLEN);
	if (packet->ipv6) {
		ip_len = sizeof(struct ipv6hdr);
		*ipv6_hdr(skb) = (struct ipv6hdr) {
			.version = 6, .payload_len = htons(len - ip_len),
			.nexthdr = packet->protocol,
		};
	} else {
		ip_len = sizeof(struct iphdr) + 4 * packet->option_words;
		*ip_hdr(skb) = (struct iphdr) {
			.version = 4, .ihl = ip_len / 4, .tot_len = htons(len),
			.frag_off = htons(packet->fragment), .protocol = packet->protocol,
		};
	}
	skb_set_transport_header(skb, IPOIB_HLEN + ip_len + packet->tunnel_bytes);
	tcp_hdr(skb)->doff = 5;

	skb->ip_summed = packet->finished ? CHECKSUM_NONE : CHECKSUM_PARTIAL;
	skb->csum_start = skb->transport_header;
	skb->csum_offset = packet->protocol == IPPROTO_TCP ? offsetof(struct tcphdr, check) :
							     offsetof(struct udphdr, check);
	skb_shinfo(skb)->gso_type = packet->gso_type;
	skb_shinfo(skb)->gso_size = packet->gso_type ? 100 : 0;
	return skb;
}

static void expect_plans(struct kunit *test, const struct packet *packet, struct sk_buff *skb,
			 enum ipoib_csum_mode mode)
{
	static const unsigned int adapters[] = { 0, CSUM, BOTH };
	unsigned int ud, rc;
	int i;

	for (i = 0; i < ARRAY_SIZE(adapters); i++) {
		ud = ipoib_csum_usable(adapters[i], mode, false);
		rc = ipoib_csum_usable(adapters[i], mode, true);
		KUNIT_EXPECT_EQ_MSG(test, ipoib_csum_plan(skb, ud),
				    packet->plan[mode == IPOIB_CSUM_SOFTWARE ? 0 : i],
				    "%s by UD, mode %d, adapter %d", packet->name, mode, i);
		KUNIT_EXPECT_EQ_MSG(test, ipoib_csum_plan(skb, rc), packet->plan[0],
				    "%s by RC, mode %d, adapter %d", packet->name, mode, i);
	}
}

static void send_table(struct kunit *test)
{
	struct sk_buff *skb;
	int i, mode;

	for (i = 0; i < ARRAY_SIZE(packets); i++) {
		skb = build(test, &packets[i]);
		for (mode = 0; mode < IPOIB_NR_CSUM_MODES; mode++)
			expect_plans(test, &packets[i], skb, mode);
		kfree_skb(skb);
	}
}

/* With the operator's word for it, IPv6 is offloaded exactly as IPv4 is. */
static void ipv6_on_request(struct kunit *test)
{
	const unsigned int usable = BOTH | IPOIB_OFFLOAD_IPV6;
	enum ipoib_tx_plan want;
	struct sk_buff *skb;
	int i;

	for (i = 0; i < ARRAY_SIZE(packets); i++) {
		want = packets[i].plan[2];
		if (packets[i].ipv6)
			want = packets[i].gso_type ? IPOIB_TX_HW_LSO : IPOIB_TX_HW_CSUM;
		skb = build(test, &packets[i]);
		KUNIT_EXPECT_EQ_MSG(test, ipoib_csum_plan(skb, usable), want, "%s",
				    packets[i].name);
		kfree_skb(skb);
	}
}

static void adapter_table(struct kunit *test)
{
	static const struct {
		u32 driver;
		u64 device, kernel;
		unsigned int offloads;
	} rows[] = {
		{ RDMA_DRIVER_MLX4,	IB_DEVICE_UD_IP_CSUM,	IBK_UD_TSO,	BOTH },
		{ RDMA_DRIVER_MLX4,	IB_DEVICE_UD_IP_CSUM,	0,		CSUM },
		{ RDMA_DRIVER_MLX4,	0,			IBK_UD_TSO,	0 },
		{ RDMA_DRIVER_MTHCA,	IB_DEVICE_UD_IP_CSUM,	0,		CSUM },
		{ RDMA_DRIVER_MLX5,	IB_DEVICE_UD_IP_CSUM,	IBK_UD_TSO,	BOTH },
		{ RDMA_DRIVER_MLX5,	IB_DEVICE_UD_IP_CSUM,	0,		0 },
		{ RDMA_DRIVER_MLX5,	0,			0,		0 },
		{ RDMA_DRIVER_QIB,	0,			0,		0 },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(rows); i++)
		KUNIT_EXPECT_EQ_MSG(test,
				    ipoib_csum_offloads(rows[i].driver, rows[i].device,
							rows[i].kernel),
				    rows[i].offloads, "row %d", i);
}

static void expect_trust(struct kunit *test, const char *name, u16 type, const void *packet,
			 unsigned int len, bool believed)
{
	enum ipoib_rx_trust want, got;
	int mode, flag;

	for (mode = 0; mode < IPOIB_NR_CSUM_MODES; mode++) {
		for (flag = 0; flag < 2; flag++) {
			want = IPOIB_RX_UNCHECKED;
			if (mode == IPOIB_CSUM_BYPASS && type != ETH_P_ARP)
				want = IPOIB_RX_BYPASSED;
			else if (mode != IPOIB_CSUM_SOFTWARE && flag && believed)
				want = IPOIB_RX_HW_CHECKED;
			got = ipoib_csum_trust(mode, flag, htons(type), packet, len);
			KUNIT_EXPECT_EQ_MSG(test, got, want, "%s, mode %d, flag %d", name, mode,
					    flag);
		}
	}
}

static void receive_table(struct kunit *test)
{
	struct iphdr ip = { .version = 4, .ihl = 5, .protocol = IPPROTO_TCP };
	struct ipv6hdr ip6 = { .version = 6, .nexthdr = IPPROTO_UDP };

	expect_trust(test, "TCP", ETH_P_IP, &ip, sizeof(ip), true);
	expect_trust(test, "cut short", ETH_P_IP, &ip, sizeof(ip) - 1, false);
	expect_trust(test, "ARP", ETH_P_ARP, &ip, sizeof(ip), false);
	ip.frag_off = htons(IP_MF);
	expect_trust(test, "first fragment", ETH_P_IP, &ip, sizeof(ip), false);
	ip.frag_off = htons(1);
	expect_trust(test, "last fragment", ETH_P_IP, &ip, sizeof(ip), false);
	ip.frag_off = htons(IP_DF);
	ip.protocol = IPPROTO_ICMP;
	expect_trust(test, "ICMP", ETH_P_IP, &ip, sizeof(ip), false);

	expect_trust(test, "UDP over IPv6", ETH_P_IPV6, &ip6, sizeof(ip6), true);
	ip6.nexthdr = IPPROTO_FRAGMENT;
	expect_trust(test, "IPv6 fragment", ETH_P_IPV6, &ip6, sizeof(ip6), false);
}

static struct kunit_case csum_cases[] = {
	KUNIT_CASE(send_table),
	KUNIT_CASE(ipv6_on_request),
	KUNIT_CASE(adapter_table),
	KUNIT_CASE(receive_table),
	{}
};

static struct kunit_suite csum_suite = { .name = "csum", .test_cases = csum_cases };

kunit_test_suite(csum_suite);
