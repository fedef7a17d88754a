/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_COMMAND_H
#define IPOIBCTL_COMMAND_H

#include "lib/value.h"

/**
 * struct request - what the operator asked for
 * @argument: the name of the interface or the kernel, or NULL if none was given
 * @interval: the number of seconds for which the doctor watches counters
 * @tolerant: If set, a table that the driver does not keep is left empty and is no error.
 */
struct request {
	const char *argument;
	double interval;
	bool tolerant;
};

/**
 * struct command - one of the program's commands
 * @name: the word that the operator types
 * @argument: the name of the command's optional argument in the usage text
 * @summary: the command's description in the usage text
 * @partial: If set, the result is printed even after a deferred error.
 * @run: fills in the result. If it adds to an array "problems", the exit status is 1.
 * @print: prints the result as text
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
