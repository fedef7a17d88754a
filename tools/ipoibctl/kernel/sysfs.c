// SPDX-License-Identifier: GPL-2.0
/*
 * Reads an interface's files in sysfs.
 *
 * /sys shows the network namespace of whoever mounted it. After "nsenter --net"
 * that is not our namespace, and it may well have an interface of the same name.
 */
#include "kernel/sysfs.h"

#include <net/if.h>
#include <sched.h>
#include <sys/mount.h>

#include "lib/error.h"
#include "lib/file.h"
#include "lib/memory.h"
#include "lib/text.h"

/* Returns NULL if the driver has no such file, or no value for it now. */
const char *sysfs_read(const struct iface *iface, const char *file)
{
	return read_file("/sys/class/net/%s/%s", iface->name, file);
}

/* Another namespace may use the same ifindex too, but not together with the same QPN. */
static bool sysfs_shows(const struct iface *iface)
{
	const uint8_t *qpn = iface->address.qpn;

	return streq(sysfs_read(iface, "ifindex"), format("%d", iface->index)) &&
	       starts_with(sysfs_read(iface, "address"),
			   format("%02x:%02x:%02x:%02x", iface->address.flags,
				  qpn[0], qpn[1], qpn[2]));
}

/* Mounts a new /sys as "ip netns exec" does. No other process sees the mount. */
static void mount_own_sysfs(void)
{
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_SLAVE | MS_REC, NULL) ||
	    mount("sysfs", "/sys", "sysfs", 0, NULL))
		die("/sys is not this network namespace's, and it takes root to mount one: %m");
}

void sysfs_prepare(const struct iface *list)
{
	for (const struct iface *iface = list; iface; iface = iface->next) {
		if (!sysfs_shows(iface) && (int)if_nametoindex(iface->name) == iface->index) {
			mount_own_sysfs();
			return;
		}
	}
}
