/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_RATE_H
#define SIMFAB_RATE_H

#include <linux/seq_file.h>

enum simfab_speed {
	SIMFAB_SDR,
	SIMFAB_DDR,
	SIMFAB_QDR,
	SIMFAB_FDR,
	SIMFAB_EDR,
	SIMFAB_HDR,
};

/* @lanes is 1, 4, 8 or 12. */
struct simfab_rate {
	u8 lanes;
	enum simfab_speed speed;
};

#define SIMFAB_RATE(lanes, speed)	((struct simfab_rate) { lanes, speed })

int simfab_rate_parse(struct simfab_rate *rate, const char *text);
void simfab_rate_show(struct simfab_rate rate, struct seq_file *m);
struct simfab_rate simfab_rate_agree(struct simfab_rate a, struct simfab_rate b);
u32 simfab_rate_mbps(struct simfab_rate rate);
u8 simfab_rate_width(struct simfab_rate rate);
u16 simfab_rate_speed(struct simfab_rate rate);
void simfab_rate_encode(struct simfab_rate rate, u8 *port_info);

#endif
