// SPDX-License-Identifier: GPL-2.0
/* Lists the driver's events with their parts, their wall-clock time and their IP addresses. */
#include "state/events.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/debugfs.h"
#include "lib/clock.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "state/groups.h"
#include "state/peers.h"

/* Returns the local time in the form of RFC 3339. */
static const char *time_text(double time)
{
	char date[sizeof("2000-01-01T00:00:00")], zone[sizeof("+0000")];
	time_t seconds = time;
	struct tm local;

	localtime_r(&seconds, &local);
	strftime(date, sizeof(date), "%FT%T", &local);
	strftime(zone, sizeof(zone), "%z", &local);
	return format("%s.%06d%.3s:%s", date, (int)((time - seconds) * 1e6), zone, zone + 3);
}

/* @text is "link: EVENT", "group MGID: EVENT" or "SUBJECT [GID QPN]: EVENT". */
struct json_object *new_event(const char *name, double time, const char *level, char *text)
{
	struct json_object *event = new_object();
	char *end = strstr(text, ": ");
	const char *subject;

	if (end)
		*end = '\0';
	subject = end ? next_word(&text) : NULL;
	set_text(event, "time", time_text(time));
	set_text(event, "interface", name);
	set_text(event, "level", level);
	set_text(event, "subject", subject);
	set_text(event, streq(subject, "group") ? "mgid" : "gid", end ? next_word(&text) : NULL);
	set_text(event, "qpn", end ? next_word(&text) : NULL);
	set_member(event, "addresses", new_array());
	set_text(event, "event", end ? end + 2 : text);
	return event;
}

/* @column is what the events of that table have. Most rounds have none, and read no table. */
static void add_addresses(struct json_object *events, const struct iface *iface, const char *column,
			  struct json_object *(*read)(const struct iface *iface))
{
	struct json_object *index = NULL, *event, *row;

	for_each_item(event, events) {
		if (!get_member(event, column))
			continue;
		index = index ?: index_rows(read(iface));
		row = get_member(index, row_key(event));
		if (row)
			copy_member(event, row, "addresses");
	}
	json_object_put(index);
}

/*
 * Returns the events after the number *@seen that are not older than the wall-clock time @since,
 * and advances *@seen, which starts at 0. An event of its own tells of those that the driver has
 * already forgotten.
 */
struct json_object *read_events(const struct iface *iface, long long *seen, double since)
{
	double now = clock_seconds(CLOCK_REALTIME);
	struct json_object *events = new_array();
	long long last = *seen, missed = 0;
	char *text, *line;

	if (debugfs_lacks(iface, "events"))
		die("the loaded driver of %s is too old to be followed; reload it", iface->name);
	text = debugfs_read(iface, "events");
	while ((line = next_line(&text))) {
		long long number = strtoll(line, &line, 10);
		double time = now - strtoll(line, &line, 10) / 1e6;
		const char *level = next_word(&line);

		if (number <= *seen)
			continue;
		missed += last ? number - *seen - 1 : 0;
		*seen = number;
		if (last || time >= since)
			append_item(events, new_event(iface->name, time, level, line));
	}
	if (missed) {
		text = format("monitor: %lld events came too fast to be shown", missed);
		set_number(append_item(events, new_event(iface->name, now, "info", text)), "missed",
			   missed);
	}
	add_addresses(events, iface, "gid", read_peers);
	add_addresses(events, iface, "mgid", read_groups);
	return events;
}
