# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What a boot of tests/recipes/run does. The node's peer b runs the trial build.

# follow RECIPE N: run that block of the page.
follow() { bash -e "/recipes/$1.$2"; }

# The modules that were loaded from the initramfs have made an interface for OpenSM's adapter.
meet_peer() {
	local interface

	get interface interface_on sm stock
	ip link set "$interface" netns "${NAMESPACE[c]}" name sm0
	add_adapter n ports=2
	host b ours connected
	ip link set "$(interface_on b stock)" netns "${NAMESPACE[c]}" name b0
	udevadm settle
	subnet_up
	peer_child 2
}

# This guest boots into the scenarios, so they start what an ordinary boot would.
start_enabled() {
	local unit

	for unit in NetworkManager systemd-networkd networking; do
		! systemctl -q is-enabled "$unit" || systemctl start "$unit"
	done
}

# works INTERFACE ADDRESS MTU
works() {
	within 200 test -e "/sys/class/net/$1"
	within 200 is ipv4_of "$1" = "$2/24"
	answers "${2%.*}.2" "$3"
	expect attribute "$1/mtu" -eq "$3"
	gives 0 ipoibctl doctor --severity critical
	never_says '*mode-reset*'
}

plain_node() {
	ip address add 10.0.0.4/24 dev ib0
	ip link set ib0 up
	works ib0 10.0.0.4 2044
}

# Stock carries traffic, and then the driver is installed as a package would.
check_() {
	local modules

	modules=/lib/modules/$(uname -r)
	test ! -e /sys/module/ib_ipoib/version
	plain_node
	refused not-installed ipoibctl preflight
	# Emulation is slow, so depmod is left little to read.
	find "$modules/kernel" -type f -regextype posix-extended ! -regex \
		'.*/(infiniband/(core|ulp/ipoib)/.*|(virtio|crc|ext4|jbd2|mbcache|configfs|autofs|i2c-|bonding|tls)[^/]*)' \
		-delete
	install -D /built/ib_ipoib.ko "$modules/updates/ipoib-ng/ib_ipoib.ko"
	depmod
	echo ib_ipoib >>/etc/initramfs-tools/modules
	update-initramfs -u
	answers "${IP4[b]}" 2044
}

check_rolling() {
	expect cat /sys/module/ib_ipoib/version =~ ipoib-ng
	plain_node
	follow rolling 2
}

check_modprobe() {
	expect attribute ib0/mode = connected
	expect ethtool -c ib0 =~ 'rx-usecs:.8.rx-frames:.32'
	plain_node
}

check_network-manager() {
	works ib0 10.0.0.4 2044
	expect attribute ib0/mode = connected
	nmcli connection modify ib0 infiniband.transport-mode datagram
	nmcli connection up ib0
	gives 1 ipoibctl doctor -i 0
	says 'ib0: NetworkManager has set datagram mode*\[mode-reset\]'
}

check_bond() {
	local active

	works bond0 10.0.2.4 2044
	eventually is wc -w -eq 2 </sys/class/net/bond0/bonding/slaves
	get active attribute bond0/bonding/active_slave
	expect attribute "$active/mode" = connected
	gives 0 ipoibctl doctor 10.0.2.2
	if [[ $active == ib0.* ]]; then adapter n cable 0; else adapter n port2/cable 0; fi
	eventually is attribute bond0/bonding/active_slave != "$active"
	answers 10.0.2.2 2044
}

check_netplan() { works ib0 10.0.0.4 9000; }

check_networkd() {
	works ib0 10.0.0.4 2044
	works storage 10.0.2.4 9000
	expect attribute ib0/mode = connected
}

check_ifupdown() {
	works ib0 10.0.0.4 4092
	expect attribute ib0/mode = connected
}

check_container() {
	follow container 2
	ip netns exec pod ping -nq -c 1 -w 30 "${IP4[b]}"
	expect ip netns exec pod ethtool --show-priv-flags net1 =~ 'rc-defer-csum +: on'
	expect ip netns exec pod ethtool -c net1 =~ 'rx-usecs:.8'
	gives 0 ipoibctl --all-namespaces peers "${IP4[b]}"
	says "pod net1 ${IP4[b]} * rc connected *"
	ip netns delete pod
}

undo() {
	systemctl stop NetworkManager systemd-networkd{.socket,} networking
	systemctl -q disable NetworkManager systemd-networkd networking
	rm -f /etc/{NetworkManager/system-connections,netplan,systemd/network,network/interfaces.d}/*
	[[ ! -e /sys/class/net/bond0 ]] || ip link delete bond0
}

# boot PREVIOUS NEXT
boot() {
	if [[ $1 ]]; then
		[[ -d /sys/module/ib_ipoib ]] || fail "the initramfs has not loaded the driver"
	else
		modprobe ib_ipoib
	fi
	[[ $1 != ifupdown ]] || restart_sm mtu=5
	meet_peer
	[[ -z $1 ]] || start_enabled
	"check_$1"
	undo
	[[ $2 ]] || return 0
	remove_adapter n
	follow "$2" 1
	systemctl stop NetworkManager
}
