/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_HISTORY_H
#define IPOIBCTL_HISTORY_H

#include "kernel/iface.h"

/* Returns an array with a row for each event. Stock keeps no history, so it has no rows. */
struct json_object *read_history(const struct iface *iface);

#endif
