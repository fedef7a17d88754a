# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# BIG TCP, to every kind of peer.

# goes_big 4|6. A connection that leaves slow start early may never have the window for it.
goes_big() {
	local before

	get before statistic a tx_big
	for _ in 1 2 3 4; do
		transfer a b "$1" 4096
		is statistic a tx_big -eq "$before" || break
	done
	expect statistic a tx_big -gt "$before"
}

# to_peer MODE DRIVER_OF_B MODE_OF_B [ADAPTER_OPTION...]
to_peer() {
	host a ours "$1" "${@:4}"
	host b "$2" "$3"
	subnet_up
	[[ $1 == datagram ]] || connect_hosts a b
	fill_gso_packets
	transfer a b 4 1024
	expect statistic a tx_big -eq 0
	allow_big_tcp a gso
	goes_big 4
	[[ $1 == connected ]] || set_flag a ud-ipv6-offload on
	goes_big 6
	if [[ $1 == connected ]]; then
		set_sysfs a mtu 4092
		goes_big 4
	fi
	expect statistic a tx_dropped -eq 0
	expect sysfs b statistics/rx_dropped -eq 0
}
scenario big-tcp-to-ours checked guest=icount-avx2 -- to_peer connected ours connected
scenario big-tcp-to-stock verbs guest=icount -- to_peer connected stock connected
scenario big-tcp-lso guest=icount -- to_peer datagram stock datagram profile=mlx4 tx_ipv6=1
scenario big-tcp-enhanced guest=icount modules=trial,connectx -- \
	to_peer datagram stock datagram profile=connectx

# How many packets host b's TCP gets for 16 MiB, which takes 257 bundles or more.
packets_for_transfer() {
	local before

	get before snmp b Ip InDelivers
	transfer a b 4 16384
	echo $(($(snmp b Ip InDelivers) - before))
}

joined() {
	pair connected
	set_sysfs a mtu 4092
	connect_hosts a b
	fill_gso_packets
	allow_big_tcp a gso
	# GRO joins only what one poll finds.
	on b ethtool -C ib0 rx-usecs 8000 rx-frames 0
	expect packets_for_transfer -ge 257
	allow_big_tcp b gro
	expect packets_for_transfer -le 200
	transfer a b 6 4096
	# Each piece keeps its own check.
	adapter a damage 4
	transfer a b 4 4096
	expect statistic b rx_drop_csum -gt 0
}
scenario big-tcp-joined checked guest=icount -- joined

# delivered PAYLOAD SEGMENT: how many packets host a's TCP gets for 12 such bundles in sequence.
delivered() {
	local addresses=fd000000000000000000000000000009fd000000000000000000000000000001 before i data

	get before snmp a Tcp InSegs
	for ((i = 0; i < 12; i++)); do
		printf -v data 88b5000086dd0100%04x000060000000%04x0640%s00090009%08x000000015010ffff00000000 \
			"$2" $(($1 + 20)) "$addresses" $((i * $1))
		peer rc "data=$data" "len=$((72 + $1))"
	done
	pause 0.2
	echo $(($(snmp a Tcp InSegs) - before))
}

# Only bundles that a router could cut again are joined.
hostile() {
	with_peer connected
	set_flag a rc-defer-csum on
	allow_big_tcp a gro
	peer_connects a rfc "$(private_data "$(peer_qpn)")$OFFER"
	on a ethtool -C ib0 rx-usecs 50000 rx-frames 0
	expect delivered 1000 100 -le 2
	expect delivered 180 90 -eq 12
	expect delivered 1000 1 -eq 12
}
scenario big-tcp-hostile checked verbs guest=icount modules=trial,peer -- hostile
