/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_MEMORY_H
#define IPOIBCTL_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "../../../include/version.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define __printf(string, first) __attribute((__format__(__printf__, string, first)))

enum exit_status {
	EXIT_OK,
	EXIT_PROBLEM,
	EXIT_ERROR,
};

/* Everything that these return lasts until the program ends. */
void *allocate(size_t size);
__printf(1, 0) char *vformat(const char *fmt, va_list args);
__printf(1, 2) char *format(const char *fmt, ...);

__printf(1, 2) _Noreturn void die(const char *fmt, ...);
void *check_alloc(void *pointer);

#endif
