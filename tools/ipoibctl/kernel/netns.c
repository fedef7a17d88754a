// SPDX-License-Identifier: GPL-2.0
/* Finds and enters network namespaces. */
#include "kernel/netns.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/text.h"

#define OWN	"/proc/self/ns/net"
#define FIRST	"/proc/1/ns/net"

/* Returns the name that lsns and /proc give the namespace at @path, or NULL if it has gone. */
static const char *identify(const char *path)
{
	struct stat file;

	return stat(path, &file) ? NULL : format("net:[%ju]", (uintmax_t)file.st_ino);
}

static void add_namespace(struct json_object *found, const char *path, const char *name)
{
	const char *id = identify(path);
	struct json_object *entry;

	if (!id || get_member(found, id))
		return;
	entry = set_member(found, id, new_object());
	set_text(entry, "name", name ?: id);
	/* This is no text for people, and must stay as it is. */
	set_member(entry, "path", check_alloc(json_object_new_string(path)));
}

/* Returns an object with a member for each namespace, which has its "name" and a "path" to it. */
struct json_object *find_namespaces(void)
{
	struct json_object *found = new_object();

	if (geteuid())
		die("only root can look into all network namespaces");
	add_namespace(found, FIRST, "host");
	for (const char **path = find_paths("/{,var/}run/netns/*"); *path; path++)
		add_namespace(found, *path, basename(*path));
	for (const char **path = find_paths("/proc/[0-9]*/ns/net"); *path; path++)
		add_namespace(found, *path, NULL);
	return found;
}

const char *own_namespace(struct json_object *namespaces)
{
	return get_text(get_member(namespaces, identify(OWN) ?: ""), "name");
}

bool in_first_namespace(void)
{
	return streq(identify(OWN), identify(FIRST));
}

/* Returns false if the namespace has gone, or if "ip netns" has not finished making it. */
bool enter_namespace(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	bool entered = file >= 0 && !setns(file, CLONE_NEWNET);

	if (!entered && errno == EPERM)
		die("cannot enter the network namespace %s: %m", path);
	if (file >= 0)
		close(file);
	return entered;
}

void enter_first_namespace(void)
{
	enter_namespace(FIRST);
}
