/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of RFC 4391 and RFC 4755. */
#ifndef IPOIB_WIRE_H
#define IPOIB_WIRE_H

#include <linux/if_ether.h>
#include <linux/if_infiniband.h>
#include <linux/ipv6.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/unaligned.h>
#include <rdma/ib_verbs.h>

#define IPOIB_FLAG_RC		0x80	/* RFC 4755 section 3.1 */
#define IPOIB_PKEY_FULL		0x8000
#define IPOIB_SCOPE_LINK	2

/* The link address, RFC 4391 section 9.1.1. */
struct ipoib_addr {
	u8 flags;
	u8 qpn[3];
	u8 gid[16];
};

/* The header that precedes the payload on both UD and RC, RFC 4391 section 6. */
struct ipoib_encap {
	__be16 type;
	__be16 reserved;
};

/*
 * The link header as the stack, bonding and packet sockets see it. Only @encap
 * travels; @dest reads as zeros on receive.
 */
struct ipoib_header {
	struct ipoib_addr dest;
	struct ipoib_encap encap;
};

#define IPOIB_ENCAP_LEN		4U
#define IPOIB_HLEN		(INFINIBAND_ALEN + IPOIB_ENCAP_LEN)

/* Every known peer offers this Receive MTU, and some insist on it. */
#define IPOIB_CM_RECEIVE_MTU	65524U

/* Private data of REQ, REP, RTU and REJ, RFC 4755 section 6. */
struct ipoib_cm_data {
	u8 reserved;
	u8 qpn[3];
	__be32 receive_mtu;
};

/**
 * enum ipoib_service - the first byte of a service ID
 * @IPOIB_SERVICE_RFC: RFC 4755 section 3.5; both ends send on the connection
 * @IPOIB_SERVICE_LEGACY: the value that most stacks use instead; only the active side sends
 */
enum ipoib_service {
	IPOIB_SERVICE_RFC	= 0x01,
	IPOIB_SERVICE_LEGACY	= 0x10,
};

static inline const char *ipoib_service_name(enum ipoib_service service)
{
	return service == IPOIB_SERVICE_RFC ? "rfc" : "legacy";
}

static inline u32 ipoib_addr_qpn(const struct ipoib_addr *addr)
{
	return get_unaligned_be24(addr->qpn);
}

static inline void ipoib_addr_set_qpn(struct ipoib_addr *addr, u32 qpn)
{
	put_unaligned_be24(qpn, addr->qpn);
}

static inline bool ipoib_addr_is_multicast(const struct ipoib_addr *addr)
{
	return addr->gid[0] == 0xff;
}

/* QPs 0 and 1 belong to management. */
static inline bool ipoib_addr_is_unicast(const struct ipoib_addr *addr)
{
	u32 qpn = ipoib_addr_qpn(addr);

	return qpn > 1 && qpn != IB_MULTICAST_QPN && !ipoib_addr_is_multicast(addr);
}

/* Orders addresses as RFC 4755 section 3.3 does: no flags, QPN before GID. */
static inline int ipoib_addr_cmp(const struct ipoib_addr *a, const struct ipoib_addr *b)
{
	return memcmp((const u8 *)a + 1, (const u8 *)b + 1, INFINIBAND_ALEN - 1);
}

static inline u8 ipoib_addr_scope(const struct ipoib_addr *group)
{
	return group->gid[1] & 0x0f;
}

static inline void ipoib_addr_set_scope(struct ipoib_addr *group, u8 scope)
{
	group->gid[1] = (group->gid[1] & 0xf0) | scope;
}

/*
 * Writes our P_Key into a group address (RFC 4391 section 4). The stack and
 * bonding may have formed it from an earlier broadcast address.
 */
static inline void ipoib_addr_set_link(struct ipoib_addr *group, u16 pkey)
{
	pkey |= IPOIB_PKEY_FULL;
	group->flags = 0;
	ipoib_addr_set_qpn(group, IB_MULTICAST_QPN);
	put_unaligned_be16(pkey, &group->gid[4]);
}

/* Makes the broadcast address of a link that does not leave its subnet. */
static inline void ipoib_addr_broadcast(struct ipoib_addr *addr, u16 pkey)
{
	*addr = (struct ipoib_addr) {
		.gid = { 0xff, 0x10, 0x40, 0x1b, [12] = 0xff, 0xff, 0xff, 0xff },
	};
	ipoib_addr_set_scope(addr, IPOIB_SCOPE_LINK);
	ipoib_addr_set_link(addr, pkey);
}

static inline bool ipoib_type_is_ip(__be16 type)
{
	return type == htons(ETH_P_IP) || type == htons(ETH_P_IPV6);
}

static inline bool ipoib_type_is_known(__be16 type)
{
	return ipoib_type_is_ip(type) || type == htons(ETH_P_ARP) ||
	       type == htons(ETH_P_RARP) || type == htons(ETH_P_TIPC);
}

static inline __be64 ipoib_service_id(enum ipoib_service service,
				      const struct ipoib_addr *listener)
{
	return cpu_to_be64((u64)service << 56 | ipoib_addr_qpn(listener));
}

static inline void ipoib_cm_data_build(struct ipoib_cm_data *data,
				       const struct ipoib_addr *ours, u32 receive_mtu)
{
	data->reserved = 0;
	memcpy(data->qpn, ours->qpn, sizeof(data->qpn));
	data->receive_mtu = cpu_to_be32(receive_mtu);
}

/*
 * Returns the IP MTU of a connection (RFC 4755 section 5.1), or 0 if the peer's private
 * data names no UD QP or cannot carry the smallest IPv6 MTU.
 */
static inline u32 ipoib_cm_data_mtu(const struct ipoib_cm_data *theirs, u32 our_receive_mtu)
{
	u32 mtu = min(be32_to_cpu(theirs->receive_mtu), our_receive_mtu);
	struct ipoib_addr sender = {};

	memcpy(sender.qpn, theirs->qpn, sizeof(sender.qpn));
	if (!ipoib_addr_is_unicast(&sender) || mtu < IPV6_MIN_MTU + IPOIB_ENCAP_LEN)
		return 0;
	return mtu - IPOIB_ENCAP_LEN;
}

/*
 * The IB core gives a path a GRH from HopLimit 1 up. A routed path has 2 or more, and 1 is how
 * an SA asks for a GRH towards a virtual port. Our own port may demand one whatever the SA says.
 */
static inline u8 ipoib_path_hop_limit(u8 hop_limit, bool grh_required)
{
	return hop_limit ?: grh_required;
}

#endif
