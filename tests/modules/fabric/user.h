/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_USER_H
#define SIMFAB_USER_H

#include "adapter.h"

/* Set in the L_Key of a user's region, and in no PD's. */
#define SIMFAB_USER_KEY	1

void simfab_user_init(struct simfab_adapter *adapter);
bool simfab_user_has_key(struct simfab_adapter *adapter, u32 pd_lkey, u32 lkey);
void *simfab_user_memory(struct simfab_adapter *adapter, const struct ib_sge *sge, bool write);

#endif
