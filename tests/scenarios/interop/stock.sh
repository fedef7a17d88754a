# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Against Linux's own ib_ipoib, which knows only the legacy service ID. The
# simulator fails any send on a connection that stock opened.

# The fabric itself, with none of our driver on it.
stock_alone() {
	host a stock connected
	host b stock datagram
	subnet_up
	reach a "${IP4[b]}"
	reach b "${IP6[a]}"
	transfer a b 4 256
	expect counter a rc_tx_bytes -gt $((256 * 1024))
}
scenario stock-alone verbs main modules=fabric -- stock_alone

# CM-2, CM-6, UD-7: every pair of modes, in both directions. Each side in
# connected mode opens its own one-way connection.
against_stock() {
	local ours=$1 theirs=$2 mtu=2044

	host a ours "$ours" "${@:3}"
	host b stock "$theirs" "${@:3}"
	subnet_up
	[[ $ours == datagram ]] || connect_hosts a b
	[[ $theirs == datagram ]] || connect_hosts b a
	[[ $ours == datagram || $theirs == datagram ]] || mtu=65520
	exchange a b "$mtu" 256
	transfer b a 4 256
	transfer a b 6 256

	expect_carried_by a "$ours"
	expect_carried_by b "$theirs"
}

expect_carried_by() {
	if [[ $2 == connected ]]; then
		expect counter "$1" rc_tx_bytes -gt $((512 * 1024))
	else
		expect counter "$1" rc_tx_packets -eq 0
	fi
}

scenario stock-datagram-datagram main -- against_stock datagram datagram profile=mlx5
scenario stock-datagram-connected main -- against_stock datagram connected profile=plain
scenario stock-connected-datagram main -- against_stock connected datagram profile=mlx4
scenario stock-connected-connected main checked -- against_stock connected connected profile=mlx4
scenario stock-connected-connected-nosrq -- against_stock connected connected profile=mlx5 srq=0

cm_sequence() { awk '{ printf "%s-%s ", $1, $3 }' "$FABRIC/cm_log"; }

# CM-2, CM-3: the RFC service ID first, then the legacy ID after reason 8.
fallback() {
	local private

	host a ours connected
	host b stock datagram
	subnet_up
	connect_hosts a b

	private=private=$(private_data "$(qpn a)")
	expect cm_sequence = 'a-REQ b-REJ a-REQ b-REP a-RTU '
	expect cm_messages a b REQ "sid=$(rfc_id "$(qpn b)") *$private" -eq 1
	expect cm_messages b a REJ 'reason=8 ' -eq 1
	expect cm_messages a b REQ "sid=$(legacy_id "$(qpn b)") *$private" -eq 1
	expect cm_messages a b RTU "$private" -eq 1
}
scenario stock-legacy-fallback verbs main guest=icount -- fallback

# CM-8, CM-9: traffic resumes after either side has closed its connections.
reconnect() {
	local name

	host a ours connected
	host b stock connected
	subnet_up
	for name in b a; do
		connect_hosts a b
		connect_hosts b a
		on "$name" ip link set ib0 down
		eventually is cm_messages "$name" '*' DREQ -ge 1
		on "$name" ip link set ib0 up
		await_link "$name"
	done
	connect_hosts a b
	reach b "${IP4[a]}" 60000
}
scenario stock-reconnect -- reconnect

# Some HCAs send every CM message in the default partition, and stock never falls back to UD.
default_pkey() {
	local name

	host a ours connected
	host b stock connected
	subnet_up
	rule default_pkey b
	for name in a b; do
		create_child "$name" 8002
		echo connected >"/hosts/$name/class/net/ib0.8002/mode"
		child_up "$name" ib0.8002 "10.0.2.${IP4[$name]##*.}"
	done
	reach b 10.0.2.1
	expect counter b rc_tx_packets -gt 0
}
scenario stock-default-pkey stock guest=icount -- default_pkey
