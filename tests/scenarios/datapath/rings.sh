# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Ring sizes, as "ethtool -G" sets them.

ring() { on "$1" ethtool -g ib0 | awk -v name="$2:" '$1 == name { value = $2 } END { print value }'; }

# The smallest rings still carry everything, and the address stays.
rings() {
	local address

	pair "$@"
	get address sysfs a address
	ethtool_refused 'need at least tx 4 and rx 2' on a ethtool -G ib0 tx 1
	ethtool_refused 'module parameter recv_queue_size' on a ethtool -G ib0 rx 65
	refused 'requested ring size exceeds maximum' on a ethtool -G ib0 rx 8193
	expect ring a TX -eq 128
	on a ethtool -G ib0 tx 30 rx 16
	expect ring a TX -eq 32
	on a ethtool -G ib0 tx 4
	await_link a
	expect sysfs a address = "$address"
	expect counter a ud_recv_posted -eq 16
	exchange a b 2044 128
	transfer a b 6 128
}
scenario rings-datagram-mlx4 compat -- rings datagram profile=mlx4
scenario rings-datagram-plain -- rings datagram profile=plain
scenario rings-connected-mlx5 checked -- rings connected profile=mlx5

# However large the datagram ring, a connection's is no larger than it can fill: 256 KiB of
# WQEs. The first connection also brings a CQ, so this measures the second.
connection_ring() {
	local before

	load_driver trial send_queue_size=8192
	with_peer connected profile=mlx4
	light_peers 2
	within 10 all_served rc 1
	get before field "$FABRIC/memory" rings
	within 10 all_served rc 2
	expect field "$FABRIC/memory" rings -gt "$before"
	expect field "$FABRIC/memory" rings -lt $((before + 300 * 1024))
}
scenario rings-connection-limit guest=icount modules=trial,peer -- connection_ring
