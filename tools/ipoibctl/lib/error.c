// SPDX-License-Identifier: GPL-2.0
/* What could not be read. A command goes on without it, and the program then fails. */
#include "lib/error.h"

static struct json_object *list;

/* An array of messages without repeats, or NULL. */
struct json_object *deferred_errors(void)
{
	return list;
}

void defer_error(const char *fmt, ...)
{
	va_list args;

	if (!list)
		list = new_array();
	va_start(args, fmt);
	append_once(list, vformat(fmt, args));
	va_end(args);
}
