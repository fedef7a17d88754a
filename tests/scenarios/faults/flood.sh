# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# More peers, groups and requests than the tables hold; see Documentation/dev/faults.rst.

rows() { echo $(($(wc -l <"$(debugfs_of "$1")/$2") - 1)); }

# The SA is silent, so that nothing resolves. The peer in use keeps its place.
unknown_destinations() {
	local before

	pair connected
	invent_peers 17000
	stream a "${IP4[b]}"
	get before available
	rule drop a PATH
	echo 1 >"$FABRIC/sa_log"
	on a send_to_each 17000
	eventually is rows a peers -le 16384
	expect statistic a tx_drop_unresolved -ge $((17000 - 16384))
	# Newcomers that outran eviction were refused. The first to go now come back.
	on a send_to_each 200
	eventually is rows a peers -le 16384
	expect statistic a peers_evicted -ge 600
	unless_checked expect available -gt $((before - 48 * 1024))
	echo "$((before - $(available))) KiB for 16384 peers"
	expect peer_entry a b error = -
	no_loss
}
scenario flood-destinations slow guest=icount limit=600 -- unknown_destinations

# 2000 peers at once: 64 queries at a time and 32 unanswered REQs in 25 ms, and all get connected.
paced() {
	local queries requests sent

	host b ours connected
	with_peer connected
	light_peers 2000
	connect_hosts a b
	get queries statistic a path_queries
	get requests statistic a cm_req_sent
	rule hold a PATH
	rule hold a REQ
	on a send_to_each 2000
	expect statistic a path_queries -eq $((queries + 64))
	start_clock
	rule release a PATH
	eventually is counter p ud_rx_dropped -ge 2000
	get sent statistic a cm_req_sent
	expect echo $((sent - requests)) -le $((32 + 32 * $(elapsed_ms) / 25))
	# The pace holds REQs back only if the CPU can make them faster.
	unless_checked expect echo $((sent - requests)) -lt 2000
	rule release a REQ
	within 60 is counter p rc_qps -eq 2000
	eventually all_served rc 2000

	# Slow completions leave too few send credits for all, so connections take turns with
	# the packets that are too big for UD.
	adapter a delay 200000
	get sent counter a rc_tx_packets
	on a send_to_each 2000 3000
	eventually is counter a rc_tx_packets -ge $((sent + 2000))
	adapter a delay 0
	expect statistic a tx_dropped -eq 0
	pings a "${IP4[b]}" 3
}
scenario flood-paced slow guest=icount modules=trial,peer limit=600 -- paced

# 700 peers never finish their handshakes. The peer's own memory is counted too.
requests() {
	local qps memory

	host b ours connected
	with_peer connected
	connect_hosts a b
	get qps counter a rc_qps
	stream a "${IP4[b]}" 20000 whole
	get memory available
	rule drop a REP
	request_flood 700
	eventually is counter a rc_qps -eq $((qps + 700))
	expect available -gt $((memory - 700 * 128))
	echo "$(((memory - SEEN) / 700)) KiB for each request"
	within 300 is counter a rc_qps -eq "$qps"
	no_loss
}
scenario flood-requests slow guest=icount modules=trial,peer limit=600 -- requests

send_to_groups() {
	local i

	for ((i = 0; i < $1; i++)); do
		send_udp "239.2.$((i / 256)).$((i % 256))" 64 1
	done
}

join_groups() {
	local i

	echo 2000 >/proc/sys/net/ipv4/igmp_max_memberships
	for ((i = 0; i < $1; i++)); do
		join_group "239.2.$((i / 256)).$((i % 256))" >/dev/null
	done
}

# OpenSM programs the switch some time after it has granted a join.
all_groups_deliver() {
	local before

	get before snmp b Udp IgnoredMulti
	on a send_to_groups 1000
	pause 2
	is snmp b Udp IgnoredMulti -eq $((before + 1000))
}

# 1000 groups carry packets. Beyond the limit, senders' groups give way.
many_groups() {
	local before

	pair datagram
	ulimit -n 4096
	get before counter b mcast_attachments
	on b join_groups 1000
	within 120 is counter b mcast_attachments -eq $((before + 1000))
	eventually all_groups_deliver

	rule drop b JOIN
	on b send_to_groups 4500
	eventually is rows b groups -le 4096
	expect statistic b tx_drop_unresolved -ge $((4500 - 4096))
	on b send_to_groups 1200
	eventually is rows b groups -le 4096
	expect statistic b groups_evicted -ge 400
	expect counter b mcast_attachments -gt 1000
	reach a 239.2.0.0
}
scenario flood-groups slow guest=icount limit=600 -- many_groups

# connect_as_stock COUNT
connect_as_stock() {
	local arguments i data

	arguments=("gid=$(adapter_info a gid)" "sid=$(legacy_id "$(qpn a)")")
	for ((i = 0; i < $1; i++)); do
		printf -v data 0070%04x0000fff4 "$i"
		peer connect "${arguments[@]}" "data=$data" light=1
	done
}

# Stock peers have no other way in than their own connection, so none of 10,000 is evicted.
stock_peers() {
	with_peer datagram
	connect_as_stock 10000
	within 60 is statistic a cm_established -eq 10000
	expect statistic a cm_closed -eq 0
}
scenario flood-stock-peers slow debian guest=icount modules=trial,peer limit=900 -- stock_peers

# A table that is full of connected peers has room again once their connections have expired.
full_table() {
	host b ours datagram
	with_peer datagram
	connect_as_stock 16460
	within 60 is statistic a cm_established -ge 16440
	expect statistic a peers_evicted -le 2
	within 400 is statistic a cm_closed -ge 16440
	reach a "${IP4[b]}"
	expect statistic a peers_evicted -ge 64
}
scenario flood-full-table slow debian guest=icount modules=trial,peer memory=1536 limit=1200 -- full_table
