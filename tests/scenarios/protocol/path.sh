# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Path queries, and what the driver makes of their answers.

# PATH-2, PATH-3, UD-3: unicast has a GRH from HopLimit 1 up, or where the port
# requires one. Multicast always has one. Both kinds are received.
grh_rule() {
	host a ours datagram "$@"
	host b ours datagram "$@"
	host c ours datagram "$@" grh_required=1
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

# PATH-2: HopLimit 1 is how an SA asks for a GRH towards a virtual port.
hop_limit_one() {
	pair datagram
	rule hop_limit a 1
	reach a "${IP4[b]}"
	expect counter a ud_tx_ucast_grh -gt 0
	expect counter a ud_tx_ucast_no_grh -eq 0
}
scenario path-hop-limit-one stock -- hop_limit_one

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
scenario path-slow-answer guest=icount -- slow_path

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
