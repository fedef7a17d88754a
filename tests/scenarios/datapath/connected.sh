# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Connected mode between two hosts of ours.

# CM-1, CM-2, MTU-1, PATH-4, UD-1, UD-6: 64 KiB packets both ways on a single
# connection, with ARP and neighbour discovery left on UD.
connected() {
	local name

	pair connected "$@"
	expect sysfs a mtu -eq 65520
	expect sysfs a address =~ '^80:'
	connect_hosts a b
	exchange a b 65520 1024

	for name in a b; do
		eventually is counter "$name" rc_qps -eq 1
		expect counter "$name" ud_qps -eq 1
		expect counter "$name" rc_tx_bytes -gt $((1024 * 1024))
		expect counter "$name" ud_tx_arp -gt 0
		expect counter "$name" ud_tx_nd -gt 0
	done
	expect cm_messages '*' '*' REQ sid=0x10 -eq 0
	expect sa_requests a Get PathRecord reversible=1 -ge 1
}
scenario connected-mlx4 main checked -- connected profile=mlx4
scenario connected-mlx5 main checked -- connected profile=mlx5
scenario connected-plain main checked -- connected profile=plain
scenario connected-mlx4-nosrq -- connected profile=mlx4 srq=0
scenario connected-mlx5-nosrq -- connected profile=mlx5 srq=0
scenario connected-plain-nosrq checked -- connected profile=plain srq=0
scenario connected-bounce-buffers guest=smp -- connected profile=mlx5 bounce=1

# CM-4: connections are kept apart by peer, here on three unlike adapters.
three_hosts() {
	local name

	host a ours connected profile=mlx4
	host b ours connected profile=mlx5 srq=0
	host c ours connected profile=plain
	subnet_up
	connect_hosts a b
	connect_hosts b c
	connect_hosts c a
	pings a "${IP4[c]}" 3 60000
	pings b "${IP4[a]}" 3 60000
	pings c "${IP4[b]}" 3 60000
	for name in a b c; do
		eventually is counter "$name" rc_qps -eq 2
	done
}
scenario connected-three-hosts -- three_hosts

# UD-7: a host in datagram mode still takes large packets over a connection.
mixed_modes() {
	host a ours connected
	host b ours datagram
	subnet_up
	connect_hosts a b
	pings a "${IP4[b]}" 2 30000
	transfer a b 4 256
	transfer b a 6 256
	expect counter b rc_rx_bytes -gt 60000
	expect cm_messages b a REQ -eq 0
}
scenario connected-to-datagram -- mixed_modes

# UD-6: unicast ARP and ND stay on UD while a connection is up.
resolution_on_ud() {
	local arp nd

	pair connected
	connect_hosts a b
	reach a "${IP6[b]}"
	arp=$(counter b ud_tx_arp) nd=$(counter b ud_tx_nd)
	on a ip neighbour flush dev ib0
	reach a "${IP4[b]}"
	reach a "${IP6[b]}"
	expect counter b ud_tx_arp -gt "$arp"
	expect counter b ud_tx_nd -gt "$nd"
}
scenario connected-resolution-on-ud -- resolution_on_ud

# CM-8, UD-8: a peer that vanishes without a word and comes back is reached again.
peer_restart() {
	local guid

	pair connected
	connect_hosts a b
	get guid adapter_info b port_guid
	adapter b frozen 1
	remove_adapter b
	host b ours connected "guid=$guid"
	sweep
	await_link b
	connect_hosts b a
	reach a "${IP4[b]}" 60000
}
scenario connected-peer-restart guest=icount -- peer_restart

connected_sendfile() {
	pair connected
	set_flag a rc-bundle off
	sendfile_is_copied a b
}
scenario connected-sendfile -- connected_sendfile
