/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_KLOG_H
#define IPOIBCTL_KLOG_H

#include "kernel/iface.h"

struct json_object *read_kernel_log(const struct iface *list);

#endif
