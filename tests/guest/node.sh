# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Host n, the node: the first network namespace, where systemd and udev run.

IP4+=([n]=10.0.0.4) IP6+=([n]=fd00::4) NAMESPACE+=([n]=1)
# An adapter option that borrows one of QEMU's PCI functions, and udev's name for that.
ON_PCI=parent=0000:00:01.3 PCI_NAME=ibp0s1f3

# load_as_ib_ipoib stock|ours: OpenSM's interface is put aside, to free the name ib0.
load_as_ib_ipoib() {
	local interface

	DRIVER[n]=$1
	load_driver "${1/ours/real}"
	get interface interface_on sm "$1"
	ip link set "$interface" netns "${NAMESPACE[c]}" name sm0
}

# bare_node stock|ours [ADAPTER_OPTION...]
#
# The node has ib0 as the driver made it. Its peer b is up, in connected mode.
bare_node() {
	forget_services
	load_as_ib_ipoib "$1"
	host b "$1" connected
	add_adapter n "${@:2}"
	udevadm settle
	sweep
	await_link b
}

# node stock|ours datagram|connected [ADAPTER_OPTION...]: the same, with ib0 up.
node() {
	bare_node "$1" "${@:3}"
	sysctl -qw net.ipv6.conf.ib0.accept_dad=0
	configure_host n "$2"
	await_link n
}

# peer_child N: b answers on partition 0x800N too, at 10.0.N.2.
peer_child() {
	create_child b "800$1"
	echo connected >"/hosts/b/class/net/ib0.800$1/mode"
	on b ip -batch - <<-END
		address add 10.0.$1.2/24 dev ib0.800$1
		link set ib0.800$1 up
	END
}

# configure FILE: write standard input to a file that lasts for this scenario.
configure() {
	echo "$1" >>/run/configured
	install -D -m 644 /dev/stdin "$1"
}

start_service() {
	echo "$1" >>/run/started
	systemctl start "$1"
}

start_network_manager() {
	configure /run/NetworkManager/conf.d/test.conf <<-END
		[main]
		plugins=keyfile
		no-auto-default=*
		dns=none
		hostname-mode=none
		[keyfile]
		path=/run/NetworkManager/profiles
	END
	rm -rf /run/NetworkManager/profiles
	start_service NetworkManager
}

# add_profile NAME PROPERTY VALUE...
add_profile() {
	nmcli connection add type infiniband con-name "$1" autoconnect no ipv6.method disabled "${@:2}"
}

start_networkd() {
	start_service systemd-networkd.socket
	start_service systemd-networkd
}

# Undo what the last scenario configured and started, however it ended.
forget_services() {
	[[ ! -e /run/started ]] || xargs -a /run/started systemctl stop
	[[ ! -e /run/configured ]] || xargs -a /run/configured rm -f
	udevadm control --reload
	rm -rf /run/{started,configured,NetworkManager/devices} /var/lib/NetworkManager/*.lease
}

attribute() { echo "$(<"/sys/class/net/$1")"; }

# link_field INTERFACE FILTER: apply a jq filter to what "ip" says.
link_field() { ip -json -details -statistics link show "$1" | jq -r ".[0] | $2"; }

ipv4_of() { ip -4 -brief address show "$1" | awk '{ print $3 }'; }

# answers ADDRESS MTU: the node gets an answer to an unfragmented echo of that size.
answers() { ping -nq -c 1 -w 30 -M 'do' -s $(($2 - 28)) "$1" >/dev/null; }
