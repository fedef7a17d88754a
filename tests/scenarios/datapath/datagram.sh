# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Datagram mode and paths.

# UD-1, UD-4, UD-8, PATH-1, PATH-7: IPv4 and IPv6 on one UD QP, with one path
# query for each peer.
datagram() {
	local gid address

	pair datagram "$@"
	get gid adapter_info b gid
	get address sysfs b address
	address=${address//:/}
	expect echo "${address:8}" = "${gid//:/}"
	expect sysfs a mtu -eq 2044

	exchange a b 2044 512
	pings a "${IP4[b]}" 2 9000
	expect counter a ud_qps -eq 1
	expect counter a rc_qps -eq 0
	expect cm_messages '*' '*' '*' -eq 0
	expect sa_requests a Get PathRecord "dgid=$gid" -eq 1
}
for profile in mlx4 mlx5 plain; do
	scenario "datagram-$profile" main checked -- datagram "profile=$profile"
done
scenario datagram-bounce-buffers -- datagram profile=mlx4 bounce=1
scenario datagram-two-gather-entries -- datagram profile=mlx4 send_sge=2

# MC-1, UD-5: MTU and Q_Key are the broadcast group's. Stock is the witness,
# since two hosts of ours could agree on a wrong Q_Key.
link_parameters() {
	restart_sm mtu=5,Q_Key=0x1234
	host a ours datagram
	host b stock datagram
	subnet_up
	eventually is sysfs a mtu -eq 4092
	exchange a b 4092 128
	# The join names only the MGID, port GID, P_Key and join state.
	expect sa_requests a Set MCMemberRecord 'mask=0x0000000000010083 *:ffff:ffff join_state=1' -ge 1
}
scenario datagram-link-parameters -- link_parameters

# PATH-2, PATH-3, UD-3: unicast has a GRH from HopLimit 2 up, or where the port
# requires one. Multicast always has one. Both kinds are received.
grh_rule() {
	host a ours datagram "$@"
	host b ours datagram "$@"
	host c ours datagram "$@" grh_required=1
	rule hop_limit a 1
	rule hop_limit b 2
	subnet_up
	reach a "${IP4[b]}"
	reach c "${IP4[a]}"

	expect counter a ud_tx_ucast_no_grh -gt 0
	expect counter a ud_tx_ucast_grh -eq 0
	expect counter a ud_tx_mcast_grh -gt 0
	expect counter b ud_tx_ucast_grh -gt 0
	expect counter b ud_tx_ucast_no_grh -eq 0
	expect counter c ud_tx_ucast_grh -gt 0
	expect counter c ud_tx_ucast_no_grh -eq 0
}
for profile in mlx4 mlx5 plain; do
	scenario "path-grh-rule-$profile" -- grh_rule "profile=$profile"
done

# PATH-1: packets wait for a slow path query, and none is lost.
slow_path() {
	local pinger

	pair datagram
	know a b "${IP4[b]}"
	rule hold a PATH
	pings a "${IP4[b]}" 8 &
	pinger=$!
	eventually is sa_requests a Get PathRecord fate=held -ge 1
	expect counter a ud_tx_ucast_no_grh -eq 0
	rule release
	wait "$pinger"
}
scenario path-slow-answer -- slow_path

# PATH-1: a GID that the SA does not know costs only its own packets.
unknown_gid() {
	pair datagram
	on a ip neighbour add 10.0.0.200 dev ib0 \
		lladdr 00:00:00:48:fe:80:00:00:00:00:00:00:00:00:00:00:00:00:12:34
	udp a 10.0.0.200 10
	eventually is statistic a path_failures -ge 1
	eventually is statistic a tx_drop_unresolved -eq 1
	reach a "${IP4[b]}"
}
scenario path-unknown-gid checked -- unknown_gid

# PATH-4: without a reversible path there is no connection, and a one-way path
# still serves UD.
one_way_path() {
	host a ours connected
	host b ours datagram
	rule refuse_reversible a
	subnet_up
	reach a "${IP4[b]}"
	pings a "${IP4[b]}" 3
	expect sa_requests a Get PathRecord reversible=1 -ge 1
	expect sa_requests a Get PathRecord reversible=0 -ge 1
	expect cm_messages a b REQ -eq 0
}
scenario path-not-reversible -- one_way_path
