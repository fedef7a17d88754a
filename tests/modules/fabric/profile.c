// SPDX-License-Identifier: GPL-2.0
/* The adapter models, their options, and how each one sizes its queues. */
#include <linux/ctype.h>
#include <linux/log2.h>

#include "profile.h"

#define SGE_BYTES		16
#define WR_ID_BYTES		8
#define CQE_BYTES		64
#define SRQ_LINK_BYTES		16
#define MLX4_PREFETCH_BYTES	2048
#define MLX5_BLOCK_BYTES	64
#define MLX5_MAX_BLOCKS		32768
#define MLX5_BLOCK_NOTES	20
#define MLX5_INLINE_HEADER	4

static const struct simfab_config profiles[] = {
	{
		.profile = "mlx4", .model = SIMFAB_MLX4, .driver_id = RDMA_DRIVER_MLX4,
		.send_sge = 32, .recv_sge = 32, .srq_sge = 31, .srq_depth = 16383,
		.lso_header = 124, .cq_period = 65535,
	}, {
		.profile = "mlx5", .model = SIMFAB_MLX5, .driver_id = RDMA_DRIVER_MLX5,
		.send_sge = 30, .recv_sge = 32, .srq_sge = 31, .srq_depth = 32767,
		.lso_header = SIMFAB_LSO_ROOM, .cq_period = 4095,
	}, {
		.profile = "plain", .model = SIMFAB_PLAIN, .driver_id = RDMA_DRIVER_QIB,
		.send_sge = 96, .recv_sge = 96, .srq_sge = 128, .srq_depth = 131071,
	}, {
		.profile = "connectx", .model = SIMFAB_MLX5, .frontend = true, .send_sge = 30,
		.enhanced = true, .csum_ipv6 = true, .csum_options = true,
	},
};

/* An option with no @max is a bool; the others are u32 values from 1 to @max. */
#define OPTION(field, limit) { #field, offsetof(struct simfab_config, field), limit }

static const struct option {
	const char *name;
	size_t offset;
	u32 max;
} options[] = {
	OPTION(mtu, 4096),
	OPTION(ports, SIMFAB_MAX_PORTS),
	OPTION(vfs, SIMFAB_MAX_VFS),
	OPTION(send_sge, 128),
	OPTION(recv_sge, 128),
	OPTION(srq_sge, 128),
	OPTION(vectors, SIMFAB_MAX_VECTORS),
	OPTION(steering, 256),
	OPTION(vf, 0),
	OPTION(srq, 0),
	OPTION(enhanced, 0),
	OPTION(enhanced_only, 0),
	OPTION(connect_ib, 0),
	OPTION(grh_required, 0),
	OPTION(csum_misleads, 0),
	OPTION(csum_ipv6, 0),
	OPTION(tx_ipv6, 0),
	OPTION(csum_options, 0),
	OPTION(bounce, 0),
	OPTION(no_pkeys, 0),
	OPTION(cable, 0),
};

static int set_name(char name[SIMFAB_NAME_SIZE], const char *value)
{
	return strscpy(name, value, SIMFAB_NAME_SIZE) > 0 ? 0 : -EINVAL;
}

static int set_option(struct simfab_config *config, const char *name, const char *value)
{
	const struct option *option;

	if (!strcmp(name, "profile"))
		return strcmp(value, config->profile) ? -EINVAL : 0;
	if (!strcmp(name, "guid"))
		return kstrtou64(value, 0, &config->guid);
	if (!strcmp(name, "switch"))
		return set_name(config->switch_name, value);
	if (!strcmp(name, "parent"))
		return set_name(config->parent, value);
	if (!strcmp(name, "rate"))
		return simfab_rate_parse(&config->rate, value);

	for (option = options; option < options + ARRAY_SIZE(options); option++) {
		void *field = (void *)config + option->offset;
		u32 number;

		if (strcmp(name, option->name))
			continue;
		if (!option->max)
			return kstrtobool(value, field);
		if (kstrtou32(value, 0, &number) || !number || number > option->max)
			return -EINVAL;
		*(u32 *)field = number;
		return 0;
	}
	return -EINVAL;
}

/* The profile supplies the defaults, wherever on the line it is named. */
static void set_defaults(struct simfab_config *config, const char *line)
{
	const char *named = strstr(line, " profile=");
	int i;

	*config = profiles[0];
	for (i = 0; named && i < ARRAY_SIZE(profiles); i++)
		if (str_has_prefix(named + strlen(" profile="), profiles[i].profile))
			*config = profiles[i];
	set_name(config->switch_name, SIMFAB_FIRST_SWITCH);
	config->rate = SIMFAB_RATE(4, SIMFAB_QDR);
	config->mtu = 4096;
	config->ports = 1;
	config->vectors = 4;
	config->srq = true;
	config->cable = true;
}

bool simfab_name_is_valid(const char *name)
{
	const char *c;

	for (c = name; *c; c++)
		if (!isalnum(*c) && *c != '_')
			return false;
	return c > name && c - name < SIMFAB_NAME_SIZE;
}

static bool config_is_valid(const struct simfab_config *config)
{
	if (!simfab_name_is_valid(config->name))
		return false;
	if ((config->enhanced_only || config->connect_ib) && config->model != SIMFAB_MLX5)
		return false;
	if (config->bounce && !simfab_is_mellanox(config))
		return false;
	if (config->vf && config->vfs)
		return false;
	if (config->frontend && (config->ports > 1 || config->vfs || !config->srq ||
				 config->steering || config->connect_ib || *config->parent))
		return false;
	if (config->enhanced && !config->frontend)
		return false;
	/* The MAD layer sends with two entries. */
	return config->send_sge >= 2 && simfab_mtu_is_valid(config->mtu);
}

/* Parse "NAME [option=value ...]", destroying @line. */
int simfab_config_parse(struct simfab_config *config, char *line)
{
	char *word;

	set_defaults(config, line);
	if (set_name(config->name, strsep(&line, " ")))
		return -EINVAL;
	while ((word = strsep(&line, " "))) {
		const char *name = strsep(&word, "=");

		if (!*name && !word)
			continue;
		if (!word || set_option(config, name, word))
			return -EINVAL;
	}
	return config_is_valid(config) ? 0 : -EINVAL;
}

int simfab_profile_check_flags(const struct simfab_config *config,
			       const struct ib_qp_init_attr *attr)
{
	u32 known = IB_QP_CREATE_NETDEV_USE;

	if (simfab_is_mellanox(config))
		known = IB_QP_CREATE_BLOCK_MULTICAST_LOOPBACK;
	if (simfab_shows_lso(config) && attr->qp_type == IB_QPT_UD)
		known |= IB_QP_CREATE_IPOIB_UD_LSO;
	if (config->steering && attr->qp_type == IB_QPT_UD)
		known |= IB_QP_CREATE_NETIF_QP;
	if (!(attr->create_flags & ~known))
		return 0;
	return config->model == SIMFAB_MLX4 ? -EINVAL : -EOPNOTSUPP;
}

static void size_mlx4(const struct ib_qp_init_attr *attr, struct simfab_sq_size *size)
{
	u32 overhead = attr->create_flags & IB_QP_CREATE_IPOIB_UD_LSO ? 192 : 64;
	u32 descriptor = roundup_pow_of_two(overhead + size->max_sge * SGE_BYTES);
	u32 spare = MLX4_PREFETCH_BYTES / descriptor + 1;

	size->depth = roundup_pow_of_two(size->depth + spare) - spare;
	size->memory = PAGE_ALIGN((size->depth + spare) * descriptor) +
		       (size->depth + spare) * WR_ID_BYTES;
	size->max_sge = (descriptor - overhead) / SGE_BYTES;
}

static void size_mlx5(const struct ib_qp_init_attr *attr, struct simfab_sq_size *size)
{
	u32 data = max(size->max_sge * SGE_BYTES, attr->cap.max_inline_data + MLX5_INLINE_HEADER);
	u32 overhead = attr->create_flags & IB_QP_CREATE_IPOIB_UD_LSO ? 96 : 64;
	u32 descriptor;

	if (attr->qp_type == IB_QPT_RC)
		overhead = 132;
	descriptor = ALIGN(overhead + data, MLX5_BLOCK_BYTES);
	if (size->depth)
		size->ring_bytes = roundup_pow_of_two(size->depth * descriptor);
	size->depth = size->ring_bytes / descriptor;
	size->memory = PAGE_ALIGN(size->ring_bytes) +
		       size->ring_bytes / MLX5_BLOCK_BYTES * MLX5_BLOCK_NOTES;
	size->max_sge = (descriptor - overhead) / SGE_BYTES;
	size->max_inline = descriptor - overhead - MLX5_INLINE_HEADER;
}

int simfab_profile_size_sq(const struct simfab_config *config,
			   const struct ib_qp_init_attr *attr, struct simfab_sq_size *size)
{
	const struct ib_qp_cap *cap = &attr->cap;

	if (cap->max_send_wr > SIMFAB_MAX_WR || cap->max_send_sge > config->send_sge ||
	    cap->max_inline_data > config->send_sge * SGE_BYTES)
		return -EINVAL;

	*size = (struct simfab_sq_size) { .depth = cap->max_send_wr, .max_sge = cap->max_send_sge };
	if (config->model == SIMFAB_MLX4)
		size_mlx4(attr, size);
	else if (config->model == SIMFAB_MLX5)
		size_mlx5(attr, size);
	/* mlx5 limits a send queue in blocks, so max_qp_wr holds only for short descriptors. */
	if (size->ring_bytes > MLX5_MAX_BLOCKS * MLX5_BLOCK_BYTES)
		return -ENOMEM;
	size->max_sge = min(size->max_sge, config->send_sge);
	return 0;
}

/* What the real driver allocates for a receive queue with these granted limits. */
size_t simfab_profile_rq_memory(const struct simfab_config *config, u32 depth, u32 max_sge,
				bool shared)
{
	size_t descriptor = max(max_sge, 1U) * SGE_BYTES + (shared ? SRQ_LINK_BYTES : 0);
	size_t entries = depth + shared;

	if (!simfab_is_mellanox(config))
		return 0;
	return PAGE_ALIGN(entries * roundup_pow_of_two(descriptor)) + entries * WR_ID_BYTES;
}

size_t simfab_profile_cq_memory(const struct simfab_config *config, u32 entries)
{
	return simfab_is_mellanox(config) ? PAGE_ALIGN((size_t)entries * CQE_BYTES) : 0;
}
