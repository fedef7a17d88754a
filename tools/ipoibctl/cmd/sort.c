// SPDX-License-Identifier: GPL-2.0
/* Sorts a table by one of its columns: numbers from the largest down, and text as people count. */
#include <string.h>

#include "cmd/command.h"
#include "lib/error.h"
#include "lib/print.h"
#include "lib/text.h"

/* json-c passes nothing but the two items. */
static const char *sort_column;

static int compare_rows(const void *left, const void *right)
{
	struct json_object *a = get_member(*(struct json_object *const *)left, sort_column);
	struct json_object *b = get_member(*(struct json_object *const *)right, sort_column);

	if (!a || !b)
		return !a - !b;
	if (json_object_is_type(a, json_type_int))
		return (json_object_get_int64(a) < json_object_get_int64(b)) -
		       (json_object_get_int64(a) > json_object_get_int64(b));
	return strverscmp(as_text(a), as_text(b));
}

/* Stock's rows have fewer columns, so any row may be the one that has @column. */
void sort_rows(struct json_object *rows, const char *column)
{
	struct json_object *row;
	bool known = !count_items(rows);

	sort_column = streq(column, "address") ? "addresses" : column;
	for_each_item(row, rows)
		known |= json_object_object_get_ex(row, sort_column, NULL);
	if (!known)
		die("there is no column \"%s\"; --json shows them all", column);
	json_object_array_sort(rows, compare_rows);
}
