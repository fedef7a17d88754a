// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a command in every network namespace, and merges the tables of the results.
 *
 * Each namespace gets a process, which mounts its own /sys. They all watch their counters at the
 * same time, so a hundred containers take no longer than one.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/command.h"
#include "kernel/netns.h"
#include "lib/error.h"
#include "lib/program.h"
#include "lib/text.h"
#include "state/discover.h"

#define VISITS_AT_A_TIME 256

struct visit {
	const char *namespace;
	pid_t pid;
	int pipe;
};

static __noreturn void pay_visit(const struct command *command, struct request request,
				 const char *path, int pipe)
{
	struct json_object *result = new_object();

	request.tolerant = true;
	if (!request.visiting || (enter_namespace(path) && list_ifaces()))
		command->run(&request, result);
	if (deferred_errors())
		set_member(result, "errors", deferred_errors());
	_exit(json_object_to_fd(pipe, result, JSON_C_TO_STRING_PLAIN) ? EXIT_ERROR : EXIT_OK);
}

static struct visit start_visit(const struct command *command, const struct request *request,
				struct json_object *namespace, const char *home)
{
	struct visit visit = { .namespace = get_text(namespace, "name") };
	struct request there = *request;
	int ends[2];

	there.visiting = !streq(visit.namespace, home);
	visit.pid = pipe(ends) ? -1 : fork();
	if (visit.pid < 0)
		die("cannot start a process: %m");
	if (!visit.pid)
		pay_visit(command, there, get_text(namespace, "path"), ends[1]);
	close(ends[1]);
	visit.pipe = ends[0];
	return visit;
}

static void merge(struct json_object *result, struct json_object *part, const char *namespace)
{
	struct json_object *all, *row;
	struct json_object_iter member;

	json_object_object_foreachC(part, member) {
		if (!json_object_is_type(member.val, json_type_array)) {
			copy_member(result, part, member.key);
			continue;
		}
		all = get_member(result, member.key) ?: set_member(result, member.key, new_array());
		for_each_item(row, member.val)
			set_text(append_item(all, json_object_get(row)), "namespace", namespace);
	}
}

static void finish_visit(const struct visit *visit, struct json_object *result)
{
	struct json_object *part = json_object_from_fd(visit->pipe), *error;

	close(visit->pipe);
	waitpid(visit->pid, NULL, 0);
	if (!part) {
		defer_error("cannot look into the network namespace %s", visit->namespace);
		return;
	}
	for_each_item(error, get_member(part, "errors"))
		defer_error("%s", json_object_get_string(error));
	json_object_object_del(part, "errors");
	merge(result, part, visit->namespace);
	json_object_put(part);
}

void run_in_all_namespaces(const struct command *command, const struct request *request,
			   struct json_object *result)
{
	struct json_object *namespaces = find_namespaces();
	const char *home = own_namespace(namespaces);
	struct visit visits[VISITS_AT_A_TIME];
	unsigned int started = 0, finished = 0;
	struct json_object_iter entry;

	fflush(stdout);
	json_object_object_foreachC(namespaces, entry) {
		if (started - finished == VISITS_AT_A_TIME)
			finish_visit(&visits[finished++ % VISITS_AT_A_TIME], result);
		visits[started++ % VISITS_AT_A_TIME] =
			start_visit(command, request, entry.val, home);
	}
	while (finished < started)
		finish_visit(&visits[finished++ % VISITS_AT_A_TIME], result);
	json_object_put(namespaces);
}
