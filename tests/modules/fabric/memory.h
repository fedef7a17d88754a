/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_MEMORY_H
#define SIMFAB_MEMORY_H

#include <linux/seq_file.h>

/**
 * struct simfab_charge - what one allocation adds to the totals
 * @real: bytes that a real adapter's driver would take
 * @overhead: bytes beyond those
 */
struct simfab_charge {
	size_t real;
	size_t overhead;
};

void *simfab_ring_alloc(struct simfab_charge *charge, size_t needed, size_t real);
void simfab_ring_free(const struct simfab_charge *charge, void *ring);
long simfab_ring_bytes(void);
void simfab_overhead_add(long bytes);
void simfab_memory_show(struct seq_file *m);

#endif
