// SPDX-License-Identifier: GPL-2.0
/* Runs one command, prints its result and sets the exit status. */
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check/problems.h"
#include "cmd/command.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/program.h"
#include "lib/value.h"

static void print_result(const struct command *command, const struct request *request,
			 struct json_object *result)
{
	if (!request->json) {
		command->print(request, result);
		return;
	}
	if (deferred_errors())
		set_member(result, "errors", json_object_get(deferred_errors()));
	print_json(result, false);
}

/* A collector must never read half a file, and passes over one that does not end in ".prom". */
static void write_result(const struct command *command, const struct request *request,
			 struct json_object *result)
{
	char *path = format("%s.XXXXXX", request->output);
	struct stat old;
	int file;

	if (!stat(request->output, &old) && !S_ISREG(old.st_mode))
		die("%s is not a regular file", request->output);
	file = mkstemp(path);
	if (file < 0 || dup2(file, STDOUT_FILENO) < 0)
		die("cannot write %s: %m", request->output);
	print_result(command, request, result);
	if (fflush(stdout) || ferror(stdout) || fchmod(file, 0644) ||
	    rename(path, request->output)) {
		defer_error("cannot write %s: %m", request->output);
		unlink(path);
	}
}

/* Returns true if the command has found a problem that counts. */
static bool run_once(const struct command *command, const struct request *request)
{
	struct json_object *result = new_object(), *problems;
	bool found;

	if (request->all_namespaces)
		run_in_all_namespaces(command, request, result);
	else
		command->run(request, result);
	if (request->sort)
		sort_rows(get_member(result, command->name) ?: get_member(result, "peers"),
			  request->sort);
	if (command->partial || !deferred_errors())
		(request->output ? write_result : print_result)(command, request, result);

	problems = get_member(result, "problems");
	found = request->only_critical ? count_critical(problems) : count_items(problems);
	json_object_put(result);
	return found;
}

static void run_rounds(const struct command *command, const struct request *request)
{
	long rounds = request->count ?: request->json || !isatty(STDOUT_FILENO) ? 1 : LONG_MAX;
	const void *mark = memory_mark();

	while (rounds-- && !deferred_errors() && !fflush(stdout)) {
		run_once(command, request);
		memory_release(mark);
	}
}

int main(int argc, char **argv)
{
	const struct command *command;
	struct request request;
	bool found = false;

	/* JSON is UTF-8 whatever the operator's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	command = parse_command_line(argc, argv, &request);
	if (command->follow)
		command->follow(&request);
	else if (command->repeats)
		run_rounds(command, &request);
	else
		found = run_once(command, &request);
	json_object_put(request.mutes);

	if (deferred_errors()) {
		fflush(stdout);
		fprintf(stderr, "ipoibctl: %s\n",
			json_object_get_string(json_object_array_get_idx(deferred_errors(), 0)));
	}
	finish(found ? EXIT_PROBLEM : deferred_errors() ? EXIT_ERROR : EXIT_OK);
}
