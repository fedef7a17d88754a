# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Destinations that take less than the interface's MTU.

# too_big ADDRESS MTU: an oversized packet teaches the stack that MTU. Under stock,
# TCP may have taught it already.
too_big() {
	[[ -e /stock-only ]] && is path_mtu a "$1" = "$2" && return
	ping_once a "$1" 20000 whole
	eventually is path_mtu a "$1" = "$2"
}

# CM-1, MTU-1, MTU-2: a peer without the RC flag gets no REQ. TCP reaches it,
# and other large packets are refused with the UD MTU.
datagram_only_peer() {
	host a ours connected "$@"
	host b ours datagram "$@"
	subnet_up
	# So that TCP on host b invites large segments.
	on b ip route add "${IP4[a]}" dev ib0 advmss 65000
	know a b "${IP4[b]}" 00
	know a b "${IP6[b]}" 00
	transfer a b 4 256
	too_big "${IP4[b]}" 2044
	too_big "${IP6[b]}" 2044
	reach a "${IP6[b]}" 20000
	unless_stock expect statistic a tx_drop_too_big -ge 1
	expect cm_messages a b REQ -eq 0
}
for profile in mlx4 mlx5 plain; do
	scenario "mtu-datagram-only-peer-$profile" compat -- datagram_only_peer "profile=$profile"
done

# MTU-2: when no connection comes in time, the waiting packet is refused.
connection_never_comes() {
	pair connected
	rule drop '*' REQ
	too_big "${IP4[b]}" 2044
	reach a "${IP4[b]}" 20000
	expect counter a rc_tx_packets -eq 0
}
scenario mtu-no-connection compat guest=icount -- connection_never_comes

# offer RECEIVE_MTU req|rep: connect with a peer that offers this in that message.
offer() {
	local private id=rfc

	with_peer connected
	private=$(private_data "$(peer_qpn)" "$1")
	know_peer a 80
	# Stock asks for no other ID.
	[[ ! -e /stock-only ]] || id=legacy
	if [[ $2 == req ]]; then
		peer_connects a rfc "$private"
	else
		peer listen "sid=$("${id}_id" "$(peer_qpn)")" "data=$private"
		ping_once a "${IP4[p]}"
		eventually is peer_saw 'RTU *' -eq 1
		unless_stock expect peer_saw "RTU data=$(private_data "$(qpn a)")" -eq 1
	fi
}

# arrives_by ud|rc IP_LENGTH
arrives_by() {
	ping_once a "${IP4[p]}" $(($2 - 28)) whole
	eventually is peer_saw "$1 len=$(($2 + 4)) *" -eq 1
}

# CM-7, MTU-2: the connection's MTU is the smaller offer, less the header.
smaller_offer() {
	offer 9004 "$1"
	arrives_by rc 9000
	ping_once a "${IP4[p]}" $((9001 - 28)) whole
	eventually is path_mtu a "${IP4[p]}" = 9000
	expect peer_saw '* len=9005 *' -eq 0
}
scenario mtu-smaller-offer-in-req modules=trial,peer -- smaller_offer req
scenario mtu-smaller-offer-in-rep modules=trial,peer -- smaller_offer rep

# CM-7: an offer above ours is accepted, and one below the UD MTU is accepted
# while UD carries what it cannot.
other_offer() {
	offer "$1" req
	arrives_by "$2" "$3"
}
scenario mtu-huge-offer modules=trial,peer -- other_offer 4294967295 rc 65520
scenario mtu-offer-below-ud modules=trial,peer -- other_offer 1284 ud 2044

# MTU-3: what may be fragmented is, to the MTU of its own route. At an MTU of 9000
# the stack has cut the larger packets once already.
fragments() {
	local mtu bytes address

	host a ours connected
	host b ours datagram
	subnet_up
	on b join_group 239.1.2.3 >/dev/null
	on b join_group ff05::1:3 >/dev/null
	know a b "${IP4[b]}" 00
	know a b "${IP6[b]}" 00
	for mtu in 65520 9000; do
		on a ip link set ib0 mtu "$mtu"
		for address in 239.1.2.3 ff05::1:3 "${IP4[b]}" "${IP6[b]}"; do
			reach a "$address"
			for bytes in 2017 8000 20001; do
				pings a "$address" 1 "$bytes"
			done
		done
	done
	expect statistic a tx_drop_too_big -eq 0
	expect statistic a tx_fragmented -ge 24

	# Only the first fragment keeps a route record, so the others need new checksums.
	on a ip link set ib0 mtu 65520
	expect on a ping -R -M dont -s 8000 -c 1 "${IP4[b]}" '=~' "8008 bytes from ${IP4[b]}.*RR:"

	# The sender's own stack answers these too, so look for host b.
	expect on a ping -L -M dont -s 8000 -c 1 -I ib0 224.0.0.1 '=~' "8008 bytes from ${IP4[b]}"
	expect on a ping -L -M dont -s 8000 -c 1 -I "${IP6[a]}" ff02::1%ib0 '=~' "8008 bytes from ${IP6[b]}"
}
scenario mtu-fragments compat main checked -- fragments
