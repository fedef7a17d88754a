/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_SETTINGS_H
#define IPOIBCTL_SETTINGS_H

#include "kernel/iface.h"

struct json_object *settings_at_risk(const char *kernel, const char *options,
				     const struct iface *list);
struct json_object *enhanced_changes(const char *options, const struct iface *list);

#endif
