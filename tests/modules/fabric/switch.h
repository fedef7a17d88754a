/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_SWITCH_H
#define SIMFAB_SWITCH_H

#include "port.h"

struct simfab_switch;

struct simfab_switch *simfab_switch_create(const char *name, u64 guid);
unsigned int simfab_switch_cables(const struct simfab_switch *sw);
void simfab_switch_destroy(struct simfab_switch *sw);

struct simfab_port *simfab_switch_claim_port(struct simfab_switch *sw);
void simfab_switch_release_port(struct simfab_port *port);

#endif
