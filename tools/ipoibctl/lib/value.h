/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_VALUE_H
#define IPOIBCTL_VALUE_H

#include <json.h>
#include <stdbool.h>

struct item_cursor {
	struct json_object *array;
	size_t index;
};

static inline struct json_object *take_item(struct item_cursor *cursor)
{
	return cursor->array ? json_object_array_get_idx(cursor->array, cursor->index++) : NULL;
}

/* The loop ends at the first null item. */
#define for_each_item(item, items)					\
	for (struct item_cursor item##_cursor = { .array = (items) };	\
	     ((item) = take_item(&item##_cursor));)

struct json_object *new_object(void);
struct json_object *new_array(void);
struct json_object *new_text(const char *text);
struct json_object *new_token(const char *text);

struct json_object *set_member(struct json_object *object, const char *key,
			       struct json_object *value);
void set_text(struct json_object *object, const char *key, const char *text);
void set_number(struct json_object *object, const char *key, long long number);
void set_bool(struct json_object *object, const char *key, bool flag);
struct json_object *append_item(struct json_object *array, struct json_object *value);
void append_once(struct json_object *array, const char *text);

struct json_object *get_member(struct json_object *object, const char *key);
const char *get_text(struct json_object *object, const char *key);
long long get_number(struct json_object *object, const char *key);
size_t count_items(struct json_object *array);
bool has_text(struct json_object *object, const char *key, const char *text);
void copy_member(struct json_object *to, struct json_object *from, const char *key);

#endif
