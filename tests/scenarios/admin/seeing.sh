# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What is counted for each peer, and the commands that show it: peers, top, monitor and metrics.

# moves HOST OTHER COLUMN AMOUNT COMMAND...: COMMAND adds that much to the column.
moves() {
	local before

	get before peer_entry "$1" "$2" "$3"
	"${@:5}"
	pause 0.2
	expect peer_entry "$1" "$2" "$3" -eq $((before + $4))
}

# quiet_trio MODE [ADAPTER_OPTION...]: nothing flows but what the scenario sends.
quiet_trio() {
	local name

	for name in a b c; do
		host "$name" ours "$@"
	done
	subnet_up
	know a b 10.0.0.200
	know a c 10.0.0.201
	for name in b c; do
		know "$name" a "${IP4[a]}"
		know a "$name" "${IP4[$name]}"
		reach a "${IP4[$name]}"
	done
	pause 15
}

# A CPU adds up a burst of datagrams, and counts the last of them when it sends again.
burst() {
	udp a 10.0.0.200 972 50
	pause 0.1
	udp a 10.0.0.200 972 1
}

counts() {
	quiet_trio "$@"
	moves a b tx_packets 51 burst
	moves a b tx_bytes 51000 burst
	moves a c tx_packets 0 burst
	if is peer_entry b a rx_counted = partial; then
		moves b a rx_packets "$([[ $1 == connected ]] && echo 51 || echo 0)" burst
		ctl 0 b peers --stats
		says 'RX is partial*'
	else
		moves b a rx_packets 51 burst
		moves b a rx_bytes 51000 burst
	fi
	expect peer_entry b a rx_counted = "$([[ $* == *connectx* ]] && echo partial || echo all)"
	expect peer_entry a b drops -eq 0
	[[ $1 == datagram ]] || reconnection
}

reconnection() {
	local bytes

	expect peer_entry a b connected_ms -gt 15000
	expect peer_entry a b reconnections -eq 0
	get bytes peer_entry a b tx_bytes
	adapter b frozen 1
	udp a 10.0.0.200 972 1
	pause 3
	adapter b frozen 0
	connect_hosts a b
	expect peer_entry a b reconnections -eq 1
	expect peer_entry a b connected_ms -lt 3000
	expect peer_entry a b drops -ge 1
	expect peer_entry a b tx_bytes -gt "$bytes"
	expect peer_entry a b error != -
	expect peer_entry a b error_ms -lt 15000
}
scenario seeing-counts-datagram checked guest=icount -- counts datagram
scenario seeing-counts-connected checked guest=icount -- counts connected
scenario seeing-counts-enhanced modules=trial,connectx guest=icount -- counts datagram profile=connectx

tables() {
	quiet_trio datagram
	udp a 10.0.0.201 972 3
	ctl 0 a --json peers --sort TX-Bytes
	json "[.peers[].gid] == [\"$(gid c)\", \"$(gid b)\"]"
	ctl 0 a --json peers --sort address 10.0.0.0/30
	json '.peers | length == 2'
	for address in 10.0.0.200 10.0.0.2/32 "$(adapter_info b gid)"; do
		ctl 0 a --json peers "$address"
		json "[.peers[].gid] == [\"$(gid b)\"]"
	done
	ctl 0 a peers --stats 10.0.0.201
	says 'INTERFACE ADDRESSES TRANSPORT TX_BYTES *' 'ib0 *10.0.0.201* ud 3??? *'

	# 50 packets of 1000 bytes a second are 400 kb/s.
	keep udp a 10.0.0.200 972 10
	{ pause 1; udp a 10.0.0.201 972 1; } &
	ctl 0 a top --json -i 4
	json "(.peers | length == 2) and (.peers[0] | .gid == \"$(gid b)\" and
		.tx_bps > 360000 and .tx_bps < 440000) and .interfaces[0].tx_bps > 360000"
	ctl 0 b top --count 2 -i 4
	expect count_lines /tmp/out 'ib0 *10.0.0.1* ud * [34]??k *' -eq 2
	stop_keeping
	ctl 0 a top --json --all-namespaces -i 0.1
	json '[.interfaces[].namespace] | unique | length >= 3'

	ctl 0 a metrics -i 0 --output /tmp/ipoib.prom --per-peer
	expect stat -c %a /tmp/ipoib.prom* = 644
	cp /tmp/ipoib.prom /tmp/out
	says 'ipoib_interface_info{device="ib0",*,membership="full",mode="datagram",backend="verbs"} 1' \
		'ipoib_carrier_reason{device="ib0",reason="up"} 1' 'ipoib_peers{device="ib0",transport="ud"} 2' \
		"ipoib_peer_transmit_bytes_total{device=\"ib0\",gid=\"$(gid c)\",qpn=\"0x$(qpn c)\"} 4???"
	adapter a cable 0
	eventually is sysfs a carrier -eq 0
	ctl 0 a metrics -i 0 --all-namespaces
	says 'ipoib_finding{netns="net:*",device="ib0",check="no-carrier",severity="critical"} 1' \
		'# TYPE ipoib_carrier gauge'
	never_says 'ipoib_peer_*'
}
scenario seeing-tables checked guest=icount limit=300 -- tables

monitor() {
	local watcher now

	pair connected
	pause 10
	on a ipoibctl monitor >/tmp/text &
	TZ=XXX-5:30 ipoibctl monitor --json --all-namespaces >/tmp/events &
	watcher=$!
	pause 2
	now=$EPOCHSECONDS
	connect_hosts a b
	start_container pod
	on a ip link add link ib0 name net1 netns "${NAMESPACE[pod]}" type ipoib_trial
	on pod ip link set net1 up
	pause 3
	# The monitor must not keep the namespace alive.
	kill "${NAMESPACE[pod]}"
	adapter a cable 0
	pause 5
	kill "$watcher"

	cp /tmp/text /tmp/out
	says "20??-*T*.??????+00:00 ib0 info peer ${IP4[b]}: * path to LID *" '* ib0 error link: port down*'
	never_says '*started as*'
	jq -s . /tmp/events >/tmp/out
	json "any(.[]; .subject == \"CM\" and .gid == \"$(gid b)\" and .addresses == [\"${IP4[b]}\"] and
		(.time | endswith(\"+05:30\") and ((.[:19] + \"Z\" | fromdate) - 19800 - $now | fabs < 3)))"
	json 'map(select(.interface == "net1")) | (map(.namespace) | unique | length == 1) and
		any(.[]; .event == "up") and any(.[]; .addresses == ["255.255.255.255"]) and
		.[-1].event == "the interface has gone"'
}
scenario seeing-monitor checked guest=icount -- monitor

# An error outlasts a job's start, and the monitor owns up to what it has missed.
busy_history() {
	with_peer connected
	on a ip neighbour replace 10.0.0.7 dev ib0 \
		lladdr 80:00:00:42:fe:80:00:00:00:00:00:00:00:02:c9:00:00:00:77:77
	udp a 10.0.0.7 1
	eventually is statistic a path_failures -ge 1
	on a ipoibctl monitor --json >/tmp/events &
	pause 1
	killall -STOP ipoibctl
	light_peers 100
	within 100 all_served rc 100
	killall -CONT ipoibctl
	pause 1
	ctl 0 a history
	expect count_lines /tmp/out '*:7777 0x000042: no path: *' -ge 1
	expect count_lines /tmp/out '* CM *' -lt 100
	jq -s . /tmp/events >/tmp/out
	json 'any(.[]; .missed > 100)'
}
scenario seeing-history modules=trial,peer guest=icount limit=300 -- busy_history

# After an upgrade, the tool is newer than the driver that is loaded.
older_driver() {
	insmod /built/released.ko recv_queue_size=64
	host a stock connected
	host b stock connected
	subnet_up
	connect_hosts a b
	healthy a
	ctl 0 a doctor "${IP4[b]}"
	ctl 0 a metrics -i 0 --per-peer
	says 'ipoib_peers{device="ib0",transport="rc"} 1' 'ipoib_read_errors 0'
	one_line_error '*too old to be followed*' on a ipoibctl monitor
}
scenario seeing-older-driver slow guest=icount modules=released -- older_driver
