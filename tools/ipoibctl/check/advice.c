// SPDX-License-Identifier: GPL-2.0
/* This table words the name and the remedy of every problem. The checks only name a cause. */
#include "check/advice.h"

#include "kernel/module.h"
#include "lib/program.h"

static const char reload[] =
	"Rebuild the initramfs and reboot. Or, at the cost of all IPoIB interfaces and their addresses: modprobe -r "
	MODULE " && modprobe " MODULE;

static const struct advice advice[] = {
	/* The subject is the interface. */
	[CAUSE_IFACE_DOWN] = {
		"no-carrier",
		"Run: ip link set dev %s up",
	},
	[CAUSE_PORT_DOWN] = {
		"no-carrier",
		"Check the cable, and that the port is enabled at both ends (ibstat, ibportstate).",
	},
	[CAUSE_NO_SM] = {
		"no-carrier",
		"Start a subnet manager, such as opensm, on one host or switch of the fabric.",
	},
	[CAUSE_NO_PKEY] = {
		"no-carrier",
		"Add this port's GUID to the partition (OpenSM: partitions.conf, then SIGHUP), or correct the P_Key.",
	},
	[CAUSE_NO_GUID] = {
		"no-carrier",
		"Have the subnet manager assign that GUID, or set the interface's address back to the port's own.",
	},
	[CAUSE_JOINING] = {
		"no-carrier",
		"The subnet manager has not answered yet. If this lasts, check it with sminfo and read its log.",
	},
	[CAUSE_NO_BROADCAST_GROUP] = {
		"no-carrier",
		"Give the partition the ipoib flag (OpenSM: partitions.conf, then SIGHUP), or make the interface's broadcast address match the partition's group.",
	},
	[CAUSE_JOIN_REFUSED] = {
		"no-carrier",
		"Lower the group's MTU or rate to the port's and restart the subnet manager, or repair a link that came up slow.",
	},
	[CAUSE_NOT_JOINED] = {
		"no-carrier",
		"Check that a subnet manager runs, that the partition has the ipoib flag, and that the port has the group's MTU and rate.",
	},
	[CAUSE_OTHER_NO_CARRIER] = {
		"no-carrier",
		"Look for the adapter's messages in dmesg.",
	},

	[CAUSE_TOO_BIG] = {
		"mtu-mismatch",
		"Packets are larger than their destination takes, and may not be fragmented. Multicast, and peers without a connection, take only the datagram MTU: send less, or lower the route's MTU.",
	},
	[CAUSE_OVERSIZE] = {
		"mtu-mismatch",
		"A peer sends more than this link's MTU. Use one MTU on all hosts of the partition.",
	},
	[CAUSE_UNRESOLVED] = {
		"rising-drops",
		"A destination has no path, or a group cannot be joined. \"ipoibctl peers\" and \"ipoibctl groups\" show which.",
	},
	[CAUSE_BACKLOG] = {
		"rising-drops",
		"A peer takes packets more slowly than they are sent. \"ipoibctl connections\" shows which; check its load and its link.",
	},
	[CAUSE_PEER_FULL] = {
		"rising-drops",
		"A peer runs out of receive buffers. Check its load, and raise its rx-jumbo ring or recv_queue_size.",
	},
	[CAUSE_NO_ACK] = {
		"rising-drops",
		"A peer stops answering on its connection. Check that it is up, and the links with ibqueryerrors.",
	},
	[CAUSE_NO_MEMORY] = {
		"rising-drops",
		"Memory is short. Free some, or raise vm.min_free_kbytes.",
	},
	[CAUSE_LINK_FLAPS] = {
		"rising-drops",
		"The link or a connection keeps going down. \"ipoibctl history\" shows why.",
	},
	[CAUSE_HCA_ERRORS] = {
		"rising-drops",
		"The adapter reports errors. Read dmesg, and check the links with ibqueryerrors.",
	},
	[CAUSE_BAD_CHECKSUM] = {
		"rising-drops",
		"Packets arrive damaged. Check the links with ibqueryerrors, and the memory of both hosts.",
	},
	[CAUSE_UNCLASSIFIED_DROPS] = {
		"rising-drops",
		"This driver does not count drops by cause. Read dmesg, and compare the hosts' modes and MTUs.",
	},
	[CAUSE_BAD_PACKETS] = {
		"rising-drops",
		"A program or a peer sends what IPoIB cannot carry. Find it with tcpdump or the driver's tracepoints.",
	},

	/* The subjects are the IP version and the new limit. */
	[CAUSE_NEIGH_TABLE_FULL] = {
		"neighbour-table",
		"In the first network namespace, raise net.ipv%s.neigh.default.gc_thresh3 to %s or more, and gc_thresh2 to half of that.",
	},

	[CAUSE_NO_PATH] = {
		"no-path",
		"Check that the peer's port is active and in this partition, and that one of you is a full member.",
	},
	[CAUSE_CONNECT_FAILS] = {
		"stuck-on-datagrams",
		"Run \"ipoibctl history\" on both hosts. cm-timeout: the peer is down or cut off. rejected-8: it is down or its address is stale. no-room: connections or memory ran out.",
	},
	[CAUSE_ONE_WAY_PATH] = {
		"stuck-on-datagrams",
		"A connection needs a reversible path. Check the subnet manager's routing and QoS policy.",
	},
	[CAUSE_SMALL_PEER_MTU] = {
		"mtu-mismatch",
		"TCP adapts, but other large packets are fragmented or refused. Use connected mode and one MTU on all hosts, or lower the MTU of this interface or of the route.",
	},
	[CAUSE_SMALL_PATH_MTU] = {
		"mtu-mismatch",
		"Raise the MTU of the links on the path, or lower the partition's (OpenSM: mtu= in partitions.conf).",
	},
	[CAUSE_JOIN_FAILS] = {
		"join-failed",
		"Read the subnet manager's log. If it has run out of multicast LIDs, set consolidate_ipv6_snm_req in opensm.conf.",
	},

	/* The subjects are the module's file and the file that opts in. */
	[CAUSE_VENDOR_DRIVER] = {
		"not-installed",
		"Remove the package that owns %s. Or, to take its place, create the file %s and install "
		IPOIB_PROJECT " again.",
	},
	/* The subjects are our module's file and the kernel. */
	[CAUSE_PASSED_OVER] = {
		"not-installed",
		"%s is passed over. Remove any rule for "
		MODULE " from /etc/depmod.d, then run: depmod %s",
	},
	[CAUSE_NO_PACKAGE] = {
		"not-installed",
		"Install " IPOIB_PROJECT "'s package.",
	},
	/* The subject is the kernel. */
	[CAUSE_OTHER_KERNEL] = {
		"not-installed",
		"The prebuilt package is for another kernel or RDMA stack. Build one with KVER=%s, and install it.",
	},
	/* The subject is the kernel. */
	[CAUSE_WRONG_SYMBOLS] = {
		"wrong-symbols",
		"Do not boot %s yet. Install the package of " IPOIB_PROJECT
		" again, which builds anew or gives way, or repair the vendor's stack.",
	},
	/* The subject is the kernel. */
	[CAUSE_NO_HEADERS] = {
		"not-installed",
		"Install that kernel's headers, then run: dkms autoinstall -k %s",
	},
	/* The subject is the kernel. */
	[CAUSE_NOT_BUILT] = {
		"not-installed",
		"Run: dkms autoinstall -k %s; if it fails, read make.log under /var/lib/dkms/"
		IPOIB_PROJECT,
	},
	[CAUSE_UNSIGNED] = {
		"unsigned",
		"Sign it, and enrol the key: mokutil --import /var/lib/dkms/mok.pub",
	},
	[CAUSE_BLACKLISTED] = {
		"blacklisted",
		"Remove the entry from /etc/modprobe.d or the kernel's command line; the name covers both drivers.",
	},
	[CAUSE_STOCK_LOADED] = {
		"stock-loaded",
		reload,
	},
	[CAUSE_OTHER_VERSION] = {
		"other-version",
		reload,
	},
	[CAUSE_NO_HCA] = {
		"no-adapter",
		"Load the adapter's driver, such as mlx5_ib or mlx4_ib, and check that the port is not set to Ethernet.",
	},
	[CAUSE_NOT_LOADED] = {
		"not-loaded",
		"Run: modprobe " MODULE,
	},
	/* The subject is the file that opts in. */
	[CAUSE_VENDOR_CORE] = {
		"vendor-core",
		"Uninstall MLNX_OFED or DOCA and reboot, or keep the vendor's IPoIB driver. To build against that stack, create the file %s and install "
		IPOIB_PROJECT " again.",
	},
};

const struct advice *advice_for(enum cause cause)
{
	return &advice[cause];
}
