/* SPDX-License-Identifier: GPL-2.0 */
/* Module parameters, and the reading of words that operators type. */
#ifndef IPOIB_PARAMS_H
#define IPOIB_PARAMS_H

#include <linux/if_link.h>
#include <linux/stringify.h>
#include <linux/types.h>

/* Kbuild defines IPOIB_NAME, IPOIB_IFNAME and IPOIB_ENHANCED, which differ in the trial build. */
#define IPOIB_KIND __stringify(IPOIB_NAME)

/* The fields before @announce are fixed once the module has loaded. */
struct ipoib_params {
	int send_queue_size;
	int recv_queue_size;
	int max_nonsrq_conn_qp;
	int default_mode;
	bool announce;
	bool ud_inline;
	bool enhanced;
	int max_enhanced_children;
	unsigned int eager_peers;
	int debug_level;
	int mcast_debug_level;
};

extern struct ipoib_params ipoib_params;
extern const char *const ipoib_mode_names[IPOIB_MODE_CONNECTED + 1];

void ipoib_params_check(void);
int ipoib_read_u16(const char *text, u16 *value);
int ipoib_match_word(const char *const *words, size_t count, const char *text);

#endif
