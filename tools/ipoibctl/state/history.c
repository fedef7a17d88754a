// SPDX-License-Identifier: GPL-2.0
/* Lists the driver's recent events, oldest first. */
#include "state/history.h"

#include <stdlib.h>

#include "kernel/debugfs.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "lib/value.h"

struct json_object *read_history(const struct iface *iface)
{
	char *text = iface->ours ? debugfs_read(iface, "history") : NULL, *line;
	struct json_object *rows = new_array();

	while ((line = next_line(&text))) {
		double seconds = strtod(next_word(&line) ?: "0", NULL);
		struct json_object *row = append_item(rows, new_object());

		set_text(row, "interface", iface->name);
		set_member(row, "time",
			   check_alloc(json_object_new_double_s(seconds, format("%.6f", seconds))));
		set_text(row, "event", line);
	}
	return rows;
}
