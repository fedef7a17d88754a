/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_BUS_H
#define SIMFAB_BUS_H

#include "profile.h"

struct device *simfab_bus_add(const struct simfab_config *config);
struct device *simfab_bus_visible(struct device *dev);
void simfab_bus_del(struct device *dev);

int simfab_bus_init(void);
void simfab_bus_exit(void);

#endif
