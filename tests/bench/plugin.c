// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that counts the instructions of a guest with one CPU. At the end
 * of each measurement it appends to the file given as "record=PATH" one line for
 * each block of code that ran:
 *
 *	block ADDRESS ENTRIES INSTRUCTIONS SIMULATOR_INSTRUCTIONS
 *
 * ENTRIES and INSTRUCTIONS leave out what ran under the simulator's lock.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../modules/fabric/marker.h"
#include "qemu.h"

struct block {
	uint64_t runs[2];	/* outside the simulator; inside */
	uint32_t marker;
	uint32_t instructions;
	uint64_t address;
	struct block *next;
};

int qemu_plugin_version = 1;

static struct block *blocks;
static bool in_simulator;
static FILE *record;

static void start(void)
{
	for (struct block *block = blocks; block; block = block->next)
		memset(block->runs, 0, sizeof(block->runs));
}

static void stop(void)
{
	for (struct block *block = blocks; block; block = block->next)
		if (block->runs[0] || block->runs[1])
			fprintf(record,
				"block %016" PRIx64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
				block->address, block->runs[0],
				block->runs[0] * block->instructions,
				block->runs[1] * block->instructions);
	fflush(record);
}

static void count(unsigned int cpu, void *data)
{
	struct block *block = data;

	block->runs[in_simulator]++;
}

static void count_marked(unsigned int cpu, void *data)
{
	struct block *block = data;

	count(cpu, block);
	if (block->marker == MARKER_START)
		start();
	else if (block->marker == MARKER_STOP)
		stop();
	else
		in_simulator = block->marker == MARKER_ENTER;
}

static uint32_t marker_of(const struct qemu_plugin_insn *insn)
{
	const char *bytes = qemu_plugin_insn_data(insn);
	size_t opcode = strlen(MARKER_OPCODE);
	uint32_t marker;

	if (qemu_plugin_insn_size(insn) != opcode + sizeof(marker) ||
	    memcmp(bytes, MARKER_OPCODE, opcode))
		return 0;
	memcpy(&marker, bytes + opcode, sizeof(marker));
	return marker >= MARKER_ENTER && marker <= MARKER_STOP ? marker : 0;
}

static void translate(uint64_t id, struct qemu_plugin_tb *tb)
{
	struct block *block = calloc(1, sizeof(*block));

	if (!block)
		abort();
	block->address = qemu_plugin_tb_vaddr(tb);
	block->instructions = qemu_plugin_tb_n_insns(tb);
	for (size_t i = 0; i < block->instructions; i++)
		block->marker = marker_of(qemu_plugin_tb_get_insn(tb, i)) ?: block->marker;
	block->next = blocks;
	blocks = block;
	qemu_plugin_register_vcpu_tb_exec_cb(tb, block->marker ? count_marked : count,
					     QEMU_PLUGIN_CB_NO_REGS, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	static const char option[] = "record=";

	if (argc != 1 || strncmp(argv[0], option, strlen(option)))
		return -1;
	record = fopen(argv[0] + strlen(option), "a");
	if (!record)
		return -1;
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
