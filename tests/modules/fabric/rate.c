// SPDX-License-Identifier: GPL-2.0
/* The width and speed of a link, and their many encodings. */
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

#include "rate.h"

#define ALL_WIDTHS		0xf
#define ALL_SPEEDS		0x7
#define EXT_SPEED_ACTIVE	62	/* offsets in PortInfo */
#define EXT_SPEED_ENABLED	63

/* @base and @extended are PortInfo's LinkSpeedActive and LinkSpeedExtActive. */
static const struct {
	const char *name;
	u32 lane_kbps;
	u16 verbs;
	u8 base;
	u8 extended;
} speeds[] = {
	[SIMFAB_SDR] = { "SDR", 2500000, IB_SPEED_SDR, 1, 0 },
	[SIMFAB_DDR] = { "DDR", 5000000, IB_SPEED_DDR, 2, 0 },
	[SIMFAB_QDR] = { "QDR", 10000000, IB_SPEED_QDR, 4, 0 },
	[SIMFAB_FDR] = { "FDR", 14062500, IB_SPEED_FDR, 4, 1 },
	[SIMFAB_EDR] = { "EDR", 25781250, IB_SPEED_EDR, 4, 2 },
	[SIMFAB_HDR] = { "HDR", 53125000, IB_SPEED_HDR, 4, 4 },
};

static const u8 widths[] = {
	[1] = IB_WIDTH_1X,
	[4] = IB_WIDTH_4X,
	[8] = IB_WIDTH_8X,
	[12] = IB_WIDTH_12X,
};

/* Parse the like of "4xQDR", in either case. */
int simfab_rate_parse(struct simfab_rate *rate, const char *text)
{
	char name[8];
	int lanes, speed;

	for (lanes = 0; lanes < ARRAY_SIZE(widths); lanes++) {
		for (speed = 0; widths[lanes] && speed < ARRAY_SIZE(speeds); speed++) {
			snprintf(name, sizeof(name), "%dx%s", lanes, speeds[speed].name);
			if (!strcasecmp(name, text)) {
				*rate = SIMFAB_RATE(lanes, speed);
				return 0;
			}
		}
	}
	return -EINVAL;
}

void simfab_rate_show(struct simfab_rate rate, struct seq_file *m)
{
	seq_printf(m, "%ux%s\n", rate.lanes, speeds[rate.speed].name);
}

/* What a link between two such ports trains to. */
struct simfab_rate simfab_rate_agree(struct simfab_rate a, struct simfab_rate b)
{
	return SIMFAB_RATE(min(a.lanes, b.lanes), min(a.speed, b.speed));
}

u32 simfab_rate_mbps(struct simfab_rate rate)
{
	return rate.lanes * speeds[rate.speed].lane_kbps / 1000;
}

/* An enum ib_port_width. */
u8 simfab_rate_width(struct simfab_rate rate)
{
	return widths[rate.lanes];
}

/* An enum ib_port_speed. */
u16 simfab_rate_speed(struct simfab_rate rate)
{
	return speeds[rate.speed].verbs;
}
EXPORT_SYMBOL_GPL(simfab_rate_speed);

/* All that is supported shows as enabled, so the subnet manager has nothing to change. */
void simfab_rate_encode(struct simfab_rate rate, u8 *port_info)
{
	struct ib_port_info *info = (struct ib_port_info *)port_info;

	info->link_width_enabled = ALL_WIDTHS;
	info->link_width_supported = ALL_WIDTHS;
	info->link_width_active = simfab_rate_width(rate);
	info->linkspeed_portstate |= ALL_SPEEDS << 4;
	info->linkspeedactive_enabled = speeds[rate.speed].base << 4 | ALL_SPEEDS;
	port_info[EXT_SPEED_ACTIVE] = speeds[rate.speed].extended << 4 | ALL_SPEEDS;
	port_info[EXT_SPEED_ENABLED] = ALL_SPEEDS;
}
