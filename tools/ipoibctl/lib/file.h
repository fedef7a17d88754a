/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_FILE_H
#define IPOIBCTL_FILE_H

#include <stdbool.h>

#include "lib/compiler.h"

__printf(1, 2) char *read_file(const char *fmt, ...);
const char *link_name(const char *path);
const char **find_paths(const char *pattern);
bool path_exists(const char *path);

#endif
