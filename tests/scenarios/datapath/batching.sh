# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The claims about the data path that can be counted. The guest's clock is its
# instruction count, so the host's load does not change the batches.

# at_most_half HOST COUNTER OF_COUNTER
at_most_half() { expect counter "$1" "$2" -le $(($(counter "$1" "$3") / 2)); }

# batching ud|rc MODE [ADAPTER_OPTION...]: TCP in 2044-byte packets shares
# doorbells, completions, receive posts and trips through the IP stack.
batching() {
	local qp=$1 received

	load_driver trial "default_mode=$2"
	pair default "${@:3}"
	set_flag a rc-bundle off
	[[ $qp == ud ]] || connect_hosts a b
	reach a "${IP4[b]}"
	check_our_frames
	adapter a counters 0
	adapter b counters 0
	get received snmp b Ip InReceives
	transfer a b 4 2048

	expect counter a "${qp}_send_wrs" -gt 1000
	at_most_half a "${qp}_doorbells" "${qp}_send_wrs"
	at_most_half a "${qp}_send_completions" "${qp}_send_wrs"
	at_most_half b "${qp}_recv_post_calls" "${qp}_recv_posts"
	expect snmp b Ip InReceives -le $((received + $(counter b "${qp}_rx_packets") / 2))
	expect statistic a rx_copybreak -gt 0
	# BQL was used, and every byte was completed although few sends were signalled.
	[[ $qp == rc ]] || expect sysfs a queues/tx-0/byte_queue_limits/limit -gt 0
	eventually is sysfs a queues/tx-0/byte_queue_limits/inflight -eq 0
}
scenario batching-ud guest=icount -- batching ud datagram profile=plain
scenario batching-rc guest=icount -- batching rc connected profile=mlx4

# Connected mode takes its receive memory only for the first connection.
memory_on_demand() {
	pair connected
	expect counter a srqs -eq 0
	expect counter a rc_recv_posted -eq 0
	connect_hosts a b
	expect counter a srqs -eq 1
	expect counter a rc_recv_posted -gt 0
}
scenario batching-memory-on-demand verbs -- memory_on_demand

# Each connection has its own send window: a dead peer stops no other.
dead_peer() {
	host a ours connected
	host b ours connected
	host c ours connected
	subnet_up
	connect_hosts a b
	connect_hosts a c
	adapter b frozen 1
	udp a "${IP4[b]}" 1000 400 &
	eventually is counter a rc_send_wrs -gt 20
	pings a "${IP4[c]}" 3 30000
	# That did not have to wait for the dead connection to fail.
	expect statistic a tx_drop_no_ack -eq 0
}
scenario batching-dead-peer verbs checked guest=icount -- dead_peer

# A chain that the adapter refuses is an error with a name, and the link recovers.
refused_post() {
	pair datagram
	reach a "${IP4[b]}"
	fail_verb a post_send 1
	ping_once a "${IP4[b]}"
	expect statistic a tx_post_errors -eq 1
	expect statistic a tx_errors -eq 1
	reach a "${IP4[b]}"
}
scenario batching-refused-post verbs checked guest=icount -- refused_post
