/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_OFFLOAD_H
#define SIMFAB_OFFLOAD_H

#include "adapter.h"

/**
 * struct simfab_lso - a large send being cut into segments
 * @header: the IPoIB, IP and TCP headers as posted
 * @header_len: their length
 * @mss: payload bytes in a full segment
 * @payload: all the payload, with @header_len bytes of room before it
 * @payload_len: its length
 * @offset: how much of it has been sent
 */
struct simfab_lso {
	const void *header;
	u32 header_len;
	u32 mss;
	void *payload;
	u32 payload_len;
	u32 offset;
};

bool simfab_offload_csum(const struct simfab_config *config, struct simfab_packet *pkt);
bool simfab_offload_vouches(const struct simfab_qp *qp, const struct simfab_packet *pkt);

bool simfab_lso_start(struct simfab_lso *lso, const struct simfab_config *config,
		      const struct simfab_packet *pkt, const void *header, u32 header_len, u32 mss);
bool simfab_lso_next(struct simfab_lso *lso, struct simfab_packet *pkt);

#endif
