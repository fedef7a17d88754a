/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_MODULE_H
#define IPOIBCTL_MODULE_H

#include "lib/value.h"

#define MODULE		"ib_ipoib"

/* A module's "driver" member is IPOIB_PROJECT or one of these. */
#define DRIVER_STOCK	"stock"
#define DRIVER_VENDOR	"vendor"
#define DRIVER_NONE	"none"

const char *running_kernel(void);
struct json_object *loaded_module(const char *name);
struct json_object *installed_module(const char *kernel, const char *name);
const char *mismatched_symbol(const char *kernel, const char *name);
const char *module_label(struct json_object *module);
const char *parameter_name(const char *option);
bool module_is(struct json_object *module, const char *driver);

#endif
