/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_PACKET_H
#define SIMFAB_PACKET_H

#include <rdma/ib_mad.h>
#include <rdma/ib_verbs.h>

#define SIMFAB_PERMISSIVE_LID	0xffff
#define SIMFAB_MULTICAST_LID	0xc000
#define SIMFAB_MAX_MESSAGE	SZ_128K
#define SIMFAB_PSN_MASK		0xffffff

/* Where a packet goes: the contents of an address handle. */
struct simfab_address {
	union ib_gid dgid;
	u32 flow_label;
	u16 dlid;
	u8 port_num;
	u8 sl;
	u8 static_rate;
	bool has_grh;
	u8 sgid_index;
	u8 hop_limit;
	u8 traffic_class;
};

/* How an RC responder answered. */
enum simfab_answer {
	SIMFAB_SILENCE,
	SIMFAB_ACK,
	SIMFAB_NAK_RNR,
	SIMFAB_NAK_SEQUENCE,
	SIMFAB_NAK_INVALID,
	SIMFAB_NAK_OPERATION,
};

/**
 * struct simfab_packet - a datagram, or a run of an RC message's packets, on its way
 * @to: destination
 * @sgid: source GID, if @to has a GRH
 * @slid: source LID
 * @pkey: partition
 * @qkey: Q_Key (datagrams)
 * @src_qpn: sending QP
 * @dest_qpn: receiving QP
 * @psn: first PSN (RC)
 * @path_mtu: size of the packets that carry the message (RC), or 0 for a datagram
 * @packets: how many packets the run has (RC)
 * @first: the run begins the message (RC)
 * @last: the run ends the message (RC)
 * @has_imm: @imm is valid
 * @imm: immediate data
 * @solicited: the sender asked for a solicited event
 * @summed: an adapter wrote its checksums, and nothing has changed it since
 * @mbps: the rate at which it was sent
 * @routed: it has crossed a router
 * @switches: number of switches crossed
 * @answer: written by the responder (RC)
 * @rnr_timer: the responder's timer code, with %SIMFAB_NAK_RNR
 * @len: payload bytes of the whole message
 * @data: payload, valid until the fabric lock is dropped
 *
 * No consumer may look at a buffer before it completes, so the payload of an RC
 * message travels with its last packet and is copied only once.
 */
struct simfab_packet {
	struct simfab_address to;
	union ib_gid sgid;
	u16 slid;
	u16 pkey;
	u32 qkey;
	u32 src_qpn;
	u32 dest_qpn;
	u32 psn;
	u16 path_mtu;
	u16 packets;
	bool first;
	bool last;
	bool has_imm;
	__be32 imm;
	bool solicited;
	bool summed;
	u32 mbps;
	bool routed;
	u8 switches;
	enum simfab_answer answer;
	u8 rnr_timer;
	u32 len;
	void *data;
};

static inline bool simfab_lid_is_multicast(u16 lid)
{
	return lid >= SIMFAB_MULTICAST_LID && lid != SIMFAB_PERMISSIVE_LID;
}

static inline bool simfab_packet_is_rc(const struct simfab_packet *pkt)
{
	return pkt->path_mtu;
}

static inline bool simfab_packet_is_mad(const struct simfab_packet *pkt, u32 qpn)
{
	return pkt->dest_qpn == qpn && !simfab_packet_is_rc(pkt) &&
	       pkt->len == sizeof(struct ib_mad);
}

static inline bool simfab_packet_is_smp(const struct simfab_packet *pkt)
{
	return simfab_packet_is_mad(pkt, 0) && !pkt->src_qpn;
}

/* The PSN that follows a run of RC packets. */
static inline u32 simfab_packet_next_psn(const struct simfab_packet *pkt)
{
	return (pkt->psn + pkt->packets) & SIMFAB_PSN_MASK;
}

#endif
