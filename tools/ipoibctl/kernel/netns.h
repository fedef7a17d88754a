/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_NETNS_H
#define IPOIBCTL_NETNS_H

#include "lib/value.h"

struct json_object *find_namespaces(void);
const char *own_namespace(struct json_object *namespaces);
bool in_first_namespace(void);
bool enter_namespace(const char *path);
void enter_first_namespace(void);

#endif
