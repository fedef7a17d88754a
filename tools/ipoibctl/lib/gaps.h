/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_GAPS_H
#define IPOIBCTL_GAPS_H

#include "lib/util.h"
#include "lib/value.h"

__printf(1, 2) void note_gap(const char *fmt, ...);
struct json_object *gaps(void);

#endif
