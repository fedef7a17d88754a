# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Channels, and several connections to a busy peer.

# busiest_share HOST rx|tx: the percentage of bytes on the busiest queue.
busiest_share() {
	local queue bytes most=0

	for queue in 0 1 2 3 4; do
		get bytes statistic "$1" "$2_queue_${queue}_bytes"
		((bytes <= most)) || most=$bytes
	done
	echo $((100 * most / $(statistic "$1" "$2_bytes")))
}

tx_queues() {
	local queues=("/hosts/$1/class/net/ib0/queues/tx-"*)

	echo "${#queues[@]}"
}

# On four CPUs, 64 streams leave no queue with more than 40% of the bytes.
spread() {
	local senders=("$@") name pids=() port=5201

	load_driver trial default_mode=connected
	for name in a "${senders[@]}"; do
		host "$name" ours default
	done
	subnet_up
	expect tx_queues a -eq 5
	for name in "${senders[@]}"; do
		connect_hosts "$name" a
		on a iperf3 --server --one-off --port $((++port)) >/dev/null &
		eventually listening a "$port"
		on "$name" iperf3 --client "${IP4[a]}" --port "$port" --interval 0 --bytes 96M \
			--parallel $((64 / $#)) >/dev/null &
		pids+=($!)
	done
	for name in "${pids[@]}"; do
		wait "$name"
	done
	expect busiest_share a rx -le 40
	for name in "${senders[@]}"; do
		expect busiest_share "$name" tx -le 40
	done
}
scenario queues-spread-one-peer main guest=quad limit=600 -- spread b
scenario queues-spread-two-peers guest=quad limit=600 -- spread b c

# floods FROM TO COUNT
floods() {
	local i

	for ((i = 0; i < $3; i++)); do
		flood "$1" "$2"
	done
}

# One stream has no use for a second connection; several get one per channel.
# Fewer channels take effect under traffic. Every byte is compared meanwhile.
channels() {
	local name

	load_driver trial default_mode=connected recv_queue_size=64
	pair default "$@"
	expect tx_queues a -eq 2
	refused '' on a ethtool -L ib0 combined 5
	refused '' on a ethtool -L ib0 other 0
	for name in a b; do
		on "$name" ethtool -L ib0 combined 3
	done
	expect tx_queues a -eq 4
	connect_hosts a b
	transfer a b 4 1024
	expect counter a rc_qps -eq 1

	floods a b 6
	eventually is statistic a cm_established -eq 3
	transfer a b 6 256
	expect counter b rc_qps -eq 3
	on a ethtool -L ib0 combined 1
	eventually is statistic a cm_established -eq 4
	transfer a b 6 256
	expect count_running -eq 6
	expect statistic a tx_dropped -eq 0
	expect statistic a cm_failures -eq 0
}

count_running() { jobs -r | wc -l; }

scenario queues-channels-mlx4 guest=icount -- channels profile=mlx4
scenario queues-channels-mlx5-nosrq guest=icount -- channels profile=mlx5 srq=0
scenario queues-channels-plain guest=icount -- channels profile=plain

# Stock gets one connection, however busy.
stock_peer() {
	host a ours connected
	host b stock datagram
	on a ethtool -L ib0 combined 4
	subnet_up
	connect_hosts a b
	floods a b 4
	transfer a b 4 1024
	expect cm_messages a b REQ 'sid=0x10' -eq $(($(statistic a cm_closed) + 1))
}
scenario queues-stock guest=icount -- stock_peer
