/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_PROFILE_H
#define SIMFAB_PROFILE_H

#include <rdma/ib_verbs.h>

#include "rate.h"

#define SIMFAB_NAME_SIZE	16
#define SIMFAB_FIRST_SWITCH	"switch"
#define SIMFAB_MAX_PORTS	2
#define SIMFAB_MAX_VFS		16
#define SIMFAB_MAX_VECTORS	16
#define SIMFAB_MAX_WR		16384
#define SIMFAB_MAX_CQE		(SZ_4M - 1)
#define SIMFAB_LSO_ROOM		256

enum simfab_model {
	SIMFAB_MLX4,
	SIMFAB_MLX5,
	SIMFAB_PLAIN,
};

/* An adapter's profile and options; Documentation/dev/fabric.rst defines them. */
struct simfab_config {
	char name[SIMFAB_NAME_SIZE];
	char switch_name[SIMFAB_NAME_SIZE];
	char parent[SIMFAB_NAME_SIZE];
	const char *profile;
	enum simfab_model model;
	enum rdma_driver_id driver_id;
	u64 guid;
	struct simfab_rate rate;
	u32 mtu;
	u32 ports;
	u32 vfs;
	u32 send_sge;
	u32 recv_sge;
	u32 srq_sge;
	u32 srq_depth;
	u32 lso_header;
	u32 cq_period;
	u32 vectors;
	u32 steering;
	bool frontend;
	bool enhanced;
	bool vf;
	bool srq;
	bool enhanced_only;
	bool connect_ib;
	bool grh_required;
	bool csum_misleads;
	bool csum_ipv6;
	bool tx_ipv6;
	bool csum_options;
	bool bounce;
	bool no_pkeys;
	bool cable;
};

/**
 * struct simfab_sq_size - a send queue as the adapter would size it
 * @depth: work requests
 * @max_sge: gather entries in each
 * @max_inline: inline bytes in each
 * @ring_bytes: size of a ring whose descriptors vary in length, otherwise 0
 * @memory: bytes that the real driver allocates for it
 */
struct simfab_sq_size {
	u32 depth;
	u32 max_sge;
	u32 max_inline;
	u32 ring_bytes;
	u32 memory;
};

static inline bool simfab_is_mellanox(const struct simfab_config *config)
{
	return config->model != SIMFAB_PLAIN;
}

static inline bool simfab_shows_csum(const struct simfab_config *config)
{
	return simfab_is_mellanox(config) && !config->connect_ib;
}

static inline bool simfab_shows_lso(const struct simfab_config *config)
{
	return simfab_shows_csum(config) && !config->enhanced_only;
}

static inline bool simfab_mtu_is_valid(u32 mtu)
{
	return mtu >= 256 && mtu <= 4096 && is_power_of_2(mtu);
}

bool simfab_name_is_valid(const char *name);
int simfab_config_parse(struct simfab_config *config, char *line);
int simfab_profile_check_flags(const struct simfab_config *config,
			       const struct ib_qp_init_attr *attr);
int simfab_profile_size_sq(const struct simfab_config *config,
			   const struct ib_qp_init_attr *attr, struct simfab_sq_size *size);
size_t simfab_profile_rq_memory(const struct simfab_config *config, u32 depth, u32 max_sge,
				bool shared);
size_t simfab_profile_cq_memory(const struct simfab_config *config, u32 entries);

#endif
