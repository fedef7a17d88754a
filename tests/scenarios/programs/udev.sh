# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The names that udev gives.

# property INTERFACE NAME
property() { udevadm info --query=property --value --property="$2" "/sys/class/net/$1"; }

# An adapter's interfaces, by name.
interfaces_of() {
	udevadm settle
	(cd "/sys/class/infiniband/$1/device/net" && echo *)
}

# systemd names a port after its place on the PCI bus, and leaves children alone.
by_path() {
	bare_node "$1" ports=2 "$ON_PCI"
	expect interfaces_of n = "$PCI_NAME ${PCI_NAME}d1"
	expect property "$PCI_NAME" ID_NET_DRIVER = ib_ipoib
	expect property "${PCI_NAME}d1" ID_NET_NAME_PATH = "${PCI_NAME}d1"

	echo 0x8002 >"/sys/class/net/$PCI_NAME/create_child"
	ip link add link "$PCI_NAME" name storage type ipoib pkey 0x8003
	udevadm settle
	expect property "$PCI_NAME.8002" ID_NET_DRIVER = ib_ipoib
	expect property storage ID_NET_DRIVER = ib_ipoib
	expect property storage ID_NET_NAME_PATH = ''
}

# rdma-core's sample rule names the port with a given GUID, but not its
# children. Another rule finds the mode file as soon as the interface appears.
by_guid() {
	bare_node "$1"
	remove_adapter n
	sed -n 's/^# ACTION/ACTION/p' /usr/share/doc/rdma-core/70-persistent-ipoib.rules |
		configure /run/udev/rules.d/70-persistent-ipoib.rules
	configure /run/udev/rules.d/70-mode.rules <<-END
		ACTION=="add", SUBSYSTEM=="net", ATTR{type}=="32", ATTR{mode}="connected"
	END
	udevadm control --reload
	add_adapter n guid=0x0002c903003178f2 "$ON_PCI"
	expect interfaces_of n = mlx4_ib3
	# On stock that is a race, which the rule sometimes loses.
	[[ $1 == stock ]] || expect attribute mlx4_ib3/mode = connected
	echo 0x8002 >/sys/class/net/mlx4_ib3/create_child
	udevadm settle
	expect attribute mlx4_ib3.8002/parent = mlx4_ib3
}

for driver in stock ours; do
	scenario "udev-by-path-$driver" slow systemd modules=real limit=300 -- by_path "$driver"
	scenario "udev-by-guid-$driver" slow systemd modules=real limit=300 -- by_guid "$driver"
done
