/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_ERROR_H
#define IPOIBCTL_ERROR_H

#include "lib/compiler.h"
#include "lib/program.h"
#include "lib/value.h"

__printf(1, 2) __noreturn void die(const char *fmt, ...);
__noreturn void finish(enum exit_status status);
__printf(1, 2) void defer_error(const char *fmt, ...);
struct json_object *deferred_errors(void);

#endif
