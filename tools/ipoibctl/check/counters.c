// SPDX-License-Identifier: GPL-2.0
/* Reports what shows only over time: lost packets, and a neighbour table that is filling up. */
#include "check/advice.h"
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

/* The first entry that matches the end of a counter's name gives the cause. */
static const struct {
	const char *suffix;
	enum cause cause;
} counters[] = {
	{ "_too_big", CAUSE_TOO_BIG },
	{ "_oversize", CAUSE_OVERSIZE },
	{ "_unresolved", CAUSE_UNRESOLVED },
	{ "_backlog", CAUSE_BACKLOG },
	{ "_peer_full", CAUSE_PEER_FULL },
	{ "_no_ack", CAUSE_NO_ACK },
	{ "_nomem", CAUSE_NO_MEMORY },
	{ "_down", CAUSE_LINK_FLAPS },
	{ "_errors", CAUSE_HCA_ERRORS },
	{ "_csum", CAUSE_BAD_CHECKSUM },
	{ "_dropped", CAUSE_UNCLASSIFIED_DROPS },
};

static enum cause cause_of(const char *counter)
{
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (ends_with(counter, counters[i].suffix))
			return counters[i].cause;
	return CAUSE_BAD_PACKETS;
}

static long long drops_at(const struct sample *sample, const struct iface *iface, const char *name)
{
	return get_number(get_member(sample->drops, sample_key(iface)), name);
}

static void check_counter(struct json_object *problems, const struct iface *iface,
			  const struct watch *watch, const char *name)
{
	long long first = drops_at(&watch->first, iface, name);
	long long middle = drops_at(&watch->middle, iface, name);
	long long last = drops_at(&watch->last, iface, name);

	if ((first < middle && middle < last) || last - first >= BURST)
		add_problem(problems, cause_of(name), iface,
			    format("%s is rising, from %lld to %lld", name, first, last));
}

void check_drops(struct json_object *problems, const struct iface *iface, const struct watch *watch)
{
	struct json_object *drops = get_member(watch->last.drops, sample_key(iface));
	struct json_object_iter counter;

	/* The interface may have been created after the first sample. */
	if (!drops || !get_member(watch->first.drops, sample_key(iface)))
		return;
	json_object_object_foreachC(drops, counter)
		check_counter(problems, iface, watch, counter.key);
}

static void check_neigh_table(struct json_object *problems, const struct neigh_table *before,
			      const struct neigh_table *table)
{
	bool overflows = table->overflows > before->overflows;
	bool nearly_full = table->entries * 100 >= table->limit * NEARLY_FULL_PERCENT;
	const char *version = table->family == AF_INET ? "4" : "6";
	const char *text;

	if (!table->limit || (!overflows && !nearly_full))
		return;
	text = format("the IPv%s neighbour table is %s: %lld entries of %lld", version,
		      overflows || table->entries >= table->limit ? "full" : "nearly full",
		      table->entries, table->limit);
	add_problem_about(problems, CAUSE_NEIGH_TABLE_FULL, NULL, text,
			  version, format("%lld", 4 * table->limit));
}

void check_neigh_tables(struct json_object *problems, const struct watch *watch)
{
	for (size_t i = 0; i < ARRAY_SIZE(watch->last.tables); i++)
		check_neigh_table(problems, &watch->first.tables[i], &watch->last.tables[i]);
}
