// SPDX-License-Identifier: GPL-2.0
/*
 * Checksum and segmentation offloads. Verbs give the adapter no offsets, so it
 * finds the headers itself, and knows only TCP and UDP directly over IP.
 */
#include <linux/tcp.h>
#include <net/ip.h>

#include "frame.h"
#include "offload.h"
#include "qp.h"

static bool understands(const struct simfab_frame *frame, bool ipv6)
{
	return simfab_frame_l4_field(frame) && (frame->ip4 || (ipv6 && !frame->options));
}

static bool can_sum(const struct simfab_config *config, const struct simfab_frame *frame)
{
	return understands(frame, config->csum_ipv6 || config->tx_ipv6);
}

static void write_sums(const struct simfab_frame *frame, struct simfab_packet *pkt)
{
	__sum16 *field = simfab_frame_l4_field(frame);

	if (frame->ip4)
		ip_send_check(frame->ip4);
	*field = 0;
	*field = simfab_frame_l4_sum(frame);
	if (!*field && frame->protocol == IPPROTO_UDP)
		*field = CSUM_MANGLED_0;
	pkt->summed = true;
}

/* Carry out IB_SEND_IP_CSUM. Return false if the packet is beyond the adapter. */
bool simfab_offload_csum(const struct simfab_config *config, struct simfab_packet *pkt)
{
	struct simfab_frame frame;

	if (!simfab_frame_parse(&frame, pkt->data, pkt->len) || !can_sum(config, &frame))
		return false;
	write_sums(&frame, pkt);
	return true;
}

/* Whether @qp delivers @pkt with IB_WC_IP_CSUM_OK. */
bool simfab_offload_vouches(const struct simfab_qp *qp, const struct simfab_packet *pkt)
{
	const struct simfab_config *config = &qp->adapter->config;
	struct simfab_frame frame;

	if (qp->kind == SIMFAB_RC)
		return config->csum_misleads && simfab_shows_csum(config);
	if (!qp->offloads_csum || (pkt->has_imm && config->model == SIMFAB_MLX5) ||
	    !simfab_frame_parse(&frame, pkt->data, pkt->len))
		return false;
	if (frame.fragment)
		return config->csum_misleads;
	if (!understands(&frame, config->csum_ipv6) || (frame.options && !config->csum_options))
		return false;
	if (frame.protocol == IPPROTO_UDP && !*simfab_frame_l4_field(&frame))
		return false;
	return pkt->summed || simfab_frame_sums_ok(&frame);
}

/* Write the IP length of a frame of @len bytes, then parse it. */
static bool resize_and_parse(struct simfab_frame *frame, void *data, u32 len)
{
	struct simfab_ipoib_header *header = data;
	u32 ip_len = len - sizeof(*header);

	if (header->type == htons(ETH_P_IP))
		((struct iphdr *)(header + 1))->tot_len = htons(ip_len);
	else
		((struct ipv6hdr *)(header + 1))->payload_len = htons(ip_len - sizeof(*frame->ip6));
	return simfab_frame_parse(frame, data, len);
}

/*
 * @pkt holds a copy of @header and then the payload. Return false unless that
 * is exactly the headers of a TCP packet that the adapter can sum.
 */
bool simfab_lso_start(struct simfab_lso *lso, const struct simfab_config *config,
		      const struct simfab_packet *pkt, const void *header, u32 header_len, u32 mss)
{
	struct simfab_frame frame;

	*lso = (struct simfab_lso) {
		.header = header,
		.header_len = header_len,
		.mss = mss,
		.payload = pkt->data + header_len,
		.payload_len = pkt->len - header_len,
	};
	return lso->payload_len &&
	       header_len >= sizeof(struct simfab_ipoib_header) + sizeof(struct ipv6hdr) &&
	       resize_and_parse(&frame, pkt->data, header_len) && can_sum(config, &frame) &&
	       frame.protocol == IPPROTO_TCP &&
	       frame.l4_len == ((struct tcphdr *)frame.l4)->doff * 4;
}

/* Point @pkt at the next segment, whose headers overwrite the end of the last one. */
bool simfab_lso_next(struct simfab_lso *lso, struct simfab_packet *pkt)
{
	u32 len = min(lso->mss, lso->payload_len - lso->offset);
	struct simfab_frame frame;
	struct tcphdr *tcp;

	if (!len)
		return false;
	pkt->data = lso->payload + lso->offset - lso->header_len;
	pkt->len = lso->header_len + len;
	memcpy(pkt->data, lso->header, lso->header_len);
	resize_and_parse(&frame, pkt->data, pkt->len);

	if (frame.ip4)
		be16_add_cpu(&frame.ip4->id, lso->offset / lso->mss);
	tcp = (struct tcphdr *)frame.l4;
	be32_add_cpu(&tcp->seq, lso->offset);
	if (lso->offset)
		tcp->cwr = 0;
	lso->offset += len;
	if (lso->offset < lso->payload_len) {
		tcp->fin = 0;
		tcp->psh = 0;
	}
	write_sums(&frame, pkt);
	return true;
}
