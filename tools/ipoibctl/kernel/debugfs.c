// SPDX-License-Identifier: GPL-2.0
/* Reads the driver's files in debugfs. A file that cannot be read causes a deferred error. */
#include "kernel/debugfs.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "lib/error.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "lib/value.h"

#define DEBUGFS "/sys/kernel/debug"

static bool is_debugfs(const char *path)
{
	struct statfs fs;

	return !statfs(path, &fs) && fs.f_type == DEBUGFS_MAGIC;
}

/* "ip netns exec" mounts a new /sys without debugfs. PID 1 still sees the old mount. */
static const char *find_debugfs(void)
{
	errno = 0;
	if (is_debugfs(DEBUGFS))
		return DEBUGFS;
	if (is_debugfs("/proc/1/root" DEBUGFS))
		return "/proc/1/root" DEBUGFS;
	if (errno == EACCES)
		defer_error("only root can read the driver's tables in debugfs");
	else
		defer_error("debugfs is not mounted; run: mount -t debugfs none " DEBUGFS);
	return NULL;
}

/* Outside the first network namespace, a directory's name ends in the namespace's inode. */
static const char *find_directory(const char *root, const struct iface *iface)
{
	const char *plain = format("%s/%s/%s", root, iface->driver, iface->name), *qualified;
	struct stat namespace;

	if (stat("/proc/self/ns/net", &namespace))
		die("cannot read /proc/self/ns/net: %m");
	qualified = format("%s:%ju", plain, (uintmax_t)namespace.st_ino);
	return path_exists(qualified) ? qualified : plain;
}

/* A container's interface may go at any time, and its directory goes first. Keeps errno. */
static bool is_leaving(const struct iface *iface)
{
	int err = errno;
	bool gone = iface_is_gone(iface);

	errno = err;
	return gone;
}

/* Returns true if the loaded driver is a release that has no such file. */
bool debugfs_lacks(const struct iface *iface, const char *file)
{
	const char *root = find_debugfs(), *directory = root ? find_directory(root, iface) : NULL;

	return directory && path_exists(directory) &&
	       !path_exists(format("%s/%s", directory, file));
}

char *debugfs_read(const struct iface *iface, const char *file)
{
	const char *root, *path;
	char *text;

	root = find_debugfs();
	if (!root)
		return NULL;
	path = format("%s/%s", find_directory(root, iface), file);
	text = read_file("%s", path);
	if (!text && errno == EACCES)
		defer_error("only root can read the driver's tables in debugfs");
	else if (!text && !is_leaving(iface))
		defer_error("cannot read %s: %m", path);
	return text;
}

/* Returns an array with an object for each row, whose keys are the column names. */
struct json_object *debugfs_table(const struct iface *iface, const char *file)
{
	char *text = debugfs_read(iface, file), *header = next_line(&text), *line, *name;
	struct json_object *names = new_array(), *rows = new_array(), *column;

	while ((name = next_word(&header)))
		append_item(names, new_text(name));
	while ((line = next_line(&text))) {
		struct json_object *row = append_item(rows, new_object());

		set_text(row, "interface", iface->name);
		for_each_item(column, names)
			set_member(row, json_object_get_string(column),
				   new_token(next_word(&line)));
	}
	json_object_put(names);
	return rows;
}
