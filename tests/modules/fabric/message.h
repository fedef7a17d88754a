/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_MESSAGE_H
#define SIMFAB_MESSAGE_H

#include "adapter.h"
#include "log.h"

/* CM messages and SA requests and answers. Anything else is SIMFAB_MSG_NONE. */
struct simfab_path_record {
	__be64 service_id;
	u8 dgid[16];
	u8 sgid[16];
	__be16 dlid;
	__be16 slid;
	u8 flow_label[3];
	u8 hop_limit;
	u8 traffic_class;
	u8 reversible_numb_path;
} __packed;

enum simfab_message {
	SIMFAB_MSG_REQ,
	SIMFAB_MSG_MRA,
	SIMFAB_MSG_REJ,
	SIMFAB_MSG_REP,
	SIMFAB_MSG_RTU,
	SIMFAB_MSG_DREQ,
	SIMFAB_MSG_DREP,
	SIMFAB_MSG_OTHER_CM,
	SIMFAB_MSG_PATH,
	SIMFAB_MSG_JOIN,
	SIMFAB_MSG_LEAVE,
	SIMFAB_MSG_GROUP,
	SIMFAB_MSG_OTHER_SA,
	SIMFAB_MSG_ANSWER,
	SIMFAB_MSG_NONE,
};

extern struct simfab_log simfab_cm_log, simfab_sa_log;

unsigned long simfab_message_mask(const char *name);
enum simfab_message simfab_message_classify(const struct simfab_packet *pkt);
void simfab_message_observe(struct simfab_port *from, enum simfab_message kind,
			    const struct simfab_packet *pkt, const char *fate);

bool simfab_message_can_refuse(unsigned long kinds);
void simfab_message_refuse(enum simfab_message kind, struct simfab_packet *pkt);

bool simfab_path_query_is_reversible(const struct simfab_packet *pkt);
u8 *simfab_message_target(enum simfab_message kind, const struct simfab_packet *pkt);
struct simfab_path_record *simfab_path_reply(const struct simfab_packet *pkt);

#endif
