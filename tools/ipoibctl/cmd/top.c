// SPDX-License-Identifier: GPL-2.0
/* "ipoibctl top" shows which peers have used the link during the last interval. */
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/command.h"
#include "lib/clock.h"
#include "lib/compiler.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/text.h"
#include "state/discover.h"
#include "state/peers.h"

#define SHORTEST_INTERVAL	0.1
#define CLEAR_SCREEN		"\033[H\033[2J"
/* Two headings, the note, the blank lines between them, and the cursor's line. */
#define OTHER_LINES		6

static const struct {
	const char *counter;
	const char *rate;
	int factor;
} rates[] = {
	{ "tx_bytes", "tx_bps", 8 }, { "rx_bytes", "rx_bps", 8 },
	{ "tx_packets", "tx_pps", 1 }, { "rx_packets", "rx_pps", 1 },
};

/* A peer that has left the table and come back counts from zero. */
static long long rise(struct json_object *before, struct json_object *after, const char *counter)
{
	long long first = get_number(before, counter), last = get_number(after, counter);

	return last >= first ? last - first : last;
}

static void add_peer(struct json_object *rows, struct json_object *before,
		     struct json_object *after, double seconds)
{
	static const char *const names[] = {
		"interface", "addresses", "gid", "qpn", "transport", "rx_counted",
	};
	struct json_object *row;

	if (!rise(before, after, "tx_packets") && !rise(before, after, "rx_packets") &&
	    !rise(before, after, "drops"))
		return;
	row = append_item(rows, new_object());
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		copy_member(row, after, names[i]);
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		set_number(row, rates[i].rate,
			   rates[i].factor * rise(before, after, rates[i].counter) / seconds);
	set_number(row, "bps", get_number(row, "tx_bps") + get_number(row, "rx_bps"));
	set_number(row, "drops", rise(before, after, "drops"));
	set_number(row, "stalls", rise(before, after, "stalls"));
}

static long long bit_rate(uint64_t first, uint64_t last, double seconds)
{
	return last > first ? 8 * (last - first) / seconds : 0;
}

static void add_interface(struct json_object *rows, const struct iface *before,
			  const struct iface *list, double seconds)
{
	const struct iface *after;
	struct json_object *row;

	for_each_chosen(after, list) {
		if (after->index != before->index)
			continue;
		row = append_item(rows, new_object());
		set_text(row, "interface", after->name);
		set_number(row, "tx_bps", bit_rate(before->tx_bytes, after->tx_bytes, seconds));
		set_number(row, "rx_bps", bit_rate(before->rx_bytes, after->rx_bytes, seconds));
	}
}

static void top_run(const struct request *request, struct json_object *result)
{
	struct json_object *interfaces = set_member(result, "interfaces", new_array());
	struct json_object *rows = set_member(result, "peers", new_array());
	struct json_object *first = new_object(), *before, *last, *row;
	const struct iface *list = find_ifaces(request->argument), *iface, *later;
	double start = uptime(), seconds;

	if (request->interval < SHORTEST_INTERVAL)
		die("top needs an interval of at least %g seconds", SHORTEST_INTERVAL);
	for_each_chosen(iface, list)
		set_member(first, format("%d", iface->index), index_rows(read_peers(iface)));
	pause_for(request->interval);
	later = list_ifaces();
	seconds = uptime() - start;
	for_each_chosen(iface, list) {
		add_interface(interfaces, iface, later, seconds);
		before = get_member(first, format("%d", iface->index));
		last = read_peers(iface);
		for_each_item(row, last)
			if (row_is_in(row, &request->address))
				add_peer(rows, get_member(before, row_key(row)), row, seconds);
		json_object_put(last);
	}
	json_object_put(first);
}

static const char *with_unit(double value)
{
	const char *unit = " kMGT";

	for (; value >= 999.5 && unit[1]; unit++)
		value /= 1000;
	return trim(format("%.3g%c", value, *unit));
}

/* Returns true if some row has only a part of what was received. */
static bool make_readable(struct json_object *rows)
{
	struct json_object *row;
	bool partial = false;

	for_each_item(row, rows) {
		partial |= has_text(row, "rx_counted", "partial");
		set_text(row, "peer", row_name(row));
		for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
			set_text(row, rates[i].rate, with_unit(get_number(row, rates[i].rate)));
	}
	return partial;
}

static void top_print(const struct request *request, struct json_object *result)
{
	struct json_object *interfaces = get_member(result, "interfaces");
	struct json_object *rows = get_member(result, "peers");
	struct winsize screen = {};
	bool partial;
	long room;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen))
		fputs(CLEAR_SCREEN, stdout);
	room = screen.ws_row - OTHER_LINES - (long)count_items(interfaces);
	if (room > 0 && (size_t)room < count_items(rows))
		json_object_array_del_idx(rows, room, count_items(rows) - room);
	make_readable(interfaces);
	partial = make_readable(rows);
	print_table(interfaces, "interface tx_bps rx_bps");
	putchar('\n');
	print_table(rows, "interface peer transport tx_bps rx_bps tx_pps rx_pps drops stalls");
	if (partial)
		puts("\n" PARTIAL_NOTE);
}

const struct command top_command = {
	.name		= "top",
	.argument	= "INTERFACE|ADDRESS",
	.summary	= "the peers that use the link now",
	.options	= OPTION_ALL_NAMESPACES | OPTION_SORT | OPTION_COUNT,
	.takes_address	= true,
	.sort		= "bps",
	.repeats	= true,
	.run		= top_run,
	.print		= top_print,
};
