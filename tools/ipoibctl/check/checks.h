/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_CHECKS_H
#define IPOIBCTL_CHECKS_H

#include "kernel/iface.h"
#include "state/sample.h"

/* Each check adds what it finds to the array @problems. */
void check_loaded_driver(struct json_object *problems, bool has_interface);
void check_installed_driver(struct json_object *problems, const char *kernel,
			    struct json_object *module);
void check_core(struct json_object *problems, const char *kernel);
void check_carrier(struct json_object *problems, const struct iface *iface, bool may_be_spare);
void check_peers(struct json_object *problems, const struct iface *iface);
void check_groups(struct json_object *problems, const struct iface *iface);
void check_drops(struct json_object *problems, const struct iface *iface,
		 const struct watch *watch);
void check_neigh_tables(struct json_object *problems, const struct watch *watch);

#endif
