/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_CHECKS_H
#define IPOIBCTL_CHECKS_H

#include "check/advice.h"
#include "kernel/iface.h"
#include "kernel/probe.h"
#include "state/sample.h"

/* Each check adds what it finds to the array @problems. */
void check_loaded_driver(struct json_object *problems, bool has_interface);
void check_installed_driver(struct json_object *problems, const char *kernel,
			    struct json_object *module);
void check_core(struct json_object *problems, const char *kernel);
void check_carrier(struct json_object *problems, const struct iface *iface, bool may_be_spare);
bool carrier_is_coming(const struct iface *iface);
void check_link(struct json_object *problems, const struct iface *iface, struct json_object *before,
		double wanted_gbps);
void check_subnet_manager(struct json_object *problems, const struct iface *iface);
void check_claim(struct json_object *problems, struct probe *probe);
void check_conflicts(struct json_object *problems, const struct iface *iface,
		     const struct iface *list);
void check_options(struct json_object *problems);
void check_mode(struct json_object *problems, const struct iface *iface);
void check_peer(struct json_object *problems, const struct iface *iface, struct json_object *peer,
		enum cause cause);
void check_peers(struct json_object *problems, const struct iface *iface);
bool has_unresolved_neighbour(const struct iface *iface);
void check_membership(struct json_object *problems, const struct iface *iface);
void check_groups(struct json_object *problems, const struct iface *iface);
void check_drops(struct json_object *problems, const struct iface *iface,
		 const struct watch *watch);
void check_neigh_tables(struct json_object *problems, const struct watch *watch);

#endif
