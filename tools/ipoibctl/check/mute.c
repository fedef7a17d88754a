// SPDX-License-Identifier: GPL-2.0
/* Sets aside the problems that the operator knows of. A mute is CHECK or CHECK:INTERFACE. */
#include "check/mute.h"

#include <errno.h>
#include <string.h>

#include "check/advice.h"
#include "lib/error.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/program.h"
#include "lib/text.h"

#define MUTE_FILE	"/etc/" IPOIB_PROJECT "/muted"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define NO_SUCH_CHECK	"no problem is called \"%s\"; ipoibctl(8) lists the names"

/* Adds each mute in @list to the object @mutes. Returns a name that is unknown, or NULL. */
static const char *parse_mutes(struct json_object *mutes, char *list)
{
	const char *unknown = NULL;
	char *word, *check;

	while ((word = strtok_r(list, ", \t\r\n", &list)) && *word != '#') {
		check = plain_name(strsep(&word, ":"), '-');
		if (is_check(check))
			set_bool(mutes, word ? join(check, ":", word) : check, true);
		else
			unknown = check;
	}
	return unknown;
}

void add_mutes(struct json_object *mutes, const char *list)
{
	const char *unknown = parse_mutes(mutes, format("%s", list));

	if (unknown)
		die(NO_SUCH_CHECK, unknown);
}

static struct json_object *read_mute_file(void)
{
	char *text = read_file(MUTE_FILE), *line;
	struct json_object *mutes = NULL;
	const char *unknown;

	if (!text && errno != ENOENT)
		defer_error("cannot read " MUTE_FILE ": %m");
	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	while ((line = next_line(&text))) {
		mutes = mutes ?: new_object();
		unknown = parse_mutes(mutes, line);
		if (unknown)
			defer_error(MUTE_FILE ": " NO_SUCH_CHECK, unknown);
	}
	return mutes;
}

static bool is_muted(struct json_object *problem, struct json_object *mutes)
{
	const char *check = get_text(problem, "check");

	return get_member(mutes, check) ||
	       get_member(mutes, join(check, ":", get_text(problem, "interface") ?: "host"));
}

/* Moves what @mutes or the file names from the result's "problems" to its "muted". */
void mute_problems(struct json_object *result, struct json_object *mutes)
{
	struct json_object *lasting = read_mute_file(), *kept = new_array(), *problem, *list;

	for_each_item(problem, get_member(result, "problems")) {
		list = kept;
		if (is_muted(problem, mutes) || is_muted(problem, lasting))
			list = get_member(result, "muted") ?:
			       set_member(result, "muted", new_array());
		append_item(list, json_object_get(problem));
	}
	set_member(result, "problems", kept);
	json_object_put(lasting);
}
