# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Beyond the first peers, only traffic that gains from a connection gets one.

# has_connections COUNT, after a packet for each of 100 peers, all of which leave.
has_connections() {
	on a send_to_each 100
	pause 1
	is counter a rc_qps -eq "$1"
}

first_peers() {
	with_peer connected
	light_peers 100
	set_parameter eager_peers 64
	eventually has_connections 64
	has_connections 64
	expect statistic a tx_dropped -eq 0
	expect counter a ud_tx_ucast_no_grh -ge $((2 * 36))

	# A restart of the link frees every place.
	on a ip link set ib0 down
	on a ip link set ib0 up
	await_link a
	invent_peers 100
	eventually has_connections 64
	set_parameter eager_peers 16384
	eventually has_connections 100
}
scenario evidence-first-peers guest=icount modules=trial,peer -- first_peers

# light_until COMMAND...: steady light traffic makes no connection, and then COMMAND does.
light_until() {
	load_driver trial eager_peers=0 recv_queue_size=64
	pair connected
	reach a "${IP4[b]}"
	for _ in {1..4}; do
		udp a "${IP4[b]}" 1000 100
		pause 1
	done
	pings a "${IP4[b]}" 3
	expect cm_messages '*' '*' '*' -eq 0
	expect peer_entry a b why = light
	"$@"
	eventually is peer_entry a b why = connected
	expect statistic a tx_dropped -eq 0
}
scenario evidence-bulk checked guest=icount -- light_until transfer a b 4 512
scenario evidence-many-datagrams guest=icount -- light_until udp a "10.0.0.2" 1000 600
scenario evidence-too-large guest=icount -- light_until pings a "10.0.0.2" 1 30000 whole
