// SPDX-License-Identifier: GPL-2.0
/*
 * Sends the only packets that ipoibctl sends. No firewall stops ARP or neighbour discovery, and
 * neither question tells the other host anything about the address that it is asked for.
 */
#include "kernel/probe.h"

#include <net/ethernet.h>
#include <net/if_arp.h>
#include <netinet/icmp6.h>
#include <netinet/ip6.h>
#include <netpacket/packet.h>
#include <poll.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/compiler.h"
#include "lib/error.h"

#define PROBE_TRIES	3
#define PROBE_SECONDS	0.3
#define DISCARD_PORT	9
#define ND_HOP_LIMIT	255

struct arp_packet {
	struct arphdr header;
	struct hwaddr sender;
	uint8_t sender_ip[4];
	struct hwaddr target;
	uint8_t target_ip[4];
};

/* RFC 4391 section 9.3 pads the link address in front. */
struct solicitation {
	struct ip6_hdr ip;
	struct nd_neighbor_solicit header;
	struct nd_opt_hdr option;
	uint8_t padding[2];
	struct hwaddr sender;
};

/* struct sockaddr_ll has room for only 8 bytes of a link address. */
union link_name {
	struct sockaddr any;
	struct sockaddr_ll link;
	uint8_t bytes[offsetof(struct sockaddr_ll, sll_addr) + sizeof(struct hwaddr)];
};

static union link_name name_of_host(const struct probe *probe, uint16_t protocol)
{
	union link_name name = { .link = {
		.sll_family	= AF_PACKET,
		.sll_protocol	= htons(protocol),
		.sll_ifindex	= iface_upper(probe->iface),
		.sll_halen	= sizeof(probe->host),
	} };

	memcpy(name.bytes + offsetof(struct sockaddr_ll, sll_addr), &probe->host,
	       sizeof(probe->host));
	return name;
}

static bool take_arp_reply(int sock, struct probe *probe)
{
	struct arp_packet reply;

	if (recv(sock, &reply, sizeof(reply), MSG_DONTWAIT) != sizeof(reply) ||
	    reply.header.ar_op != htons(ARPOP_REPLY) ||
	    memcmp(reply.sender_ip, probe->ip.bytes, sizeof(reply.sender_ip)))
		return false;
	for (const struct iface *own = probe->own; own; own = own->next)
		if (hwaddr_equal(&own->address, &reply.sender))
			return false;
	probe->host = reply.sender;
	return true;
}

static bool take_advertisement(int sock, struct probe *probe)
{
	struct nd_neighbor_advert reply;

	return recv(sock, &reply, sizeof(reply), MSG_DONTWAIT) == sizeof(reply) &&
	       reply.nd_na_type == ND_NEIGHBOR_ADVERT &&
	       reply.nd_na_flags_reserved & ND_NA_FLAG_SOLICITED &&
	       !memcmp(&reply.nd_na_target, probe->ip.bytes, sizeof(reply.nd_na_target));
}

static bool await_answer(int sock, struct probe *probe)
{
	struct pollfd ready = { .fd = sock, .events = POLLIN };
	double deadline = uptime() + PROBE_SECONDS, left;
	bool ipv4 = probe->ip.family == AF_INET;

	while ((left = deadline - uptime()) > 0 && poll(&ready, 1, left * 1000 + 1) > 0)
		if (ipv4 ? take_arp_reply(sock, probe) : take_advertisement(sock, probe))
			return true;
	return false;
}

/* Sends @packet through the packet socket @sock until @listener has an answer. */
static bool ask(struct probe *probe, int sock, int listener, uint16_t protocol, const void *packet,
		size_t size)
{
	union link_name name = name_of_host(probe, protocol);

	for (int try = 0; try < PROBE_TRIES; try++)
		if (sendto(sock, packet, size, MSG_DONTWAIT, &name.any, sizeof(name)) > 0 &&
		    await_answer(listener, probe))
			return true;
	return false;
}

/* This is the probe of RFC 5227, which has no sender's IP address. */
static bool ask_by_arp(struct probe *probe, int sock)
{
	union link_name name = name_of_host(probe, ETHERTYPE_ARP);
	struct arp_packet request = {
		.header = { htons(ARPHRD_INFINIBAND), htons(ETHERTYPE_IP), sizeof(struct hwaddr),
			    sizeof(request.sender_ip), htons(ARPOP_REQUEST) },
		.sender = probe->iface->address,
	};

	memcpy(request.target_ip, probe->ip.bytes, sizeof(request.target_ip));
	return !bind(sock, &name.any, sizeof(name)) &&
	       ask(probe, sock, sock, ETHERTYPE_ARP, &request, sizeof(request));
}

static uint16_t icmp6_checksum(const struct solicitation *packet)
{
	const uint8_t *byte = packet->ip.ip6_src.s6_addr, *end = (const uint8_t *)(packet + 1);
	uint32_t sum = ntohs(packet->ip.ip6_plen) + IPPROTO_ICMPV6;

	for (; byte < end; byte += 2)
		sum += byte[0] << 8 | byte[1];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return htons(~sum);
}

static bool find_link_local(const struct iface *iface, struct in6_addr *source)
{
	struct json_object *addresses = iface_addresses(iface), *item;
	struct address address;

	for_each_item(item, addresses)
		if (is_link_local(json_object_get_string(item)) &&
		    parse_address(json_object_get_string(item), &address))
			memcpy(source, address.bytes, sizeof(*source));
	json_object_put(addresses);
	return IN6_IS_ADDR_LINKLOCAL(source);
}

/* The stack would not send this to an address of its own, so the IP header is ours. */
static bool ask_by_solicitation(struct probe *probe, int sock)
{
	struct solicitation request = {
		.ip.ip6_flow	= htonl(6 << 28),
		.ip.ip6_plen	= htons(sizeof(request) - sizeof(request.ip)),
		.ip.ip6_nxt	= IPPROTO_ICMPV6,
		.ip.ip6_hlim	= ND_HOP_LIMIT,
		.header.nd_ns_type = ND_NEIGHBOR_SOLICIT,
		.option		= { ND_OPT_SOURCE_LINKADDR, 3 },
		.sender		= probe->iface->address,
	};
	int listener = socket(AF_INET6, SOCK_RAW, IPPROTO_ICMPV6);
	bool answered = false;

	if (listener >= 0 && find_link_local(probe->iface, &request.ip.ip6_src)) {
		memcpy(&request.ip.ip6_dst, probe->ip.bytes, sizeof(request.ip.ip6_dst));
		request.header.nd_ns_target = request.ip.ip6_dst;
		request.header.nd_ns_cksum = icmp6_checksum(&request);
		answered = ask(probe, sock, listener, ETHERTYPE_IPV6, &request, sizeof(request));
	}
	close(listener);
	return answered;
}

bool probe_is_answered(struct probe *probe)
{
	int sock = socket(AF_PACKET, SOCK_DGRAM, 0);
	bool answered;

	if (sock < 0) {
		defer_error("cannot open a packet socket: %m");
		return false;
	}
	answered = (probe->ip.family == AF_INET ? ask_by_arp : ask_by_solicitation)(probe, sock);
	close(sock);
	return answered;
}

/* An empty UDP datagram has the stack resolve @ip, and the driver seek a path and a connection. */
void poke(const struct iface *iface, const struct address *ip)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} to = { .v6 = { .sin6_family = ip->family, .sin6_port = htons(DISCARD_PORT) } };
	int sock = socket(ip->family, SOCK_DGRAM, 0);

	if (sock < 0)
		die("cannot open a socket: %m");
	to.v6.sin6_scope_id = iface_upper(iface);
	memcpy(ip->family == AF_INET ? (void *)&to.v4.sin_addr : &to.v6.sin6_addr, ip->bytes,
	       address_size(ip));
	sendto(sock, "", 0, MSG_DONTWAIT, &to.any, sizeof(to));
	close(sock);
}
