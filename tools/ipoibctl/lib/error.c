// SPDX-License-Identifier: GPL-2.0
/*
 * Reports errors. die() ends the program at once. After defer_error() the command
 * goes on without what it could not read, and main() reports the error at the end.
 */
#include "lib/error.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/memory.h"
#include "lib/program.h"
#include "lib/text.h"
#include "lib/value.h"

static struct json_object *deferred;

void die(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	fprintf(stderr, "ipoibctl: %s\n", printable(vformat(fmt, args)));
	va_end(args);
	exit(EXIT_ERROR);
}

void finish(enum exit_status status)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %m");
	exit(status);
}

void defer_error(const char *fmt, ...)
{
	va_list args;

	if (!deferred)
		deferred = new_array();
	va_start(args, fmt);
	append_once(deferred, vformat(fmt, args));
	va_end(args);
}

/* Returns an array of messages without repeats, or NULL if there has been no error. */
struct json_object *deferred_errors(void)
{
	return deferred;
}
