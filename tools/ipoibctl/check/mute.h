/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_MUTE_H
#define IPOIBCTL_MUTE_H

#include "lib/value.h"

void add_mutes(struct json_object *mutes, const char *list);
void mute_problems(struct json_object *result, struct json_object *mutes);

#endif
