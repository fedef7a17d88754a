// SPDX-License-Identifier: GPL-2.0
/* The list of what is wrong, each entry with its remedy. */
#include "check/problems.h"

#include <stdio.h>

#include "lib/value.h"

/* Programs match @check, so those names never change. @iface is NULL for the whole host. */
void add_problem(struct json_object *problems, const char *check, const struct iface *iface,
		 const char *problem, const char *remedy)
{
	struct json_object *entry = append_item(problems, new_object());

	set_text(entry, "check", check);
	set_text(entry, "interface", iface ? iface->name : NULL);
	set_text(entry, "problem", problem);
	set_text(entry, "remedy", remedy);
}

void print_problems(struct json_object *problems)
{
	struct json_object *entry;

	for_each_item(entry, problems) {
		printf("%s: %s [%s]\n", get_text(entry, "interface") ?: "host",
		       get_text(entry, "problem"), get_text(entry, "check"));
		printf("    Remedy: %s\n", get_text(entry, "remedy"));
	}
}
