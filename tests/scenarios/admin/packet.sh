# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Packet sockets, as arping, DHCP clients, keepalived and tcpdump use them.
# Frames and link addresses are in hex.

NOBODY=0000000000000000000000000000000000000000
BROADCAST=00ffffffff12401bffff000000000000ffffffff
declare -A CAPTURE

link_address() { sysfs "$1" address | tr -d :; }

capture() {
	local name kind socket

	for name in a b; do
		for kind in raw cooked; do
			get socket on "$name" open_capture "$kind"
			CAPTURE[$name.$kind]=$socket
			: >"/tmp/$name.$kind"
		done
	done
}

# frames HOST raw|cooked PATTERN: how many captured frames match.
frames() {
	read_capture "${CAPTURE[$1.$2]}" >>"/tmp/$1.$2"
	count_lines "/tmp/$1.$2" "$3"
}

saw() { eventually is frames "$@" -eq 1; }

# a's request for b's address is sent to everybody, and answered to a alone.
arping_works() {
	local request=0020080014040001${A}0a000001${NOBODY}0a000002
	local reply=0020080014040002${B}0a000002${A}0a000001

	on a send_frame cooked 0806 "$BROADCAST" "$request"
	saw a raw "outgoing type=0806 hatype=32 halen=0 ${BROADCAST}08060000$request"
	saw a cooked "outgoing type=0806 hatype=32 halen=0 $request"
	saw b raw "* type=0806 hatype=32 halen=0 ${NOBODY}08060000$request"
	saw b cooked "broadcast type=0806 hatype=32 halen=0 $request"
	saw a cooked "host type=0806 hatype=32 halen=0 $reply"
	# Not even from an adapter that loops multicast back.
	expect frames a cooked "broadcast * $request" -eq 0
}

# A raw sender writes all 24 bytes, and need not know the P_Key of a group.
raw_sends() {
	on a send_frame raw 8035 '' "${B}80350000c0ffee01"
	saw b raw "host type=8035 * ${NOBODY}80350000c0ffee01"
	saw a raw "outgoing * ${B}80350000c0ffee01"
	on a send_frame raw 0800 '' 00ffffffff12401b00000000000000000000000108000000c0ffee02
	saw b cooked 'multicast type=0800 * c0ffee02'
}

ethertypes() {
	local type dropped

	get dropped sysfs a statistics/tx_dropped
	for type in 88cc 8100 0800 86dd 0806 8035 88ca; do
		on a send_frame cooked "$type" "$B" c0ffee03
	done
	for type in 0800 86dd 0806 8035 88ca; do
		saw b cooked "host type=$type * c0ffee03"
	done
	expect frames b cooked '* c0ffee03' -eq 5
	expect sysfs a statistics/tx_dropped -eq $((dropped + 2))
}

bad_sends() {
	refused 'Invalid argument' on a send_frame cooked 0806 "${B:0:16}" c0ffee04
	refused 'Invalid argument' on a send_frame raw 0806 '' "${B}0806"
	# Stock does not check for this.
	[[ $SUBJECT == stock ]] || refused 'Invalid argument' on a send_frame cooked 0806 '' c0ffee04
}

# Neither another host's unicast nor a group that we have not joined.
promiscuous() {
	on b ip link set ib0 promisc on allmulticast on
	on a send_frame cooked 0800 "$(link_address c)" c0ffee05
	on a send_frame cooked 0800 00ffffffff12401bffff0000000000000f010203 c0ffee05
	pause 2
	on a send_frame cooked 0800 "$B" c0ffee06
	saw b cooked '* c0ffee06'
	expect frames a cooked 'outgoing * c0ffee05' -eq "$(differs 2 4)"
	expect frames b cooked '* c0ffee05' -eq 0
}

# What comes over a connection looks the same.
over_connection() {
	set_sysfs a mode connected
	connect_hosts a b
	udp a "${IP4[b]}" 30000
	saw b raw "host type=0800 hatype=32 halen=0 ${NOBODY}080000004500754c*"
}

packet_sockets() {
	local A B

	host c "$SUBJECT" datagram
	pair datagram profile=plain
	get A link_address a
	get B link_address b
	# Stock holds only three packets while it asks for a path.
	reach a "${IP4[b]}"
	pause 3
	capture
	arping_works
	raw_sends
	ethertypes
	bad_sends
	promiscuous
	over_connection
}
scenario packet-sockets modules=real guest=icount -- as ours packet_sockets
scenario packet-sockets-on-stock debian modules=fabric guest=icount -- as stock packet_sockets
