// SPDX-License-Identifier: GPL-2.0
/* This table words the name and the remedy of every problem. The checks only name a cause. */
#include "check/advice.h"

#include "kernel/module.h"
#include "lib/compiler.h"
#include "lib/program.h"
#include "lib/text.h"

static const char reload[] =
	"Rebuild the initramfs and reboot. Or, at the cost of all IPoIB interfaces and their addresses: modprobe -r "
	MODULE " && modprobe " MODULE;

static const struct advice advice[] = {
	/* The subject is the interface. */
	[CAUSE_IFACE_DOWN] = {
		"no-carrier", CRITICAL,
		"Run: ip link set dev %s up",
	},
	[CAUSE_PORT_DOWN] = {
		"no-carrier", CRITICAL,
		"Check the cable, and that the port is enabled at both ends (ibstat, ibportstate).",
	},
	[CAUSE_NO_SM] = {
		"no-carrier", CRITICAL,
		"Start a subnet manager, such as opensm, on one host or switch of the fabric.",
	},
	/* The subject is the list of the port's P_Keys. */
	[CAUSE_NO_PKEY] = {
		"no-carrier", CRITICAL,
		"Add this port's GUID to the partition (OpenSM: partitions.conf, then SIGHUP), or correct the P_Key. The port has: %s.",
	},
	[CAUSE_NO_GUID] = {
		"no-carrier", CRITICAL,
		"Have the subnet manager assign that GUID, or set the interface's address back to the port's own.",
	},
	[CAUSE_JOINING] = {
		"no-carrier", CRITICAL,
		"The subnet manager has not answered yet. If this lasts, check it with sminfo and read its log.",
	},
	[CAUSE_NO_BROADCAST_GROUP] = {
		"no-carrier", CRITICAL,
		"Give the partition the ipoib flag (OpenSM: partitions.conf, then SIGHUP), or make the interface's broadcast address match the partition's group.",
	},
	[CAUSE_JOIN_REFUSED] = {
		"no-carrier", CRITICAL,
		"Lower the group's MTU or rate to the port's and restart the subnet manager, or repair a link that came up slow.",
	},
	[CAUSE_NOT_JOINED] = {
		"no-carrier", CRITICAL,
		"Check that a subnet manager runs, that the partition has the ipoib flag, and that the port has the group's MTU and rate.",
	},
	[CAUSE_OTHER_NO_CARRIER] = {
		"no-carrier", CRITICAL,
		"Look for the adapter's messages in dmesg.",
	},

	[CAUSE_SM_SILENT] = {
		"no-subnet-manager", WARNING,
		"Known peers still work, but new ones do not. Check the subnet manager with sminfo, and restart it or let a standby take over.",
	},
	[CAUSE_SM_ABSENT] = {
		"no-subnet-manager", WARNING,
		"Known peers still work, but new ones do not. Start a subnet manager, such as opensm, on one host or switch of the fabric.",
	},
	[CAUSE_PORT_FLAPS] = {
		"link-flapping", CRITICAL,
		"Reseat or replace the cable, and read the errors of both ends with ibqueryerrors.",
	},
	[CAUSE_SLOW_LINK] = {
		"slow-link", CRITICAL,
		"Reseat or replace the cable, and compare the widths and speeds that both ends enable (ibportstate).",
	},
	[CAUSE_LIMITED_MEMBER] = {
		"limited-membership", WARNING,
		"Two limited members cannot reach each other. If they should, make one a full member (OpenSM: =full in partitions.conf, then SIGHUP).",
	},
	[CAUSE_ADDRESS_CONFLICT] = {
		"address-conflict", CRITICAL,
		"Give one of the hosts another address. The last 64 bits of a GID are its port's GUID, which ibnetdiscover names.",
	},

	[CAUSE_TOO_BIG] = {
		"mtu-mismatch", WARNING,
		"Packets are larger than their destination takes, and may not be fragmented. Multicast, and peers without a connection, take only the datagram MTU: send less, or lower the route's MTU.",
	},
	[CAUSE_OVERSIZE] = {
		"mtu-mismatch", WARNING,
		"A peer sends more than this link's MTU. Use one MTU on all hosts of the partition.",
	},
	[CAUSE_UNRESOLVED] = {
		"rising-drops", WARNING,
		"A destination has no path, or a group cannot be joined. \"ipoibctl peers\" and \"ipoibctl groups\" show which.",
	},
	[CAUSE_BACKLOG] = {
		"rising-drops", WARNING,
		"A peer takes packets more slowly than they are sent. \"ipoibctl connections\" shows which; check its load and its link.",
	},
	[CAUSE_PEER_FULL] = {
		"rising-drops", WARNING,
		"A peer runs out of receive buffers. Check its load, and raise its rx-jumbo ring or recv_queue_size.",
	},
	[CAUSE_NO_ACK] = {
		"rising-drops", WARNING,
		"A peer stops answering on its connection. Check that it is up, and the links with ibqueryerrors.",
	},
	[CAUSE_NO_MEMORY] = {
		"rising-drops", CRITICAL,
		"Memory is short. Free some, or raise vm.min_free_kbytes.",
	},
	[CAUSE_LINK_FLAPS] = {
		"rising-drops", WARNING,
		"The link or a connection keeps going down. \"ipoibctl history\" shows why.",
	},
	[CAUSE_HCA_ERRORS] = {
		"rising-drops", WARNING,
		"The adapter reports errors. Read dmesg, and check the links with ibqueryerrors.",
	},
	[CAUSE_BAD_CHECKSUM] = {
		"rising-drops", WARNING,
		"Packets arrive damaged. Check the links with ibqueryerrors, and the memory of both hosts.",
	},
	[CAUSE_UNCLASSIFIED_DROPS] = {
		"rising-drops", WARNING,
		"This driver does not count drops by cause. Read dmesg, and compare the hosts' modes and MTUs.",
	},
	[CAUSE_BAD_PACKETS] = {
		"rising-drops", WARNING,
		"A program or a peer sends what IPoIB cannot carry. Find it with tcpdump or the driver's tracepoints.",
	},

	/* The subjects are the IP version and the new limit. */
	[CAUSE_NEIGH_TABLE_FULL] = {
		"neighbour-table", CRITICAL,
		"In the first network namespace, raise net.ipv%s.neigh.default.gc_thresh3 to %s or more, and gc_thresh2 to half of that.",
	},

	[CAUSE_NO_ROUTE] = {
		"no-route", WARNING,
		"Check the address. Give an IPoIB interface an address in its subnet, or add a route.",
	},
	[CAUSE_SILENT_PEER] = {
		"silent-peer", WARNING,
		"Check that the peer is up, has that address and is in this partition. Run \"ipoibctl doctor\" there.",
	},
	[CAUSE_SLOW_PEER] = {
		"slow-peer", WARNING,
		"Check the peer's load, its free memory and its link. If it runs out of receive buffers, raise its rx-jumbo ring or recv_queue_size.",
	},
	[CAUSE_NO_PATH] = {
		"no-path", WARNING,
		"Check that the peer's port is active and in this partition, and that one of you is a full member.",
	},
	[CAUSE_CONNECT_FAILS] = {
		"stuck-on-datagrams", WARNING,
		"Run \"ipoibctl history\" on both hosts. cm-timeout: the peer is down or cut off. rejected-8: it is down or its address is stale. no-room: connections or memory ran out.",
	},
	[CAUSE_ONE_WAY_PATH] = {
		"stuck-on-datagrams", WARNING,
		"A connection needs a reversible path. Check the subnet manager's routing and QoS policy.",
	},
	[CAUSE_SMALL_PEER_MTU] = {
		"mtu-mismatch", WARNING,
		"TCP adapts, but other large packets are fragmented or refused. Use connected mode and one MTU on all hosts, or lower the MTU of this interface or of the route.",
	},
	[CAUSE_SMALL_PATH_MTU] = {
		"mtu-mismatch", WARNING,
		"Raise the MTU of the links on the path, or lower the partition's (OpenSM: mtu= in partitions.conf).",
	},
	[CAUSE_JOIN_FAILS] = {
		"join-failed", WARNING,
		"Read the subnet manager's log. If it has run out of multicast LIDs, set consolidate_ipv6_snm_req in opensm.conf.",
	},

	/* The subjects are the module's file and the file that opts in. */
	[CAUSE_VENDOR_DRIVER] = {
		"not-installed", WARNING,
		"Remove the package that owns %s. Or, to take its place, create the file %s and install "
		IPOIB_PROJECT " again.",
	},
	/* The subjects are our module's file and the kernel. */
	[CAUSE_PASSED_OVER] = {
		"not-installed", WARNING,
		"%s is passed over. Remove any rule for "
		MODULE " from /etc/depmod.d, then run: depmod %s",
	},
	[CAUSE_NO_PACKAGE] = {
		"not-installed", WARNING,
		"Install " IPOIB_PROJECT "'s package.",
	},
	/* The subject is the kernel. */
	[CAUSE_OTHER_KERNEL] = {
		"not-installed", WARNING,
		"The prebuilt package is for another kernel or RDMA stack. Build one with KVER=%s, and install it.",
	},
	/* The subject is the kernel. */
	[CAUSE_WRONG_SYMBOLS] = {
		"wrong-symbols", WARNING,
		"Do not boot %s yet. Install the package of " IPOIB_PROJECT
		" again, which builds anew or gives way, or repair the vendor's stack.",
	},
	/* The subject is the kernel. */
	[CAUSE_NO_HEADERS] = {
		"not-installed", WARNING,
		"Install that kernel's headers, then run: dkms autoinstall -k %s",
	},
	/* The subject is the kernel. */
	[CAUSE_NOT_BUILT] = {
		"not-installed", WARNING,
		"Run: dkms autoinstall -k %s; if it fails, read make.log under /var/lib/dkms/"
		IPOIB_PROJECT,
	},
	[CAUSE_UNSIGNED] = {
		"unsigned", WARNING,
		"Sign it, and enrol the key: mokutil --import /var/lib/dkms/mok.pub",
	},
	[CAUSE_BLACKLISTED] = {
		"blacklisted", WARNING,
		"Remove the entry from /etc/modprobe.d or the kernel's command line; the name covers both drivers.",
	},
	[CAUSE_STOCK_LOADED] = {
		"stock-loaded", WARNING,
		reload,
	},
	[CAUSE_OTHER_VERSION] = {
		"other-version", WARNING,
		reload,
	},
	[CAUSE_NO_HCA] = {
		"no-adapter", CRITICAL,
		"Load the adapter's driver, such as mlx5_ib or mlx4_ib, and check that the port is not set to Ethernet.",
	},
	[CAUSE_NOT_LOADED] = {
		"not-loaded", CRITICAL,
		"Run: modprobe " MODULE,
	},
	/* The subject is the file that opts in. */
	[CAUSE_VENDOR_CORE] = {
		"vendor-core", WARNING,
		"Uninstall MLNX_OFED or DOCA and reboot, or keep the vendor's IPoIB driver. To build against that stack, create the file %s and install "
		IPOIB_PROJECT " again.",
	},

	[CAUSE_BAD_OPTION] = {
		"bad-option", WARNING,
		"Correct it in /etc/modprobe.d and rebuild the initramfs. \"modinfo -p " MODULE
		"\" lists the options and their values.",
	},
	[CAUSE_MODE_RESET] = {
		"mode-reset", WARNING,
		"Run: nmcli connection modify PROFILE infiniband.transport-mode connected infiniband.mtu 2044",
	},
};

const struct advice *advice_for(enum cause cause)
{
	return &advice[cause];
}

bool is_check(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(advice); i++)
		if (streq(advice[i].check, name))
			return true;
	return false;
}
