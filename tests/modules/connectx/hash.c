// SPDX-License-Identifier: GPL-2.0
/* The hash functions of receive-side scaling. */
#include "connectx.h"

static u32 cx_toeplitz(const u8 *key, const u8 *input, u32 len)
{
	u32 window = be32_to_cpup((const __be32 *)key), hash = 0, i;
	int bit;

	for (i = 0; i < len; i++) {
		for (bit = 7; bit >= 0; bit--) {
			if (input[i] & BIT(bit))
				hash ^= window;
			window = window << 1 | (key[i + 4] >> bit & 1);
		}
	}
	return hash;
}

static u32 cx_xor8(const u8 *input, u32 len)
{
	u8 hash = 0;

	while (len--)
		hash ^= *input++;
	return hash;
}

/* Appends what @select picks of two neighbouring fields: bit 0 the source, bit 1 the other. */
static u8 *cx_hash_append(u8 *to, const struct cx_rss *rss, const void *pair, u32 size, u32 select)
{
	/* How the hardware makes a hash symmetric is not published. Sorting is one way. */
	bool swapped = rss->symmetric && select == 3 && memcmp(pair, pair + size, size) > 0;
	int i;

	for (i = 0; i < 2; i++) {
		if (select & BIT(i)) {
			memcpy(to, pair + (i ^ swapped) * size, size);
			to += size;
		}
	}
	return to;
}

/* Hashes the fields of @frame that a TIR selects, and notes the result in @cqe. */
u32 cx_hash(const struct cx_rss *rss, const struct simfab_frame *frame, struct mlx5_cqe64 *cqe)
{
	u32 addresses = rss->fields / MLX5_HASH_FIELD_SEL_SRC_IP & 3;
	u32 ports = rss->fields / MLX5_HASH_FIELD_SEL_L4_SPORT & 3;
	u8 input[2 * sizeof(struct in6_addr) + 2 * sizeof(__be16)], *end = input;
	u32 hash;

	if (frame->ip4)
		end = cx_hash_append(end, rss, &frame->ip4->addrs, sizeof(__be32), addresses);
	else if (frame->ip6)
		end = cx_hash_append(end, rss, &frame->ip6->addrs, sizeof(struct in6_addr),
				     addresses);
	if (end > input)
		cqe->rss_hash_type = CQE_RSS_HTYPE_IP;
	if (ports && simfab_frame_l4_field(frame)) {
		end = cx_hash_append(end, rss, frame->l4, sizeof(__be16), ports);
		cqe->rss_hash_type |= CQE_RSS_HTYPE_L4;
	}
	hash = rss->function == MLX5_RX_HASH_FN_TOEPLITZ ?
	       cx_toeplitz(rss->key, input, end - input) : cx_xor8(input, end - input);
	cqe->rss_hash_result = cpu_to_be32(hash);
	return hash;
}
