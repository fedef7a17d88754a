/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_PRINT_H
#define IPOIBCTL_PRINT_H

#include "lib/value.h"

const char *as_text(struct json_object *value);
const char *place_of(struct json_object *row);
void print_json(struct json_object *value, bool one_line);
void print_table(struct json_object *rows, const char *keys);
void print_tree(struct json_object *object, int indent);

#endif
