/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_PROBLEMS_H
#define IPOIBCTL_PROBLEMS_H

#include "kernel/iface.h"

void add_problem(struct json_object *problems, const char *check, const struct iface *iface,
		 const char *problem, const char *remedy);
void print_problems(struct json_object *problems);

#endif
