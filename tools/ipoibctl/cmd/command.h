/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_COMMAND_H
#define IPOIBCTL_COMMAND_H

#include "lib/value.h"

/**
 * struct request - what the operator asked for
 * @argument: the interface or the kernel, or NULL
 * @interval: seconds for which the doctor watches counters
 * @tolerant: a table that the driver does not keep is left empty, and is no error
 */
struct request {
	const char *argument;
	double interval;
	bool tolerant;
};

/**
 * struct command - one of the program's commands
 * @name: as it is typed
 * @argument: the name of its optional argument, for the usage text
 * @summary: for the usage text
 * @partial: its result is worth printing even if it has gaps
 * @run: fills in the result; a member "problems" that is not empty sets the exit status
 * @print: prints that result as text
 */
struct command {
	const char *name;
	const char *argument;
	const char *summary;
	bool partial;
	void (*run)(const struct request *request, struct json_object *result);
	void (*print)(struct json_object *result);
};

extern const struct command status_command, peers_command, connections_command, groups_command,
	history_command, doctor_command, preflight_command, report_command;

#endif
