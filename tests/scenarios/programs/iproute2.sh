# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# ip: links, neighbours, groups and children.

iproute2() {
	local address

	node "$1" datagram
	expect link_field ib0 '"\(.link_type) \(.mtu) \(.operstate) \(.txqlen) \(.flags | join(","))"' = \
		'infiniband 2044 UP 256 BROADCAST,MULTICAST,UP,LOWER_UP'
	expect link_field ib0 '.linkinfo | "\(.info_kind) \(.info_data.key) \(.info_data.mode)"' = \
		'ipoib 0xffff datagram'
	expect link_field ib0 .broadcast = 00:ff:ff:ff:ff:12:40:1b:ff:ff:00:00:00:00:00:00:ff:ff:ff:ff
	expect ip maddress show ib0 =~ 'link  00:ff:ff:ff:ff:12:40:1b:ff:ff:(00:){9}01'
	answers "${IP4[b]}" 2044
	get address sysfs b address
	expect ip neighbour show "${IP4[b]}" =~ "lladdr $address"
	expect link_field ib0 '.stats64 | [.rx.bytes, .tx.bytes] | min' -ge 2044

	ip link set ib0 type ipoib mode connected umcast 1
	expect ip -details link show ib0 =~ 'mtu 65520 .*pkey 0xffff mode connected umcast 0*1'
	answers "${IP4[b]}" 65520
	refused 'mtu greater than device maximum' ip link set ib0 mtu 65521

	peer_child 2
	ip link add link ib0 name storage up type ipoib pkey 0x8002
	ip address add 10.0.2.4/24 dev storage
	expect link_field storage '"\(.link) \(.linkinfo.info_data.key)"' = 'ib0 0x8002'
	eventually is attribute storage/carrier -eq 1
	answers 10.0.2.2 2044
	ip link delete storage
	refused 'does not exist' ip link show storage
}

for driver in stock ours; do
	scenario "iproute2-$driver" slow systemd modules=real limit=300 -- iproute2 "$driver"
done
