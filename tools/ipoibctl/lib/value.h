/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_VALUE_H
#define IPOIBCTL_VALUE_H

#include <json.h>
#include <stdbool.h>

#define for_each_item(item, array)						\
	for (size_t item##_index = 0;						\
	     (array) && ((item) = json_object_array_get_idx(array, item##_index));	\
	     item##_index++)

struct json_object *new_object(void);
struct json_object *new_array(void);
struct json_object *new_text(const char *text);
struct json_object *new_token(const char *text);

struct json_object *set_member(struct json_object *object, const char *key, struct json_object *value);
void set_text(struct json_object *object, const char *key, const char *text);
void set_number(struct json_object *object, const char *key, long long number);
void set_bool(struct json_object *object, const char *key, bool flag);
struct json_object *append_item(struct json_object *array, struct json_object *value);
void append_once(struct json_object *array, const char *text);

struct json_object *get_member(struct json_object *object, const char *key);
const char *get_text(struct json_object *object, const char *key);
long long get_number(struct json_object *object, const char *key);
size_t count_items(struct json_object *array);

#endif
