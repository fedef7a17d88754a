# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# In the guest: what a packet and a peer cost a host that has many peers.

# shellcheck source=tests/bench/guest/measure.sh
. /scenarios/measure.sh

PACKETS=8000

packets_sent() {
	local ud rc

	get ud counter a ud_tx_packets
	get rc counter a rc_tx_packets
	echo $((ud + rc))
}

# Each peer is sent a packet, and no handshake is left.
all_settled() {
	local before

	get before packets_sent
	echo 1 >"$FABRIC/cm_log"
	on a send_to_each "$1"
	pause 0.5
	is packets_sent -ge $((before + $1)) && is cm_messages '*' '*' '*' -eq 0
}

# measure_scale DRIVERS LATENCY RATE datagram|connected|cx PEERS
measure_scale() {
	local driver=${1%-*} mode=$4 peers=$5 profile=mlx4 sent with without

	echo 0 >"$FABRIC/wire_check"
	echo "$2 $3" >"$FABRIC/pace"
	if [[ $mode == cx ]]; then
		profile=connectx mode=connected
		restart_sm mtu=5
		[[ $driver == ours ]] || mode=datagram
	fi
	load_once "$driver"
	host a "$driver" "$mode" "profile=$profile"
	add_peer
	subnet_up
	eventually is adapter_info p state = active
	light_peers "$peers"
	[[ $driver == stock ]] || set_parameter eager_peers 64
	within 60 all_settled "$peers"

	record run "$4-$peers" "$1"
	adapter a counters 0
	on a spread "$peers" "$PACKETS"
	get sent packets_sent
	record_symbols

	# The scripted peer keeps its share of the memory until it is unloaded.
	get with kernel_bytes
	on a ip link set ib0 down
	on a ip link set ib0 up
	await_link a
	# The IB core keeps a closed connection's ID for a while.
	pause 10
	get without kernel_bytes
	record scale "$4-$peers" "$1" "$sent" $((with - without))
}
