/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_FRAME_H
#define SIMFAB_FRAME_H

#include <linux/ip.h>
#include <linux/ipv6.h>

#include "packet.h"

/* RFC 4391, section 6. */
struct simfab_ipoib_header {
	__be16 type;
	__be16 reserved;
};

/**
 * struct simfab_frame - the headers of an IP packet inside an IPoIB frame
 * @ip4: the IPv4 header, or NULL
 * @ip6: the IPv6 header, or NULL
 * @options: there are IPv4 options or IPv6 extension headers
 * @fragment: the packet is a fragment
 * @protocol: what follows those headers
 * @l4: where it starts
 * @l4_len: its length
 */
struct simfab_frame {
	struct iphdr *ip4;
	struct ipv6hdr *ip6;
	bool options;
	bool fragment;
	u8 protocol;
	u8 *l4;
	u32 l4_len;
};

extern bool simfab_wire_check;

bool simfab_frame_parse(struct simfab_frame *frame, void *data, u32 len);
bool simfab_frame_unwrap(struct simfab_frame *frame, void *data, u32 len);
__sum16 *simfab_frame_l4_field(const struct simfab_frame *frame);
__sum16 simfab_frame_l4_sum(const struct simfab_frame *frame);
bool simfab_frame_sums_ok(const struct simfab_frame *frame);
bool simfab_frame_has_payload(const struct simfab_frame *frame);
void simfab_frame_inspect(const struct simfab_packet *pkt, u64 *count);

#endif
