/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_PROBLEMS_H
#define IPOIBCTL_PROBLEMS_H

#include "check/advice.h"
#include "kernel/iface.h"

void add_problem(struct json_object *problems, enum cause cause, const struct iface *iface,
		 const char *text);
void add_problem_about(struct json_object *problems, enum cause cause, const struct iface *iface,
		       const char *text, const char *subject1, const char *subject2);
void print_problems(struct json_object *problems);
void print_problems_briefly(struct json_object *problems);
size_t count_critical(struct json_object *problems);

#endif
