// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that counts the instructions of a guest with one CPU. At the end
 * of each measurement it appends to the file given as "record=PATH" one line for
 * each block of code that ran:
 *
 *	block ADDRESS ENTRIES INSTRUCTIONS SIMULATOR_INSTRUCTIONS
 *
 * ENTRIES and INSTRUCTIONS leave out what ran under the simulator's lock.
 *
 * With "lines=on" the guest has several CPUs, which take turns. In place of
 * instructions, the plugin then counts how often a cache line changes hands: a CPU
 * reads a line that another has written since, or writes one that another holds.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../modules/fabric/marker.h"
#include "qemu.h"

#define LINE_BYTES	64
#define LINE_SLOTS	(1 << 22)
#define MAX_CPUS	8

struct line {
	uint64_t number;
	uint8_t holders;	/* a bit for each CPU */
};

struct block {
	uint64_t moves;
	uint64_t runs[2];	/* outside the simulator; inside */
	uint32_t marker;
	uint32_t instructions;
	uint64_t address;
	struct block *next;
};

int qemu_plugin_version = 1;

static struct block *blocks;
static struct line *lines;
static bool in_simulator[MAX_CPUS];
static FILE *record;

static void start(void)
{
	for (struct block *block = blocks; block; block = block->next) {
		memset(block->runs, 0, sizeof(block->runs));
		block->moves = 0;
	}
}

static void stop(void)
{
	for (struct block *block = blocks; block; block = block->next)
		if (block->runs[0] || block->runs[1])
			fprintf(record,
				"block %016" PRIx64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
				block->address, block->runs[0],
				lines ? block->moves : block->runs[0] * block->instructions,
				block->runs[1] * block->instructions);
	fflush(record);
}

static void count(unsigned int cpu, void *data)
{
	struct block *block = data;

	block->runs[in_simulator[cpu]]++;
}

static void touch(unsigned int cpu, uint32_t info, uint64_t address, void *data)
{
	uint64_t number = address / LINE_BYTES;
	struct line *line = &lines[number * 0x9e3779b97f4a7c15 / (UINT64_MAX / LINE_SLOTS + 1)];
	bool store = qemu_plugin_mem_is_store(info);
	struct block *block = data;
	uint8_t self = 1 << cpu;

	if (in_simulator[cpu])
		return;
	if (line->number != number)
		*line = (struct line) { number, self };
	block->moves += store ? line->holders != self : !(line->holders & self);
	line->holders = store ? self : line->holders | self;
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
		in_simulator[cpu] = block->marker == MARKER_ENTER;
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
	for (size_t i = 0; lines && i < block->instructions; i++)
		qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(tb, i), touch,
						 QEMU_PLUGIN_CB_NO_REGS, QEMU_PLUGIN_MEM_RW, block);
	block->next = blocks;
	blocks = block;
	qemu_plugin_register_vcpu_tb_exec_cb(tb, block->marker ? count_marked : count,
					     QEMU_PLUGIN_CB_NO_REGS, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	static const char option[] = "record=";

	if (argc < 1 || strncmp(argv[0], option, strlen(option)))
		return -1;
	if (argc > 1) {
		lines = calloc(LINE_SLOTS, sizeof(*lines));
		if (!lines || strcmp(argv[1], "lines=on"))
			return -1;
	}
	record = fopen(argv[0] + strlen(option), "a");
	if (!record)
		return -1;
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
