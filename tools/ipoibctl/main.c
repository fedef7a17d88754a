// SPDX-License-Identifier: GPL-2.0
/* Parses the command line, runs one command, prints its result and sets the exit status. */
#include <getopt.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "lib/compiler.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/program.h"
#include "lib/text.h"
#include "lib/value.h"

#define DEFAULT_INTERVAL	2
#define MAX_INTERVAL		3600
#define SEE_HELP		"; see ipoibctl --help"

static const struct command *const commands[] = {
	&status_command, &peers_command, &connections_command, &groups_command, &history_command,
	&doctor_command, &preflight_command, &report_command,
};

static __noreturn void finish(enum exit_status status)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %m");
	exit(status);
}

static __noreturn void show_help(void)
{
	puts("usage: ipoibctl [OPTION...] [COMMAND [ARGUMENT]]\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-24s %s\n", format("%s [%s]", commands[i]->name, commands[i]->argument),
		       commands[i]->summary);
	printf("\n"
	       "  -j, --json               print JSON\n"
	       "  -i, --interval SECONDS   how long the doctor watches counters (default %d)\n"
	       "  -h, --help               print this text\n"
	       "  -V, --version            print the version\n"
	       "\n"
	       "The exit status is 1 if a problem was found, and 2 after an error.\n",
	       DEFAULT_INTERVAL);
	finish(EXIT_OK);
}

static double parse_interval(const char *text)
{
	char *unit;
	double seconds = strtod(text, &unit);

	if (unit == text || (*trim(unit) && strcasecmp(trim(unit), "s")) ||
	    !(seconds >= 0 && seconds <= MAX_INTERVAL))
		die("the interval must be 0 to %d seconds, such as 0.5, not \"%s\"", MAX_INTERVAL,
		    text);
	return seconds;
}

/*
 * Returns true if JSON is wanted. getopt stays silent, because its messages would repeat
 * control characters from the command line.
 */
static bool parse_options(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "interval", required_argument, NULL, 'i' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{}
	};
	bool json = false;

	for (;;) {
		switch (getopt_long_only(argc, argv, ":ji:hV", options, NULL)) {
		case -1:
			return json;
		case 'j':
			json = true;
			break;
		case 'i':
			request->interval = parse_interval(optarg);
			break;
		case 'h':
			show_help();
		case 'V':
			puts("ipoibctl " IPOIB_VERSION);
			finish(EXIT_OK);
		case ':':
			die("--interval needs a number of seconds");
		default:
			die("unknown option" SEE_HELP);
		}
	}
}

static const struct command *find_command(const char *name)
{
	if (!strcasecmp(name, "help"))
		show_help();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcasecmp(name, commands[i]->name))
			return commands[i];
	die("unknown command \"%s\"" SEE_HELP, name);
}

/* An interface may follow "dev", as it does for ip(8). */
static const struct command *parse_words(char **words, struct request *request)
{
	const struct command *command = *words ? find_command(trim(*words++)) : &status_command;

	if (streq(*words, "dev") && words[1])
		words++;
	if (*words)
		request->argument = trim(*words++);
	if (*words)
		die("%s takes one argument at most" SEE_HELP, command->name);
	return command;
}

static void print_json(struct json_object *result)
{
	int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
		    JSON_C_TO_STRING_NOSLASHESCAPE;

	if (deferred_errors())
		set_member(result, "errors", json_object_get(deferred_errors()));
	puts(json_object_to_json_string_ext(result, style));
}

int main(int argc, char **argv)
{
	struct request request = { .interval = DEFAULT_INTERVAL };
	const struct command *command;
	enum exit_status status;
	struct json_object *result;
	bool json;

	/* JSON is UTF-8 whatever the operator's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	json = parse_options(argc, argv, &request);
	command = parse_words(argv + optind, &request);

	result = new_object();
	command->run(&request, result);
	if (command->partial || !deferred_errors())
		(json ? print_json : command->print)(result);

	status = deferred_errors() ? EXIT_ERROR : EXIT_OK;
	if (count_items(get_member(result, "problems")))
		status = EXIT_PROBLEM;
	json_object_put(result);
	if (deferred_errors()) {
		fflush(stdout);
		fprintf(stderr, "ipoibctl: %s\n",
			json_object_get_string(json_object_array_get_idx(deferred_errors(), 0)));
	}
	finish(status);
}
