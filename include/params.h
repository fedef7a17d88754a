/* SPDX-License-Identifier: GPL-2.0 */
/* Module parameters, and the reading of words that operators type. */
#ifndef IPOIB_PARAMS_H
#define IPOIB_PARAMS_H

#include <linux/if_link.h>
#include <linux/stringify.h>
#include <linux/types.h>

#include "csum.h"

/* Kbuild defines IPOIB_NAME, IPOIB_IFNAME and IPOIB_ENHANCED, which differ in the trial build. */
#define IPOIB_KIND __stringify(IPOIB_NAME)

#define IPOIB_MAX_QUEUE_SIZE	8192
#define IPOIB_MAX_RX_BUDGET	65536

/* ethtool's private flags. The first two are the IPOIB_EXT_* bits. */
#define IPOIB_FLAG_IPV6_OFFLOAD	BIT(2)
#define IPOIB_FLAG_ALL_ROUTERS	BIT(3)
#define IPOIB_NR_FLAGS		4

/* The fields before @announce are fixed once the module has loaded. */
struct ipoib_params {
	int send_queue_size;
	int recv_queue_size;
	int max_nonsrq_conn_qp;
	bool announce;
	bool ud_inline;
	bool enhanced;
	int max_enhanced_children;
	unsigned int eager_peers;
	int debug_level;
	int mcast_debug_level;
};

/* The settings of new interfaces, fixed once the module has loaded. 0 is the driver's choice. */
struct ipoib_defaults {
	unsigned int mode;
	unsigned int csum_mode;
	unsigned int mtu;
	unsigned int umcast;
	unsigned int scope;
	unsigned int channels;
	unsigned int rx_jumbo;
	unsigned int rx_usecs;
	unsigned int rx_frames;
	unsigned int chosen_flags;
	unsigned int flags;
};

extern struct ipoib_params ipoib_params;
extern struct ipoib_defaults ipoib_defaults;
extern const char *const ipoib_csum_names[IPOIB_NR_CSUM_MODES];
extern const char *const ipoib_flag_names[IPOIB_NR_FLAGS];
extern const char *const ipoib_mode_names[IPOIB_MODE_CONNECTED + 1];

struct kernel_param;

void ipoib_params_check(void);
int ipoib_default_ignore(const struct kernel_param *param, const char *hint);
int ipoib_read_u16(const char *text, u16 *value);
int ipoib_read_uint(const char *text, unsigned int *value);
int ipoib_match_word(const char *const *words, size_t count, const char *text);

#endif
