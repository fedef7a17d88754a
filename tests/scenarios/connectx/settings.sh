# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# ethtool on an enhanced interface.

TRIAL=modules=trial,connectx

# current OPTION NAME: a value of "ethtool OPTION", after any list of maximums.
current() { on a ethtool "$1" ib0 | awk -F ':[ \t]*' -v name="$2" '$1 == name { value = $2 } END { print value }'; }

under_traffic() {
	enhanced_pair "$1"
	[[ $1 == datagram ]] || connect_hosts a b
	flood a b
	flood b a
}

carries_on() {
	await_link a
	know a b 10.0.0.200 00
	reach a 10.0.0.200
	transfer a b 4 128
	transfer b a 6 128
	expect sysfs a ud_backend = enhanced
}

changes() {
	local count mtu

	under_traffic "$1"
	on b ip address add 10.0.0.200/24 dev ib0
	get mtu sysfs a mtu
	for count in 1 2 1 2; do
		on a ethtool -L ib0 combined "$count" other 1
		expect current -l Combined -eq "$count"
		expect queues a rq -eq "$count"
		carries_on
	done
	refused 'exceeds maximum' on a ethtool -L ib0 combined 3

	on a ethtool -G ib0 rx 64 tx 4 rx-jumbo 100
	expect queues a rq entries=64 -eq 2
	expect queues a sq entries=64 -eq "$(queues a sq)"
	expect current -g 'RX Jumbo' -eq 100
	carries_on
	ethtool_refused 'at least tx 4' on a ethtool -G ib0 tx 1
	expect sysfs a mtu -eq "$mtu"

	for mtu in 1500 2044 1280 "$mtu"; do
		set_sysfs a mtu "$mtu"
		set_sysfs b mtu "$mtu"
		carries_on
	done
}
scenario settings-datagram compat guest=smp limit=400 "$TRIAL" -- changes datagram
scenario settings-connected guest=smp limit=400 "$TRIAL" -- changes connected

moderation() {
	enhanced_pair connected
	connect_hosts a b
	on a ethtool -C ib0 rx-usecs 50 rx-frames 16
	expect current -c rx-usecs -eq 50
	expect queues a rq 'period=50 count=16' -ge 1
	expect queues a rc 'period=50 count=16' -ge 1
	on a ethtool -C ib0 adaptive-tx off
	on a ethtool -C ib0 tx-usecs 70 tx-frames 9
	expect queues a sq 'period=70 count=9' -ge 1
	refused 'out of range' on a ethtool -C ib0 rx-usecs 5000
	expect queues a rc 'period=50 count=16' -ge 1
	exchange a b 65520 128
}
scenario settings-moderation compat "$TRIAL" -- moderation

queue_packets() { statistic b "rx$1_packets"; }

flow_rules() {
	local queue before

	enhanced_pair datagram
	reach a "${IP4[b]}"
	for queue in 0 1; do
		on b ethtool -N ib0 flow-type udp4 dst-ip "${IP4[b]}" dst-port 9 action "$queue" loc 1
		get before queue_packets "$queue"
		udp a "${IP4[b]}" 100 50
		eventually is queue_packets "$queue" -ge $((before + 50))
	done
}
scenario settings-flow-rules stock guest=smp "$TRIAL" -- flow_rules

# Our counters keep their names and their meaning, and the adapter's follow them.
counters() {
	local packets bytes

	enhanced_pair datagram
	reach a "${IP4[b]}"
	pause 10
	get packets statistic b rx_packets
	get bytes statistic b rx_bytes
	pings a "${IP4[b]}" 5 972
	expect statistic b rx_packets -eq $((packets + 5))
	expect statistic b rx_bytes -eq $((bytes + 5000))
	expect statistic b rx_queue_0_bytes -eq $((bytes + 5000))
	expect sysfs b statistics/rx_bytes -eq $((bytes + 5000))
	expect statistic b ud_rx_packets -eq $((packets + 5))
	expect statistic b rx_csum_complete -gt 0
	expect eval "on b ethtool -S ib0 | cut -d: -f1 | sort | uniq -d" = ''
	expect sysfs b speed -eq 40000
}
scenario settings-counters guest=icount "$TRIAL" -- counters
