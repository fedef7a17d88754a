// SPDX-License-Identifier: GPL-2.0
/* Reads the HCA port under an interface, as the IB core shows it in sysfs. */
#include "kernel/port.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/sysfs.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/text.h"

#define HCA_DIRECTORY	"/sys/class/infiniband"
#define PKEY_FULL	0x8000

const char *hca_read(struct port port, const char *file)
{
	return port.hca ? read_file(HCA_DIRECTORY "/%s/%s", port.hca, file) : NULL;
}

const char *port_read(struct port port, const char *file)
{
	return hca_read(port, format("ports/%d/%s", port.number, file));
}

const char *hca_driver(struct port port)
{
	return port.hca ? link_name(format(HCA_DIRECTORY "/%s/device/driver", port.hca)) : NULL;
}

const char *port_name(struct port port)
{
	return port.hca ? format("%s/%d", port.hca, port.number) : NULL;
}

/* A child has no "device" link, but ethtool gives it its parent's bus address. */
static const char *find_hca(const struct iface *iface)
{
	for (const char **path = find_paths(HCA_DIRECTORY "/*"); *path; path++)
		if (streq(link_name(format("%s/device", *path)), iface->bus))
			return basename(*path);
	return NULL;
}

/*
 * The GID identifies the port, because dev_port is 0 on every child. dev_port is the
 * fallback for an interface whose GID the operator has changed.
 */
struct port find_port(const struct iface *iface)
{
	struct port port = { .hca = find_hca(iface) };
	uint8_t gid[sizeof(iface->address.gid)];
	const char *text;

	for (port.number = 1; (text = port_read(port, "gids/0")); port.number++)
		if (inet_pton(AF_INET6, text, gid) == 1 &&
		    !memcmp(gid, iface->address.gid, sizeof(gid)))
			return port;
	port.number = atoi(sysfs_read(iface, "dev_port") ?: "0") + 1;
	return port;
}

bool host_has_infiniband(void)
{
	for (const char **path = find_paths(HCA_DIRECTORY "/*/ports/*/link_layer"); *path; path++)
		if (streq(read_file("%s", *path), "InfiniBand"))
			return true;
	return false;
}

/* Returns "full", "limited", or NULL if the port is not in the partition. */
const char *port_membership(struct port port, uint16_t pkey)
{
	const char *text, *membership = NULL;

	for (int slot = 0; (text = port_read(port, format("pkeys/%d", slot))); slot++) {
		unsigned long entry = strtoul(text, NULL, 0);

		if (entry == pkey && pkey != PKEY_FULL)
			return "full";
		if ((entry | PKEY_FULL) == pkey && pkey != PKEY_FULL)
			membership = "limited";
	}
	return membership;
}

/* Lists the port's partitions for a sentence. */
const char *port_pkeys(struct port port)
{
	const char *text, *list = NULL;

	for (int slot = 0; (text = port_read(port, format("pkeys/%d", slot))); slot++) {
		unsigned long entry = strtoul(text, NULL, 0);

		if (entry & ~PKEY_FULL)
			list = join(list, ", ", format("0x%04lx%s", entry | PKEY_FULL,
						       entry & PKEY_FULL ? "" : " (limited)"));
	}
	return list ?: port.hca ? "none" : "unknown";
}
