# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Receive memory, rings, moderation, inline sends and IPv6 offload.

# burst FROM TO: 200 packets arrive while TO's interrupts are held back.
burst() {
	local before

	get before snmp "$2" Udp NoPorts
	on "$2" ethtool -C ib0 rx-usecs 4000 rx-frames 1000
	udp "$1" "${IP4[$2]}" 1000 200
	eventually is snmp "$2" Udp NoPorts -eq $((before + 200))
	on "$2" ethtool -C ib0 rx-usecs 0 rx-frames 0
}

# Buffers grow with a burst, up to the limit. A trickle gives them back, and so
# does silence.
on_demand() {
	local i

	load_driver trial
	pair connected "$@"
	connect_hosts a b
	expect counter b rc_recv_posted -eq 16
	on b ethtool -G ib0 rx-jumbo 48
	burst a b
	expect counter b rc_recv_posted -eq 48
	on b ethtool -G ib0 rx-jumbo 512
	burst a b
	expect counter b rc_recv_posted -gt 48
	on b ethtool -G ib0 rx-jumbo 32
	burst a b
	burst a b
	expect counter b rc_recv_posted -eq 32
	on b ethtool -G ib0 rx-jumbo 512
	burst a b

	pause 11
	for ((i = 0; i < 256; i++)); do
		pings a "${IP4[b]}" 1
	done
	expect counter b rc_recv_posted -eq 16
	expect statistic a cm_closed -eq 0

	burst a b
	within 70 is counter b rc_recv_posted -eq 0
	reach a "${IP4[b]}" 30000
}
scenario memory-on-demand-mlx4 guest=icount limit=200 -- on_demand profile=mlx4
scenario memory-on-demand-mlx5-nosrq guest=icount limit=200 -- on_demand profile=mlx5 srq=0

# A burst from stock finds its buffers, even on an SRQ that was filled for one of
# ours and is at its limit.
stock_burst() {
	local before

	load_driver trial
	host a stock connected
	host b ours connected
	host c ours connected
	subnet_up
	on b ethtool -G ib0 rx-jumbo 16
	connect_hosts c b
	get before counter b rc_recv_posted
	nudge a b
	eventually is counter b rc_recv_posted -eq $((before - 16 + 128))
	reach a "${IP4[b]}"
	burst a b
	expect cm_messages a b REQ -eq 1
}
scenario memory-stock-burst guest=icount -- stock_burst

# A receiver that has no buffers for too long costs packets, which is no error.
full_peer() {
	pair connected
	connect_hosts a b
	on b ethtool -C ib0 rx-usecs 60000 rx-frames 1000
	udp a "${IP4[b]}" 1000 40
	eventually is statistic a tx_drop_peer_full -eq 1
	expect statistic a tx_errors -eq 0
}
scenario memory-full-peer guest=icount -- full_peer

FAIL_PAGES=/sys/kernel/debug/fail_page_alloc

# Aim the kernel's fault injection at page pools' allocations above order 1, which
# the simulator may need to bounce a single page.
aim_at_page_pools() {
	local symbols

	mapfile -t symbols < <(grep -m1 -A1 ' __page_pool_alloc_pages_slow$' /proc/kallsyms)
	echo "0x${symbols[0]%% *}" >"$FAIL_PAGES/require-start"
	echo "0x${symbols[1]%% *}" >"$FAIL_PAGES/require-end"
	echo 2 >"$FAIL_PAGES/min-order"
	echo 0 >"$FAIL_PAGES/verbose"
	echo -1 >"$FAIL_PAGES/times"
	trap stop_aiming EXIT
}

stop_aiming() {
	refuse_large_pages 0
	echo 0 >"$FAIL_PAGES/require-start"
	echo 0xffffffffffffffff >"$FAIL_PAGES/require-end"
}

refuse_large_pages() { echo "$1" >"$FAIL_PAGES/probability"; }

# When memory is fragmented, large pieces are copied, queues grow in single
# pages, and nothing is lost.
fragmented() {
	pair connected "$@"
	connect_hosts a b
	aim_at_page_pools
	refuse_large_pages 100
	transfer a b 4 256
	expect statistic b rx_copied -gt 0
	burst a b
	expect counter b rc_recv_posted -gt 16
	transfer a b 4 2048
	refuse_large_pages 50
	transfer a b 4 512
	expect statistic b rx_dropped -eq 0
	expect statistic a cm_failures -eq 0
}
scenario memory-fragmented checked debug guest=icount -- fragmented profile=mlx5 bounce=1

ring() { on "$1" ethtool -g ib0 | awk -v name="$2:" '$1 == name { value = $2 } END { print value }'; }

# The smallest rings still carry everything, and the address stays.
rings() {
	local address

	pair "$@"
	get address sysfs a address
	refused 'at least' on a ethtool -G ib0 tx 1
	refused '' on a ethtool -G ib0 rx 65
	expect ring a TX -eq 128
	on a ethtool -G ib0 tx 30 rx 16
	expect ring a TX -eq 32
	on a ethtool -G ib0 tx 4
	await_link a
	expect sysfs a address = "$address"
	expect counter a ud_recv_posted -eq 16
	exchange a b 2044 128
	transfer a b 6 128
}
scenario rings-datagram-mlx4 -- rings datagram profile=mlx4
scenario rings-datagram-plain -- rings datagram profile=plain
scenario rings-connected-mlx5 checked -- rings connected profile=mlx5

# interrupts_for HOST: how many 100 evenly spaced packets from a cause.
interrupts_for() {
	local before i

	get before counter "$1" interrupts
	for ((i = 0; i < 100; i++)); do
		udp a "${IP4[$1]}" 100
	done
	pause 0.1
	echo $(($(counter "$1" interrupts) - before))
}

# Moderation saves interrupts, also on a CQ that is made later.
moderation() {
	local few

	pair "$@"
	refused 65535 on b ethtool -C ib0 rx-usecs 70000
	on b ethtool -C ib0 rx-usecs 4000 rx-frames 16
	[[ $1 == datagram ]] || connect_hosts a b
	transfer a b 4 128
	get few interrupts_for b
	on b ethtool -C ib0 rx-usecs 0 rx-frames 0
	expect interrupts_for b -gt $((2 * few))
}
scenario moderation-mlx4 guest=icount -- moderation datagram profile=mlx4
scenario moderation-mlx5 guest=icount -- moderation connected profile=mlx5

usecs() { on "$1" ethtool -c ib0 | awk '$1 == "rx-usecs:" { print $2 }'; }

# What the adapter refuses changes nothing. What it cannot do is remembered.
moderation_limits() {
	host a ours datagram profile=mlx5
	host b ours datagram profile=plain
	on a ethtool -C ib0 rx-usecs 10
	refused 'adapter refused' on a ethtool -C ib0 rx-usecs 5000
	expect usecs a -eq 10
	on b ethtool -C ib0 rx-usecs 5000
	expect usecs b -eq 5000
}
scenario moderation-limits -- moderation_limits

# Small packets go inline on both transports. Stock is the witness.
inline() {
	local before mode

	host a ours datagram profile=mlx5
	host b stock datagram
	subnet_up
	for mode in datagram connected; do
		set_sysfs a mode "$mode"
		[[ $mode == datagram ]] || connect_hosts a b
		reach a "${IP4[b]}"
		get before statistic a tx_inline
		pings a "${IP4[b]}" 3 200
		transfer b a 4 64
		expect statistic a tx_inline -gt "$before"
	done
}
scenario inline-mlx5 main checked -- inline

# The adapter sums and segments IPv6 only when told that it can.
ipv6_offload() {
	host a ours datagram "$@" tx_ipv6=1
	host b stock datagram profile=plain
	subnet_up
	reach a "${IP6[b]}"
	transfer a b 6 128
	expect counter a ud_tx_csum_offload -eq 0
	set_flag a ud-ipv6-offload on
	transfer a b 6 128
	segments a b 6 5 1000
	expect counter a ud_tx_lso -gt 0
	expect statistic a tx_csum_hw -ge 5
}
scenario ipv6-offload-mlx4 -- ipv6_offload profile=mlx4
scenario ipv6-offload-mlx5 -- ipv6_offload profile=mlx5

no_ipv6_offload() {
	host a ours datagram profile=plain
	refused 'not supported' set_flag a ud-ipv6-offload on rc-bundle off
	expect on a ethtool --show-priv-flags ib0 =~ 'rc-bundle *: on.*ud-ipv6-offload *: off'
}
scenario ipv6-offload-refused -- no_ipv6_offload
