/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_EVENTS_H
#define IPOIBCTL_EVENTS_H

#include "kernel/iface.h"

struct json_object *read_events(const struct iface *iface, long long *seen, double since);
struct json_object *new_event(const char *name, double time, const char *level, char *text);

#endif
