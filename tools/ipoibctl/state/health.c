// SPDX-License-Identifier: GPL-2.0
/* Reads what the driver knows of a port's past and of its subnet manager. */
#include "state/health.h"

#include "kernel/debugfs.h"
#include "lib/clock.h"

/* The driver gives up on the SA after 3 s. */
#define PATIENCE_SECONDS	5
#define POLL_SECONDS		0.02

static struct json_object *read_row(const struct iface *iface, const char *file)
{
	struct json_object *rows, *row;

	if (!iface->ours || debugfs_lacks(iface, file))
		return NULL;
	rows = debugfs_table(iface, file);
	row = json_object_get(json_object_array_get_idx(rows, 0));
	json_object_put(rows);
	return row;
}

/* Returns the row of the table "port", or NULL if the driver has none. */
struct json_object *read_port_health(const struct iface *iface)
{
	return read_row(iface, "port");
}

bool subnet_manager_is_lost(struct json_object *health)
{
	return has_text(health, "sa", "silent") || has_text(health, "sa", "absent");
}

/* Has the driver ask, unless the SA has answered within @max_age_ms, and waits for the outcome. */
void ask_subnet_manager(const struct iface *iface, long long max_age_ms)
{
	struct json_object *health = iface->carrier ? read_port_health(iface) : NULL;
	double deadline = uptime() + PATIENCE_SECONDS;

	if (health && (!has_text(health, "sa", "answers") ||
		       get_number(health, "sa_age_ms") >= max_age_ms)) {
		json_object_put(health);
		health = read_row(iface, "probe_sa");
	}
	while (get_number(health, "probing") && uptime() < deadline) {
		json_object_put(health);
		pause_for(POLL_SECONDS);
		health = read_port_health(iface);
	}
	json_object_put(health);
}
