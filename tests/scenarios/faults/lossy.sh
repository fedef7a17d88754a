# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Management messages and data that are lost, repeated, late or refused.

rules_left() { count_lines "$FABRIC/rules" '?*'; }

restart_link() {
	on a ip link set ib0 down
	on a ip link set ib0 up
}

# once ACTION [MS]: each kind of message in turn meets that fate once, and the link
# still comes up and connects.
once() {
	# Either host may be the one whose REQ stands.
	local message kinds=('a JOIN' 'a PATH' '* REQ' '* REP')

	[[ $1 == refuse ]] || kinds+=('* RTU' 'sm ANSWER')
	pair connected
	for message in "${kinds[@]}"; do
		echo "$1 $message"
		rule "$1" "$message" "${@:2}" 1
		restart_link
		await_link a
		connect_hosts a b
		transfer a b 4 64
		transfer b a 4 64
		expect rules_left -eq 0
	done
}
scenario lossy-message-dropped slow guest=icount limit=300 -- once drop
scenario lossy-message-refused slow guest=icount limit=300 -- once refuse
scenario lossy-message-duplicated slow guest=icount limit=300 -- once duplicate
scenario lossy-message-delayed slow guest=icount limit=300 -- once delay 5000

# for_good ACTION KIND: ping and TCP go on over UD, and the retries back off.
for_good() {
	local second

	pair connected
	rule "$1" '*' "$2"
	reach a "${IP4[b]}"
	transfer a b 4 128
	for ((second = 0; second < 60; second++)); do
		pings a "${IP4[b]}" 1
		pause 1
	done
	expect cm_messages '*' '*' "$2" -ge 2
	expect cm_messages a b REQ -le 30
	expect counter a rc_tx_packets -eq 0
	rule clear
	within 120 echo_leaves_by_rc a b
}
for action in drop refuse; do
	for kind in REQ REP; do
		scenario "lossy-$action-every-$kind" slow guest=icount limit=400 -- for_good "$action" "$kind"
	done
done

# Packets for a peer that has no path yet wait for a slow SA.
slow_sa() {
	pair "$1"
	know a b "${IP4[b]}"
	know b a "${IP4[a]}"
	rule delay '*' PATH 1000
	pings a "${IP4[b]}" 50
	expect sa_requests a Get PathRecord fate=delayed -ge 1
}
scenario lossy-slow-sa-datagram slow guest=icount -- slow_sa datagram
scenario lossy-slow-sa-connected slow guest=icount -- slow_sa connected

# bad_link MODE ud|rc: TCP arrives intact over a slow link that loses one packet
# in twenty, and connections are not remade over and over.
bad_link() {
	local name

	pair "$1"
	[[ $1 == datagram ]] || connect_hosts a b
	for name in a b; do
		adapter "$name" loss 20
		adapter "$name" delay 2000
	done
	transfer a b 4 2048
	transfer b a 4 2048
	expect counter a "$2_tx_lost" -ge 1
	expect cm_messages '*' '*' REQ -le 4
}
scenario lossy-link-datagram slow guest=icount limit=600 -- bad_link datagram ud
scenario lossy-link-connected slow guest=icount limit=600 -- bad_link connected rc

# Host b looks at its completions 15 times a second, and so runs out of buffers.
slow_receiver() {
	pair "$1" profile=mlx4
	[[ $1 == datagram ]] || connect_hosts a b
	on b ethtool -C ib0 rx-usecs 65535 rx-frames 65535
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		udp a "${IP4[b]}" 1400 300
		pause 0.5
	done
	transfer a b 4 2048
	expect counter b "$2_rx_empty" -ge 1
	expect cm_messages '*' '*' REQ -le 10
	echo "$SEEN requests"
	on b ethtool -C ib0 rx-usecs 0 rx-frames 0
	[[ $1 == datagram ]] || connect_hosts a b
}
scenario lossy-slow-receiver-datagram slow guest=icount limit=600 -- slow_receiver datagram ud
scenario lossy-slow-receiver-connected slow guest=icount limit=600 -- slow_receiver connected rc
