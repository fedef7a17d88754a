# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Traffic between hosts. BYTES is an echo's payload. It may be fragmented unless
# the word "whole" follows.

# echoes FROM ADDRESS COUNT WAIT_MS [BYTES [whole]]: print how many are answered.
echoes() { on "$1" send_echoes "$2" "$3" "${5:-56}" "${6:-fragments}" "$4"; }

# reach FROM ADDRESS [BYTES [whole]]: an echo is answered, if not the first.
reach() { eventually is echoes "$1" "$2" 1 2000 "${@:3}" -eq 1; }

# pings FROM ADDRESS COUNT [BYTES [whole]]: every echo of a burst is answered.
pings() { expect echoes "$1" "$2" "$3" 20000 "${@:4}" -eq "$3"; }

# ping_once FROM ADDRESS [BYTES [whole]]: send one echo, whatever comes of it.
ping_once() { echoes "$1" "$2" 1 0 "${@:3}" >/dev/null; }

# connect_hosts FROM TO: afterwards FROM sends to TO over a connection.
connect_hosts() { eventually echo_leaves_by_rc "$1" "$2"; }

echo_leaves_by_rc() {
	local before

	get before counter "$1" rc_tx_packets
	is echoes "$1" "${IP4[$2]}" 1 2000 -eq 1 && is counter "$1" rc_tx_packets -gt "$before"
}

# know HOST OTHER ADDRESS [FLAGS]: tell HOST that ADDRESS is at OTHER's link
# address, with another flags byte if one is given.
know() {
	local link

	get link sysfs "$2" address
	on "$1" ip neighbour replace "$3" lladdr "${4:-${link:0:2}}${link:2}" dev ib0
}

# udp FROM ADDRESS BYTES [COUNT]: datagrams to a closed port. The receiver counts
# each in NoPorts, or in InCsumErrors.
udp() { on "$1" send_udp "$2" "$3" "${4:-1}"; }

# nudge FROM TO: send TO a packet that it will not answer.
nudge() {
	know "$1" "$2" 10.0.0.200
	udp "$1" 10.0.0.200 1
}

# path_mtu HOST ADDRESS
path_mtu() { on "$1" route_mtu "$2"; }

# address_of HOST 4|6
address_of() { if [[ $2 == 4 ]]; then echo "${IP4[$1]}"; else echo "${IP6[$1]}"; fi; }

# copy FROM TO 4|6 KIB [STALL_MS]: it fails once nothing has moved for that long.
copy() { between "$1" "$2" "$3" copy_over_tcp "$4" "${5:-60000}"; }

# transfer FROM TO 4|6 KIB: send that much over TCP, and compare every byte.
transfer() { copy "$@" || fail "$4 KiB from $1 to $2 over IPv$3 did not arrive intact"; }

# segments FROM TO 4|6 COUNT BYTES: one UDP GSO packet arrives as its datagrams.
segments() {
	between "$1" "$2" "$3" copy_over_udp "$4" "$5" ||
		fail "UDP segments from $1 to $2 over IPv$3 went wrong"
}

# between FROM TO 4|6 BUILTIN [ARG...]: run a builtin that has a socket on each host.
between() {
	local address

	get address address_of "$2" "$3"
	on "$1" "$4" "/proc/${NAMESPACE[$1]}/ns/net" "/proc/${NAMESPACE[$2]}/ns/net" "$address" "${@:5}"
}

# exchange HOST HOST MTU KIB: full-size pings and TCP, both ways, on IPv4 and IPv6.
exchange() {
	reach "$1" "${IP4[$2]}"
	reach "$2" "${IP6[$1]}"
	pings "$2" "${IP4[$1]}" 3 $(($3 - 28)) whole
	pings "$1" "${IP6[$2]}" 3 $(($3 - 48)) whole
	transfer "$1" "$2" 4 "$4"
	transfer "$2" "$1" 6 "$4"
}

bytes_sent() {
	local ud rc

	get ud counter "$1" ud_tx_bytes
	get rc counter "$1" rc_tx_bytes
	echo $((ud + rc))
}

# flood FROM TO: keep a TCP stream running until it breaks or the scenario ends.
flood() {
	local before

	get before bytes_sent "$1"
	{ copy "$1" "$2" 4 100000000 || true; } 2>/dev/null &
	eventually is bytes_sent "$1" -gt $((before + 200000))
}

# listening HOST PORT
listening() {
	local port tables=/proc/${NAMESPACE[$1]}/net/tcp

	printf -v port %04X "$2"
	[[ $(<"$tables")$(<"${tables}6") == *"0:$port "*":0000 0A "* ]]
}

# hashed_transfer FROM TO SUM COMMAND...: what COMMAND prints goes over TCP, and
# arrives with that output of sha256sum.
hashed_transfer() {
	local receiver

	on "$2" nc -l -p 5000 -e sh -c 'exec sha256sum >/tmp/received' &
	receiver=$!
	eventually listening "$2" 5000
	# shellcheck disable=SC2016 # for the inner shell
	on "$1" bash -c 'exec "${@:2}" >"/dev/tcp/$1/5000"' - "${IP4[$2]}" "${@:4}"
	wait "$receiver"
	expect cat /tmp/received = "$3"
}

# sendfile_is_copied FROM TO: sendfile() lends pages that may change, so a connection
# without bundles copies them before it computes their checksum.
sendfile_is_copied() {
	connect_hosts "$1" "$2"
	head -c 1m /random >/tmp/lent
	hashed_transfer "$1" "$2" "$(sha256sum </tmp/lent)" cat /tmp/lent
	expect statistic "$1" tx_copied -gt 0
}

# tcp_defaults SEGMENTS SEND_BUFFER RECEIVE_BUFFER, on every host. Process 1 may call this, and
# "on" returns to that one's namespace, so each gets a subshell.
tcp_defaults() {
	local name

	for name in a b c; do
		(on "$name" sysctl -qw "net.ipv4.tcp_min_tso_segs=$1" "net.ipv4.tcp_wmem=4096 $2 4194304" \
			"net.ipv4.tcp_rmem=4096 $3 6291456")
	done
}

# TCP would size its packets by its rate and its windows, which depend on the kernel's speed.
fill_gso_packets() {
	tcp_defaults 255 4194304 6291456
	: >/tmp/tcp.changed
}

# allow_big_tcp HOST gso|gro. Debian 12's "ip" knows only the limit for IPv6.
allow_big_tcp() {
	local -A ipv4_attribute=([gso]=63 [gro]=64)

	on "$1" ip link set ib0 "$2_max_size" 196608
	on "$1" set_link_attribute "${ipv4_attribute[$2]}" 196608
}

# iperf FROM TO 4|6 [IPERF_OPTION...]: print iperf3's report.
iperf() {
	local server

	on "$2" iperf3 --server --one-off >/dev/null &
	server=$!
	eventually listening "$2" 5201
	on "$1" iperf3 --client "$(address_of "$2" "$3")" --interval 0 "${@:4}"
	wait "$server"
}
