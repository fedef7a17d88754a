# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Ports of different rates and MTUs in one subnet, on two switches.

# MC-10: a port whose CONTROL is below the group's has no carrier until it is mended.
below_the_group() {
	local control=$1 bad=$2 good=$3

	adapter a "$control" "$bad"
	eventually is sysfs a carrier -eq 0
	echo >"$FABRIC/sa_log"
	sweep
	eventually is sa_requests a Set MCMemberRecord -ge 2
	expect sysfs a carrier -eq 0

	adapter a "$control" "$good"
	sweep
	await_link a
	reach a "${IP4[b]}" 2016 whole
}

retrained_port() {
	pair datagram
	below_the_group rate 1xDDR 4xSDR
	below_the_group mtu 1024 2048
}
scenario mixed-port-below-group -- retrained_port

# PATH-1: what a fast port sends to each peer has the rate and MTU of that path.
own_paths() {
	local mode=$1 kind=$2 mtu=$3 name

	restart_sm mtu=3
	topology switch leaf switch
	host a ours "$mode" rate=4xHDR mtu=4096
	host b ours "$mode" rate=4xSDR mtu=1024 switch=leaf
	host c ours "$mode" rate=4xFDR mtu=2048 switch=leaf
	sweep
	for name in a b c; do
		# This MTU is too small for IPv6, which await_link needs.
		eventually is sysfs "$name" carrier -eq 1
	done
	for name in b c; do
		[[ $mode == datagram ]] || connect_hosts a "$name"
		reach a "${IP4[$name]}" $((mtu - 28)) whole
		transfer a "$name" 4 128
		transfer "$name" a 4 128
		expect counter "$name" "${kind}_rx_bytes" -ge 131072
		expect counter "$name" "${kind}_rx_too_fast" -eq 0
	done
	expect counter a rc_retries -eq 0
}
scenario mixed-paths-datagram debian -- own_paths datagram ud 1020
scenario mixed-paths-connected -- own_paths connected rc 65520

# The scripted peer ignores the path's rate, which the counter must show.
too_fast() {
	with_peer datagram rate=4xSDR
	peer_datagram a 08000000
	eventually is counter a ud_rx_too_fast -eq 1
}
scenario mixed-rate-ignored debian modules=trial,peer -- too_fast
