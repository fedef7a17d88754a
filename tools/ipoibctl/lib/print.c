// SPDX-License-Identifier: GPL-2.0
/* Prints JSON values as tables and trees of text. */
#include "lib/print.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "lib/address.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "lib/value.h"

#define MAX_COLUMNS	16
#define COLUMN_GAP	2
#define INDENT		2

struct column {
	const char *key;
	int width;
};

/*
 * Joins items with commas. A link-local address repeats the GID, so it is shown only if
 * there is no other address.
 */
static const char *join_items(struct json_object *array)
{
	const char *joined = NULL, *link_local = NULL;
	struct json_object *item;

	for_each_item(item, array) {
		const char *text = json_object_get_string(item);

		if (is_link_local(text))
			link_local = text;
		else
			joined = join(joined, ",", text);
	}
	return joined ?: link_local;
}

const char *as_text(struct json_object *value)
{
	bool list = json_object_is_type(value, json_type_array);
	const char *text = list ? join_items(value) : json_object_get_string(value);

	return text && *text ? text : "-";
}

static const char *heading(const char *key)
{
	char *text = format("%s", key);

	for (char *letter = text; *letter; letter++)
		*letter = toupper(*letter);
	return text;
}

/* A NULL @row stands for the headings. */
static void print_row(const struct column *columns, struct json_object *row)
{
	for (const struct column *column = columns; column->key; column++) {
		const char *text = row ? as_text(get_member(row, column->key)) :
				   heading(column->key);

		if (column[1].key)
			printf("%s%*s", text, column->width - text_width(text) + COLUMN_GAP, "");
		else
			puts(text);
	}
}

static struct column measure(struct json_object *rows, const char *key)
{
	struct column column = { key, text_width(key) };
	struct json_object *row;

	for_each_item(row, rows) {
		int width = text_width(as_text(get_member(row, key)));

		if (width > column.width)
			column.width = width;
	}
	return column;
}

/* @keys names the columns, with spaces between them. Rows that have a namespace show it first. */
void print_table(struct json_object *rows, const char *keys)
{
	struct column columns[MAX_COLUMNS + 1] = {};
	char *rest = format("%s", keys), *key;
	struct json_object *row;

	if (count_items(rows) && get_member(json_object_array_get_idx(rows, 0), "namespace"))
		rest = format("namespace %s", keys);
	for (int i = 0; i < MAX_COLUMNS && (key = next_word(&rest)); i++)
		columns[i] = measure(rows, key);
	print_row(columns, NULL);
	for_each_item(row, rows)
		print_row(columns, row);
}

/* Prints one "key: value" a line, and indents nested objects below their key. */
void print_tree(struct json_object *object, int indent)
{
	struct json_object_iter member;

	if (!object)
		return;
	json_object_object_foreachC(object, member) {
		printf("%*s%s:", indent, "", member.key);
		if (json_object_is_type(member.val, json_type_object)) {
			putchar('\n');
			print_tree(member.val, indent + INDENT);
		} else {
			printf(" %s\n", as_text(member.val));
		}
	}
}

/* Returns the row's interface, after its namespace if it has one. */
const char *place_of(struct json_object *row)
{
	const char *name = get_text(row, "interface");

	return name ? join(get_text(row, "namespace"), "/", name) : "host";
}

void print_json(struct json_object *value, bool one_line)
{
	int style = one_line ? JSON_C_TO_STRING_PLAIN :
		    JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;

	puts(json_object_to_json_string_ext(value, style | JSON_C_TO_STRING_NOSLASHESCAPE));
}
