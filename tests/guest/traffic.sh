# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Traffic between hosts. Each function fails the scenario if it does not arrive.

# reach FROM ADDRESS [PING_OPTION...]: one echo is answered, in the end.
reach() { on "$1" ping -nq -c 1 -i 0.5 -w 20 "${@:3}" "$2" || fail "$1 cannot reach $2 ${*:3}"; }

# pings FROM ADDRESS COUNT [PING_OPTION...]: every echo is answered, intact.
pings() {
	local output

	output=$(on "$1" ping -n -c "$3" -l "$3" -W 15 "${@:4}" "$2" 2>&1) || true
	[[ $output == *" $3 received, 0% packet loss"* && $output != *wrong* ]] ||
		fail "ping from $1 to $2 ${*:4}: ${output: -300}"
}

# ping_once FROM ADDRESS [PING_OPTION...]: send one echo, whatever comes of it.
ping_once() { on "$1" ping -n -c 1 -W 0.2 "${@:3}" "$2" 2>&1 || true; }

# connect_hosts FROM TO: afterwards FROM sends to TO over a connection.
connect_hosts() { eventually echo_leaves_by_rc "$1" "$2"; }

echo_leaves_by_rc() {
	local before

	before=$(counter "$1" rc_tx_packets)
	reach "$1" "${IP4[$2]}"
	is counter "$1" rc_tx_packets -gt "$before"
}

# know HOST OTHER ADDRESS [FLAGS]: tell HOST that ADDRESS is at OTHER's link
# address, with another flags byte if one is given.
know() {
	local link

	link=$(sysfs "$2" address)
	on "$1" ip neighbour replace "$3" lladdr "${4:-${link:0:2}}${link:2}" dev ib0
}

# nudge FROM TO: send TO a packet that it will not answer.
nudge() {
	know "$1" "$2" 10.0.0.200
	udp "$1" 10.0.0.200 1
}

# The MTU that HOST has learnt for ADDRESS, if any.
path_mtu() { on "$1" ip route get "$2" | sed -n 's/.* mtu \([0-9]*\).*/\1/p'; }

# udp FROM ADDRESS BYTES: one datagram to a closed port. The receiver counts it
# in NoPorts, or in InCsumErrors.
udp() { on "$1" bash -c "dd if=/dev/urandom bs=$3 count=1 status=none >/dev/udp/$2/9"; }

listening() {
	local port

	printf -v port %04X "$2"
	grep -qE ":$port 0+:0000 0A" "/proc/${NAMESPACE[$1]}/net/"{tcp,tcp6}
}

PORT=5000

# transfer FROM TO 4|6 KIB: send random bytes over TCP, and compare hashes.
transfer() {
	local from=$1 to=$2 address=${IP4[$2]} data=/tmp/random-$4 receiver

	[[ $3 == 4 ]] || address=${IP6[$to]}
	if [[ ! -e $data.sum ]]; then
		dd if=/dev/urandom of="$data" bs=1024 count="$4" status=none
		sha256sum <"$data" >"$data.sum"
	fi
	PORT=$((PORT + 1))
	on "$to" nc -l -p "$PORT" -e sh -c 'exec sha256sum >/tmp/received.sum' &
	receiver=$!
	eventually listening "$to" "$PORT"
	on "$from" bash -c "exec dd if=$data bs=256k status=none >/dev/tcp/$address/$PORT"
	wait "$receiver"
	[[ $(</tmp/received.sum) == "$(<"$data.sum")" ]] ||
		fail "$4 KiB from $from to $to over IPv$3 arrived changed"
}

# exchange HOST HOST MTU KIB: full-size pings and TCP, both ways, on IPv4 and IPv6.
exchange() {
	reach "$1" "${IP4[$2]}"
	reach "$2" "${IP6[$1]}"
	pings "$2" "${IP4[$1]}" 3 -M 'do' -s $(($3 - 28))
	pings "$1" "${IP6[$2]}" 3 -M 'do' -s $(($3 - 48))
	transfer "$1" "$2" 4 "$4"
	transfer "$2" "$1" 6 "$4"
}

# iperf FROM TO 4|6 [IPERF_OPTION...]: print iperf3's report.
iperf() {
	local address=${IP4[$2]} server

	[[ $3 == 4 ]] || address=${IP6[$2]}
	on "$2" iperf3 --server --one-off >/dev/null &
	server=$!
	eventually listening "$2" 5201
	on "$1" iperf3 --client "$address" --interval 0 "${@:4}"
	wait "$server"
}

bytes_sent() { echo $(($(counter "$1" ud_tx_bytes) + $(counter "$1" rc_tx_bytes))); }

# flood FROM TO: keep a TCP stream running until the scenario ends.
flood() {
	local before

	before=$(bytes_sent "$1")
	PORT=$((PORT + 1))
	on "$2" nc -l -p "$PORT" -e sh -c 'exec dd of=/dev/null bs=64k' 2>/dev/null &
	eventually listening "$2" "$PORT"
	{ on "$1" bash -c "exec dd if=/dev/zero bs=64k >/dev/tcp/${IP4[$2]}/$PORT" || true; } 2>/dev/null &
	eventually is bytes_sent "$1" -gt $((before + 300000))
}
