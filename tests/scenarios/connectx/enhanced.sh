# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Our driver on the queues of the real mlx5 driver.

TRIAL=modules=trial,connectx
REAL=modules=real,connectx

datagrams() {
	enhanced_pair datagram "$@"
	expect driver_name a = ib_ipoib_trial
	exchange a b 2044 512
	pings a "${IP4[b]}" 2 9000
	segments a b 4 10 1000
	expect counter a ud_tx_lso -gt 0
	expect counter b ud_tx_lso -gt 0
	expect counter a rc_qps -eq 0
	expect sa_requests a Get PathRecord -eq 1
	on b join_group 239.1.2.3 >/dev/null
	reach a 239.1.2.3 5000
}
scenario enhanced-datagram main "$TRIAL" -- datagrams
scenario enhanced-datagram-bounce "$TRIAL" -- datagrams bounce=1
scenario enhanced-datagram-only-kind "$TRIAL" -- datagrams enhanced_only=1

virtual_function() {
	datagrams vf=1 grh_required=1
	expect counter a ud_tx_ucast_no_grh -eq 0
	set_sysfs a mode connected
	connect_hosts a b
	expect counter a rc_tx_ucast_no_grh -eq 0
}
scenario enhanced-virtual-function "$TRIAL" -- virtual_function

# Connections with bundles to one peer, and the adapter's queues to enhanced stock, at once.
both_at_once() {
	host a ours connected profile=connectx
	host b ours connected profile=connectx
	host c stock datagram profile=connectx
	subnet_up
	expect sysfs a ud_backend = enhanced
	expect driver_name c = 'mlx5_core[ib_ipoib]'
	connect_hosts a b
	# At the largest MTU, TCP has no segments to bundle.
	on a ip route add "${IP4[b]}" dev ib0 mtu 2044
	flood a b
	exchange a c 2044 512
	on a ip route del "${IP4[b]}"
	exchange a b 65520 512
	expect statistic a tx_bundles -gt 0
	expect statistic b rx_bundles -gt 0
	expect counter a ud_tx_lso -gt 0
	expect sysfs a mtu -eq 65520
	on c join_group 239.1.2.3 >/dev/null
	reach a 239.1.2.3 20000
}
scenario enhanced-beside-connections main "$TRIAL" -- both_at_once

against_stock_over_verbs() {
	host a ours connected profile=connectx
	host b stock connected profile=mlx4
	subnet_up
	connect_hosts a b
	connect_hosts b a
	exchange a b 65520 512
	expect counter a rc_rx_bytes -gt $((512 * 1024))
}
scenario enhanced-stock-connected "$TRIAL" -- against_stock_over_verbs

large_group() {
	restart_sm mtu=5
	enhanced_pair "$1"
	[[ $1 == connected ]] || expect sysfs a mtu -eq 4092
	[[ $1 == datagram ]] || expect sysfs a mtu -eq 65520
	know a b "${IP4[b]}" 00
	reach a "${IP4[b]}" 4064 whole
	expect counter b ud_rx_bytes -gt 4092
}
scenario enhanced-mtu-4092-datagram "$TRIAL" -- large_group datagram
scenario enhanced-mtu-4092-connected "$TRIAL" -- large_group connected

# parameter VALUE READS BACKEND
parameter() {
	load_driver real ${1:+"ipoib_enhanced=$1"}
	expect cat /sys/module/ib_ipoib/parameters/ipoib_enhanced = "$2"
	pair connected profile=connectx
	expect sysfs a ud_backend = "$3"
	expect driver_name a = ib_ipoib
	on a ipoibctl status | grep -x "Datagrams:  ib0 $3"
	on a ipoibctl --json status | jq -e ".interfaces[0].backend == \"$3\""
	connect_hosts a b
	exchange a b 65520 256
	expect kernel_said 'using verbs' -eq 0
}
scenario enhanced-by-default main "$REAL" -- parameter '' 1 enhanced
scenario enhanced-turned-off main "$REAL" -- parameter 0 0 verbs
scenario enhanced-turned-off-in-words "$REAL" -- parameter OFF 0 verbs
scenario enhanced-mistyped "$REAL" -- parameter maybe 1 enhanced

not_offered() {
	pair datagram profile=connectx enhanced=0
	expect sysfs a ud_backend = verbs
	exchange a b 2044 256
	expect kernel_said 'using verbs' -eq 0
}
scenario enhanced-not-offered "$TRIAL" -- not_offered

# The bytes of the busiest queue of a kind, as a percentage of all.
busiest() {
	awk -v kind="$2" '$1 == kind { sub(/.*=/, "", $4); all += $4; if ($4 + 0 > most) most = $4 + 0 }
		END { printf "%d\n", (100 * most + all - 1) / all }' "$FABRIC/adapters/$1/queues"
}

# 64 streams from four processes. A sender uses its CPU's queue, and the adapter hashes.
spread() {
	local cpu clients=()

	enhanced_pair datagram
	expect queues b rq -eq 4
	reach a "${IP4[b]}"
	for cpu in 0 1 2 3; do
		on b iperf3 --server --one-off --port "520$cpu" >/dev/null &
		eventually listening b "520$cpu"
	done
	for cpu in 0 1 2 3; do
		on a taskset -c "$cpu" iperf3 --client "${IP4[b]}" --port "520$cpu" --parallel 16 \
			--cport "4${cpu}000" --length 16K --bytes 8M --bitrate 2M >/dev/null &
		clients+=($!)
	done
	for cpu in "${clients[@]}"; do
		wait "$cpu"
	done
	echo "${DRIVER[a]}: the busiest queue sent $(busiest a sq)% and received $(busiest b rq)%" | show
	expect busiest a sq -le 40
	expect busiest b rq -le 40
}
scenario enhanced-spread slow stock guest=quad limit=400 "$TRIAL" -- spread

# A burst shares a doorbell, and none of it is left behind, however it ends.
doorbells() {
	local before

	enhanced_pair datagram
	reach a "${IP4[b]}"
	get before statistic a tx_xmit_more
	segments a b 4 20 1000
	expect statistic a tx_xmit_more -ge $((before + 19))

	# The qdisc releases these together, and the last of them leaves by a connection.
	set_sysfs a mode connected
	connect_hosts a b
	know a b 10.0.0.200 00
	on b ip address add 10.0.0.200/24 dev ib0
	get before snmp b Udp NoPorts
	adapter a delay 200000
	udp a 10.0.0.200 1000 60
	adapter a delay 0
	udp a "${IP4[b]}" 1000
	eventually is snmp b Udp NoPorts -eq $((before + 61))
}
scenario enhanced-doorbells guest=icount "$TRIAL" -- doorbells

timestamps() {
	local times sent received

	enhanced_pair datagram
	reach a "${IP4[b]}"
	get times between a b 4 hardware_timestamps
	read -r sent received <<<"$times"
	# Each adapter's clock was set from the host's when mlx5 started it.
	expect echo $((sent / 1000000000 - EPOCHSECONDS)) =~ '^-?[01]$'
	expect echo $((received / 1000000000 - EPOCHSECONDS)) =~ '^-?[01]$'
	unless_stock expect between a b 4 count_timestamps 5 sendfile -eq 5
	unless_stock eval 'on a ethtool -T ib0 | grep software-transmit'
}
scenario enhanced-timestamps debian stock guest=icount "$TRIAL" -- timestamps
