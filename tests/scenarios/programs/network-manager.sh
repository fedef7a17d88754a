# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# NetworkManager, with fixed addresses.

network_manager() {
	local address

	bare_node "$1"
	peer_child 2
	start_network_manager
	get address sysfs n address
	# Only the last 8 bytes of an address identify the port.
	add_profile large infiniband.mac-address "80:12:34:56${address:11}" \
		transport-mode connected mtu 65520 ip4 10.0.0.4/24
	add_profile small ifname ib0 transport-mode datagram ip4 10.0.0.4/24
	add_profile child ifname ib0.8002 parent ib0 p-key 0x8002 \
		transport-mode connected mtu 9000 ip4 10.0.2.4/24

	nmcli connection up large
	expect sysfs n mode = connected
	answers "${IP4[b]}" 65520
	nmcli connection up small
	expect sysfs n mode = datagram
	answers "${IP4[b]}" 2044
	expect nmcli -g GENERAL.TYPE,GENERAL.DRIVER device show ib0 = $'infiniband\nipoib'

	nmcli connection up child
	expect attribute ib0.8002/mode = connected
	expect attribute ib0.8002/mtu -eq 9000
	answers 10.0.2.2 9000
	nmcli connection delete child
	eventually test ! -e /sys/class/net/ib0.8002
	answers "${IP4[b]}" 2044
}

for driver in stock ours; do
	scenario "network-manager-$driver" slow systemd modules=real limit=600 -- network_manager "$driver"
done
