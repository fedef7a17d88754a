// SPDX-License-Identifier: GPL-2.0
/* What shows only over time: packets being lost, and neighbours being refused. */
#include <inttypes.h>

#include "check/checks.h"
#include "check/problems.h"
#include "lib/compiler.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "lib/value.h"
#include "state/sample.h"

/* Healthy hosts lose the odd packet, such as one for a peer that has just gone. */
#define BURST			10
#define NEARLY_FULL_PERCENT	90

static const struct cause {
	const char *suffix;
	const char *check;
	const char *remedy;
} causes[] = {
	{ "_too_big", "mtu-mismatch",
	  "Packets are larger than their destination takes, and may not be fragmented. Multicast, and peers without a connection, take only the datagram MTU: send less, or lower the route's MTU." },
	{ "_oversize", "mtu-mismatch",
	  "A peer sends more than this link's MTU. Use one MTU on all hosts of the partition." },
	{ "_unresolved", "rising-drops",
	  "A destination has no path, or a group cannot be joined. \"ipoibctl peers\" and \"ipoibctl groups\" show which." },
	{ "_backlog", "rising-drops",
	  "A peer takes packets more slowly than they are sent. \"ipoibctl connections\" shows which; check its load and its link." },
	{ "_peer_full", "rising-drops",
	  "A peer runs out of receive buffers. Check its load, and raise its rx-jumbo ring or recv_queue_size." },
	{ "_no_ack", "rising-drops",
	  "A peer stops answering on its connection. Check that it is up, and the links with ibqueryerrors." },
	{ "_nomem", "rising-drops",
	  "Memory is short. Free some, or raise vm.min_free_kbytes." },
	{ "_down", "rising-drops",
	  "The link or a connection keeps going down. \"ipoibctl history\" shows why." },
	{ "_errors", "rising-drops",
	  "The adapter reports errors. Read dmesg, and check the links with ibqueryerrors." },
	{ "_csum", "rising-drops",
	  "Packets arrive damaged. Check the links with ibqueryerrors, and the memory of both hosts." },
	{ "_dropped", "rising-drops",
	  "This driver does not count drops by cause. Read dmesg, and compare the hosts' modes and MTUs." },
	{ "", "rising-drops",
	  "A program or a peer sends what IPoIB cannot carry. Find it with tcpdump or the driver's tracepoints." },
};

static const struct cause *cause_of(const char *counter)
{
	const struct cause *cause = causes;

	while (!ends_with(counter, cause->suffix))
		cause++;
	return cause;
}

static int64_t drops_at(const struct sample *sample, const struct iface *iface, const char *name)
{
	return get_number(get_member(sample->drops, sample_key(iface)), name);
}

static void check_counter(struct json_object *problems, const struct iface *iface,
			  const struct watch *watch, const char *name)
{
	int64_t first = drops_at(&watch->first, iface, name);
	int64_t middle = drops_at(&watch->middle, iface, name);
	int64_t last = drops_at(&watch->last, iface, name);

	if ((first < middle && middle < last) || last - first >= BURST)
		add_problem(problems, cause_of(name)->check, iface,
			    format("%s is rising, from %" PRId64 " to %" PRId64, name, first, last),
			    cause_of(name)->remedy);
}

void check_drops(struct json_object *problems, const struct iface *iface, const struct watch *watch)
{
	struct json_object *drops = get_member(watch->last.drops, sample_key(iface));
	struct json_object_iter counter;

	/* It may be newer than the first sample. */
	if (!drops || !get_member(watch->first.drops, sample_key(iface)))
		return;
	json_object_object_foreachC(drops, counter)
		check_counter(problems, iface, watch, counter.key);
}

static void check_neigh_table(struct json_object *problems, const struct neigh_table *before,
			      const struct neigh_table *table)
{
	bool overflows = table->overflows > before->overflows;
	int version = table->family == AF_INET ? 4 : 6;

	if (!table->limit || (!overflows && table->entries * 100 < table->limit * NEARLY_FULL_PERCENT))
		return;
	add_problem(problems, "neighbour-table", NULL,
		    format("the IPv%d neighbour table is %s: %" PRId64 " entries of %" PRId64, version,
			   overflows || table->entries >= table->limit ? "full" : "nearly full",
			   table->entries, table->limit),
		    format("In the first network namespace, raise net.ipv%d.neigh.default.gc_thresh3 to %"
			   PRId64 " or more, and gc_thresh2 to half of that.", version,
			   4 * table->limit));
}

void check_neigh_tables(struct json_object *problems, const struct watch *watch)
{
	for (size_t i = 0; i < ARRAY_SIZE(watch->last.tables); i++)
		check_neigh_table(problems, &watch->first.tables[i], &watch->last.tables[i]);
}
