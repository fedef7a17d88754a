// SPDX-License-Identifier: GPL-2.0
/*
 * Builds and reads JSON values. A command builds one, which is printed as JSON or as text.
 *
 * Every string and key is made printable on its way in. NULL is JSON's null, and
 * reads as an empty object or array.
 */
#include "lib/value.h"

#include <stdlib.h>
#include <string.h>

#include "lib/memory.h"
#include "lib/text.h"

struct json_object *new_object(void)
{
	return check_alloc(json_object_new_object());
}

struct json_object *new_array(void)
{
	return check_alloc(json_object_new_array());
}

struct json_object *new_text(const char *text)
{
	return text ? check_alloc(json_object_new_string(printable(text))) : NULL;
}

/* Converts a word from the kernel: "-" becomes null, and a decimal word becomes a number. */
struct json_object *new_token(const char *text)
{
	if (!text || streq(text, "-"))
		return NULL;
	if (*text && !text[strspn(text, "0123456789")])
		return check_alloc(json_object_new_int64(strtoll(text, NULL, 10)));
	return new_text(text);
}

/* set_member() and append_item() take over the reference to @value, and return @value. */
struct json_object *set_member(struct json_object *object, const char *key,
			       struct json_object *value)
{
	if (json_object_object_add(object, printable(key), value))
		out_of_memory();
	return value;
}

void set_text(struct json_object *object, const char *key, const char *text)
{
	set_member(object, key, new_text(text));
}

void set_number(struct json_object *object, const char *key, long long number)
{
	set_member(object, key, check_alloc(json_object_new_int64(number)));
}

void set_bool(struct json_object *object, const char *key, bool flag)
{
	set_member(object, key, check_alloc(json_object_new_boolean(flag)));
}

struct json_object *append_item(struct json_object *array, struct json_object *value)
{
	if (json_object_array_add(array, value))
		out_of_memory();
	return value;
}

void append_once(struct json_object *array, const char *text)
{
	struct json_object *item;

	for_each_item(item, array)
		if (streq(json_object_get_string(item), printable(text)))
			return;
	append_item(array, new_text(text));
}

struct json_object *get_member(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

const char *get_text(struct json_object *object, const char *key)
{
	return json_object_get_string(get_member(object, key));
}

long long get_number(struct json_object *object, const char *key)
{
	return json_object_get_int64(get_member(object, key));
}

size_t count_items(struct json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

bool has_text(struct json_object *object, const char *key, const char *text)
{
	return streq(get_text(object, key), text);
}

void copy_member(struct json_object *to, struct json_object *from, const char *key)
{
	set_member(to, key, json_object_get(get_member(from, key)));
}
