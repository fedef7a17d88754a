// SPDX-License-Identifier: GPL-2.0
/* Builds and prints the list of problems, each with its remedy. */
#include "check/problems.h"

#include <stdio.h>

#include "check/advice.h"
#include "lib/memory.h"
#include "lib/print.h"
#include "lib/text.h"
#include "lib/value.h"

/**
 * add_problem_about() - record a problem whose remedy names its subjects
 * @problems: the array to add to
 * @cause: selects the problem's name and remedy
 * @iface: the interface that has the problem, or NULL if the whole host has it
 * @text: says what the check saw
 * @subject1: replaces the remedy's first "%s"
 * @subject2: replaces the remedy's second "%s", or is NULL if there is none
 */
void add_problem_about(struct json_object *problems, enum cause cause, const struct iface *iface,
		       const char *text, const char *subject1, const char *subject2)
{
	struct json_object *entry = append_item(problems, new_object());
	const struct advice *advice = advice_for(cause);

	set_text(entry, "check", advice->check);
	set_text(entry, "severity", advice->severity == CRITICAL ? "critical" : "warning");
	set_text(entry, "interface", iface ? iface->name : NULL);
	set_text(entry, "problem", text);
	set_text(entry, "remedy", format(advice->remedy, subject1, subject2));
}

void add_problem(struct json_object *problems, enum cause cause, const struct iface *iface,
		 const char *text)
{
	add_problem_about(problems, cause, iface, text, NULL, NULL);
}

void print_problems(struct json_object *problems)
{
	struct json_object *entry;

	for_each_item(entry, problems) {
		printf("%s: %s [%s]\n", place_of(entry), get_text(entry, "problem"),
		       get_text(entry, "check"));
		printf("    Remedy: %s\n", get_text(entry, "remedy"));
	}
}

/* Prints one line, such as Slurm takes for the reason to drain a node. The worst come first. */
void print_problems_briefly(struct json_object *problems)
{
	static const char *const severities[] = { "critical", "warning" };
	struct json_object *entry;
	const char *line = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(severities); i++)
		for_each_item(entry, problems)
			if (has_text(entry, "severity", severities[i]))
				line = join(line, "; ", format("%s %s on %s", severities[i],
							       get_text(entry, "check"),
							       place_of(entry)));
	if (line)
		puts(line);
}

size_t count_critical(struct json_object *problems)
{
	struct json_object *entry;
	size_t count = 0;

	for_each_item(entry, problems)
		count += has_text(entry, "severity", "critical");
	return count;
}
