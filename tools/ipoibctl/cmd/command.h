/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_COMMAND_H
#define IPOIBCTL_COMMAND_H

#include "lib/address.h"
#include "lib/value.h"

#define PARTIAL_NOTE \
	"RX is partial: an enhanced interface or an IB router hides who sent a datagram."

/**
 * struct request - what the operator asked for
 * @argument: the name of the interface or the kernel, or NULL if none was given
 * @address: the IP address, prefix or GID that was given in its place, or one of no family
 * @interval: the number of seconds for which counters are watched
 * @json: JSON is wanted.
 * @all_namespaces: The command covers every network namespace.
 * @mutes: an object whose keys are the problems to set aside
 * @only_critical: Warnings do not change the exit status.
 * @brief: The problems are printed in one line.
 * @gbps: the rate that every link should have, or 0
 * @sort: the column to sort by, or NULL
 * @stats: The table of peers shows their counters.
 * @count: how many rounds or events to show, or 0 for the command's default
 * @per_peer: Each peer has its own metrics.
 * @output: the file to replace with the output, or NULL
 * @tolerant: If set, a table that the driver does not keep is left empty and is no error.
 * @visiting: This is not the namespace that the program was started in.
 * @frequent: The checks run every few seconds on every node, and must spare the subnet manager.
 */
struct request {
	const char *argument;
	struct address address;
	double interval;
	bool json;
	bool all_namespaces;
	struct json_object *mutes;
	bool only_critical;
	bool brief;
	double gbps;
	const char *sort;
	bool stats;
	long count;
	bool per_peer;
	const char *output;
	bool tolerant;
	bool visiting;
	bool frequent;
};

/* The options that only some commands take. */
enum option_bit {
	OPTION_ALL_NAMESPACES	= 1 << 8,
	OPTION_MUTE		= 1 << 9,
	OPTION_SEVERITY		= 1 << 10,
	OPTION_BRIEF		= 1 << 11,
	OPTION_RATE		= 1 << 12,
	OPTION_SORT		= 1 << 13,
	OPTION_STATS		= 1 << 14,
	OPTION_COUNT		= 1 << 15,
	OPTION_PER_PEER		= 1 << 16,
	OPTION_OUTPUT		= 1 << 17,
};

/**
 * struct command - one of the program's commands
 * @name: the word that the operator types
 * @argument: the name of the command's optional argument in the usage text
 * @summary: the command's description in the usage text
 * @options: the bits of the options that it takes
 * @takes_address: The argument may be an address.
 * @sort: the column that its peers are sorted by unless the operator names one, or NULL
 * @partial: If set, the result is printed even after a deferred error.
 * @repeats: On a terminal, or with a count, the command runs again and again.
 * @run: fills in the result. If it adds to an array "problems", the exit status is 1.
 * @print: prints the result as text
 * @follow: takes the place of @run and @print in a command that prints as things happen
 */
struct command {
	const char *name;
	const char *argument;
	const char *summary;
	unsigned int options;
	bool takes_address;
	const char *sort;
	bool partial;
	bool repeats;
	void (*run)(const struct request *request, struct json_object *result);
	void (*print)(const struct request *request, struct json_object *result);
	void (*follow)(const struct request *request);
};

extern const struct command status_command, peers_command, connections_command, groups_command,
	history_command, top_command, monitor_command, doctor_command, metrics_command,
	preflight_command, report_command;

const struct command *parse_command_line(int argc, char **argv, struct request *request);
void run_in_all_namespaces(const struct command *command, const struct request *request,
			   struct json_object *result);
void trace_address(const struct request *request, struct json_object *result);
void sort_rows(struct json_object *rows, const char *column);
void print_prometheus(const struct request *request, struct json_object *result);

#endif
