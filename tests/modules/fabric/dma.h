/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_DMA_H
#define SIMFAB_DMA_H

#include <linux/dma-direction.h>

#include "adapter.h"

int simfab_dma_create(struct simfab_adapter *adapter, struct device *dev);
void simfab_dma_destroy(struct simfab_adapter *adapter);

void *simfab_dma_shared(struct simfab_adapter *adapter, u64 addr, u32 length);
void *simfab_dma_resolve(struct simfab_adapter *adapter, const struct ib_sge *sge,
			 enum dma_data_direction dir);
int simfab_sges_check(struct simfab_adapter *adapter, const struct ib_sge *sges, int count,
		      u32 lkey, enum dma_data_direction dir);

#endif
