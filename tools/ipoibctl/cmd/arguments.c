// SPDX-License-Identifier: GPL-2.0
/* Parses the command line. */
#include <getopt.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/mute.h"
#include "cmd/command.h"
#include "lib/compiler.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/program.h"
#include "lib/text.h"

#define DEFAULT_INTERVAL	2
#define MAX_INTERVAL		3600
#define MAX_GBPS		10000
#define MAX_COUNT		1000000000
#define SEE_HELP		"; see ipoibctl --help"

static const struct command *const commands[] = {
	&status_command, &peers_command, &connections_command, &groups_command, &history_command,
	&top_command, &monitor_command, &doctor_command, &metrics_command, &preflight_command,
	&report_command,
};

/* Scripts abbreviate the first four, so no other option may start with their letters. */
static const struct option options[] = {
	{ "json", no_argument, NULL, 'j' },
	{ "interval", required_argument, NULL, 'i' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "all-namespaces", no_argument, NULL, OPTION_ALL_NAMESPACES },
	{ "mute", required_argument, NULL, OPTION_MUTE },
	{ "severity", required_argument, NULL, OPTION_SEVERITY },
	{ "brief", no_argument, NULL, OPTION_BRIEF },
	{ "rate", required_argument, NULL, OPTION_RATE },
	{ "sort", required_argument, NULL, OPTION_SORT },
	{ "stats", no_argument, NULL, OPTION_STATS },
	{ "count", required_argument, NULL, OPTION_COUNT },
	{ "per-peer", no_argument, NULL, OPTION_PER_PEER },
	{ "output", required_argument, NULL, OPTION_OUTPUT },
	{}
};

static __noreturn void show_help(void)
{
	puts("usage: ipoibctl [OPTION...] [COMMAND [ARGUMENT]]\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-32s %s\n", format("%s [%s]", commands[i]->name, commands[i]->argument),
		       commands[i]->summary);
	printf("\n"
	       "  -j, --json               print JSON\n"
	       "  -i, --interval SECONDS   how long counters are watched (default %d)\n"
	       "  --all-namespaces         cover the interfaces of containers too\n"
	       "  --sort COLUMN            sort a table, with the largest numbers first\n"
	       "  --stats                  peers: show their counters\n"
	       "  --count NUMBER           top, monitor: end after that many rounds or events\n"
	       "  --mute NAME[:INTERFACE]  doctor, metrics: set that problem aside\n"
	       "  --rate GBPS              doctor, metrics: the rate that links should have\n"
	       "  --severity critical      doctor: exit with 0 if there are only warnings\n"
	       "  --brief                  doctor: print the problems in one line\n"
	       "  --per-peer               metrics: add series for each peer\n"
	       "  --output FILE            metrics: replace that file in one step\n"
	       "  -h, --help               print this text\n"
	       "  -V, --version            print the version\n"
	       "\n"
	       "The exit status is 1 if a problem was found, and 2 after an error.\n",
	       DEFAULT_INTERVAL);
	finish(EXIT_OK);
}

/* Returns -1 unless @text is a number up to @most, alone or with one of the @units. */
static double parse_number(const char *text, const char *units, double most)
{
	char *unit, *rest = format("%s", units), *known;
	double number = strtod(text, &unit);

	if (unit == text || !(number >= 0 && number <= most))
		return -1;
	unit = trim(format("%s", unit));
	while (*unit && (known = next_word(&rest)))
		if (!strcasecmp(unit, known))
			return number;
	return *unit ? -1 : number;
}

static void parse_value(int option, const char *text, struct request *request)
{
	double number;

	switch (option) {
	case 'i':
		request->interval = parse_number(text, "s", MAX_INTERVAL);
		if (request->interval < 0)
			die("the interval must be 0 to %d seconds, such as 0.5, not \"%s\"",
			    MAX_INTERVAL, text);
		break;
	case OPTION_RATE:
		request->gbps = parse_number(text, "G Gb Gbps Gb/s Gb/sec Gbit Gbit/s", MAX_GBPS);
		if (request->gbps <= 0)
			die("the rate must be in Gb/s, such as 200, not \"%s\"", text);
		break;
	case OPTION_COUNT:
		number = parse_number(text, "", MAX_COUNT);
		request->count = number;
		if (number < 1 || request->count != number)
			die("the count must be a whole number from 1, not \"%s\"", text);
		break;
	case OPTION_SEVERITY:
		request->only_critical = streq(plain_name(text, '-'), "critical");
		if (!request->only_critical && !streq(plain_name(text, '-'), "warning"))
			die("the severity must be critical or warning, not \"%s\"", text);
		break;
	case OPTION_MUTE:
		add_mutes(request->mutes, text);
		break;
	case OPTION_SORT:
		request->sort = plain_name(text, '_');
		break;
	case OPTION_OUTPUT:
		request->output = text;
		break;
	}
}

/* Beside a command, -v is meant to be verbose. A health check must not pass because of that. */
static __noreturn void show_version(int argc, const char *word)
{
	word += strspn(word, "-");
	if (argc > 2 && *word == 'v' && !starts_with(word, "vers"))
		die("unknown option" SEE_HELP);
	puts("ipoibctl " IPOIB_VERSION);
	finish(EXIT_OK);
}

/*
 * Returns the bits of the options that were given. getopt stays silent, because its messages
 * would repeat control characters from the command line.
 */
static unsigned int parse_options(int argc, char **argv, struct request *request)
{
	unsigned int given = 0;
	int option;

	while ((option = getopt_long_only(argc, argv, ":ji:hV", options, NULL)) != -1) {
		if (option == 'h')
			show_help();
		if (option == 'V')
			show_version(argc, argv[optind - 1]);
		if (option == ':' && optopt == 'i')
			die("--interval needs a number of seconds");
		if (option == ':')
			die("%s needs a value" SEE_HELP, argv[optind - 1]);
		if (option == '?')
			die("unknown option" SEE_HELP);
		if (option >= OPTION_ALL_NAMESPACES)
			given |= option;
		request->json |= option == 'j';
		parse_value(option, optarg, request);
	}
	request->all_namespaces = given & OPTION_ALL_NAMESPACES;
	request->brief = given & OPTION_BRIEF;
	request->stats = given & OPTION_STATS;
	request->per_peer = given & OPTION_PER_PEER;
	return given;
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

/* An interface may follow "dev", as it does for ip(8). It wins over an address of its name. */
static const struct command *parse_words(char **words, struct request *request)
{
	const struct command *command = *words ? find_command(trim(*words++)) : &status_command;
	const char *word;

	if (streq(*words, "dev") && words[1])
		words++;
	if (!*words)
		return command;
	word = trim(*words++);
	if (*words)
		die("%s takes one argument at most" SEE_HELP, command->name);
	if (!command->takes_address || (!strchr(word, ':') && if_nametoindex(word)) ||
	    !parse_address(word, &request->address))
		request->argument = word;
	return command;
}

const struct command *parse_command_line(int argc, char **argv, struct request *request)
{
	const struct command *command;
	unsigned int given;

	*request = (struct request) { .interval = DEFAULT_INTERVAL, .mutes = new_object() };
	given = parse_options(argc, argv, request);
	command = parse_words(argv + optind, request);
	for (const struct option *option = options; option->name; option++)
		if (given & option->val & ~command->options)
			die("%s takes no --%s" SEE_HELP, command->name, option->name);
	if (request->all_namespaces && request->argument)
		die("--all-namespaces takes no interface, whose name holds in one namespace only");
	if (request->all_namespaces && request->address.family && command == &doctor_command)
		die("an address is followed in one network namespace only");
	request->sort = request->sort ?: command->sort;
	return command;
}
