/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_MEMORY_H
#define IPOIBCTL_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#include "lib/compiler.h"

__noreturn void out_of_memory(void);
void *check_alloc(void *pointer);

const void *memory_mark(void);
void memory_release(const void *mark);

/* What these functions return lasts until memory_release(), so no caller frees it. */
void *allocate(size_t size);
__printf(1, 0) char *vformat(const char *fmt, va_list args);
__printf(1, 2) char *format(const char *fmt, ...);

#endif
