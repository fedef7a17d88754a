# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Thousands of peers for host a. The nth has the QPN 0x700000 + n.

# KiB that the kernel could still hand out.
available() { field /proc/meminfo MemAvailable; }

# nth_address N: one of 65536 in 10.1/16.
nth_address() { printf -v ADDRESS '10.1.%d.%d' $(($1 / 256)) $(($1 % 256)); }

# invent_peers COUNT: neighbours of host a, each on a port of its own that does not exist.
invent_peers() {
	local i gid=fe:80:00:00:00:00:00:00:77:00:00:00:00:00 number

	for ((i = 0; i < $1; i++)); do
		nth_address "$i"
		printf -v number %02x:%02x $((i / 256)) $((i % 256))
		echo "neighbour replace $ADDRESS dev ib0 lladdr 80:70:$number:$gid:$number"
	done >/tmp/batch
	echo "route replace 10.1.0.0/16 dev ib0" >>/tmp/batch
	on a ip -batch /tmp/batch
	rm /tmp/batch
}

# send_to_each COUNT [BYTES], in host a's namespace
send_to_each() {
	local i

	for ((i = 0; i < $1; i++)); do
		nth_address "$i"
		send_udp "$ADDRESS" "${2:-64}" 1
	done
}

# light_peers COUNT: neighbours that accept connections, as stock does, and discard
# what they are sent. The scripted peer plays them all, and our driver connects to each.
light_peers() {
	local i qpn

	[[ -z $OURS ]] || set_parameter eager_peers 16384
	invent_peers "$1"
	rule stand_in p
	for ((i = 0; i < $1; i++)); do
		printf -v qpn 70%04x "$i"
		peer listen "sid=0x1000000000$qpn" "data=00${qpn}0000fff4" light=1
	done
}

# all_served ud|rc COUNT: a packet for each peer leaves that way.
all_served() {
	local before

	get before counter a "$1_tx_bytes"
	on a send_to_each "$2"
	pause 0.5
	is counter a "$1_tx_bytes" -ge $((before + 96 * $2))
}

# request_flood COUNT [rfc|legacy [ARGUMENT...]]: REQs from that many peers, as fast as the
# SA allows.
request_flood() {
	local arguments i data

	arguments=("gid=$(adapter_info a gid)" "sid=$("${2:-rfc}_id" "$(qpn a)")" "${@:3}")
	for ((i = 0; i < $1; i++)); do
		printf -v data 0070%04x0000fff4 "$i"
		peer connect "${arguments[@]}" "data=$data" light=1
	done
}

# senders COUNT rfc|legacy [ARGUMENT...]: that many peers connect to host a.
senders() {
	request_flood "$@"
	eventually is peer_saw 'REP *' -eq "$1"
	pause 0.1
}

# volley BYTES [COUNT]: all at once, each of them sends that many packets to a closed UDP port.
volley() { peer volley "data=08000000$(udp_packet "$1")" "len=$(($1 + 4))" "count=${2:-1}"; }
