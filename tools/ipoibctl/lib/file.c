// SPDX-License-Identifier: GPL-2.0
/* Reads text files and looks up paths. */
#include "lib/file.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/memory.h"
#include "lib/text.h"

/* Returns the file's text without surrounding white space, or NULL with errno set. */
char *read_file(const char *fmt, ...)
{
	char *buffer = NULL, *text = NULL;
	size_t size = 0;
	va_list args;
	ssize_t len;
	FILE *file;
	int err;

	va_start(args, fmt);
	file = fopen(vformat(fmt, args), "r");
	va_end(args);
	if (!file)
		return NULL;
	len = getdelim(&buffer, &size, '\0', file);
	err = errno;
	if (!ferror(file))
		text = trim(format("%s", len > 0 ? buffer : ""));
	free(buffer);
	fclose(file);
	errno = err;
	return text;
}

/* Returns the last component of a symbolic link's target, or NULL. */
const char *link_name(const char *path)
{
	char *target = realpath(path, NULL);
	const char *name = target ? format("%s", basename(target)) : NULL;

	free(target);
	return name;
}

/* Returns the sorted matches of a shell pattern, in an array that ends with NULL. */
const char **find_paths(const char *pattern)
{
	glob_t found = {};
	const char **paths;

	glob(pattern, GLOB_BRACE, NULL, &found);
	paths = allocate((found.gl_pathc + 1) * sizeof(*paths));
	for (size_t i = 0; i < found.gl_pathc; i++)
		paths[i] = format("%s", found.gl_pathv[i]);
	globfree(&found);
	return paths;
}

bool path_exists(const char *path)
{
	return !access(path, F_OK);
}
