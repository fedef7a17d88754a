/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_COMPILER_H
#define IPOIBCTL_COMPILER_H

/* These macros do what their namesakes in the kernel do. */
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __printf(string, first)	__attribute((__format__(__printf__, string, first)))
#define __noreturn		__attribute((__noreturn__))

#endif
