# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Many senders, or fast ones, and one receiver. The drivers have their default queue sizes.

load_defaults() {
	if [[ -e /stock-only ]]; then load_driver stock; else load_driver trial; fi
}

# fast_link: 100 Gb/s.
fast_link() {
	echo '1000 100000' >"$FABRIC/pace"
}

# interrupt_after HOST MICROSECONDS
interrupt_after() { on "$1" ethtool -C ib0 rx-usecs "$2" rx-frames 65535; }

# The fabric does not wait for a receiver, so what exceeds its 64 buffers is lost.
no_waiting() {
	pair datagram
	reach a "${IP4[b]}"
	set_sysfs b gro_flush_timeout 50000000
	set_sysfs b napi_defer_hard_irqs 1
	pings a "${IP4[b]}" 1
	udp a "${IP4[b]}" 64 100
	pause 0.2
	expect counter b ud_rx_empty -ge 36
}
scenario incast-fabric-never-waits verbs guest=icount -- no_waiting

# all_arrive COUNT COMMAND...: host a gets that many packets, and no sender fails.
all_arrive() {
	local before

	get before snmp a Udp NoPorts
	"${@:2}"
	pause 0.5
	within 5 is snmp a Udp NoPorts -eq $((before + $1))
	expect peer_saw 'sent *' -eq 0
}

# converge SENDERS rfc|legacy RNR_RETRIES: all are in mid-message at once, on one channel.
# The second time, the channel has been quiet for long enough to shrink its SRQs.
converge() {
	load_defaults
	with_peer connected
	senders "$1" "$2" "rnr=$3"
	echo 1 >"$FABRIC/cm_log"
	all_arrive $(($1 * 4)) volley 65000 4
	pause 11
	all_arrive $(($1 * 4)) volley 100 4
	fast_link
	interrupt_after a 50
	all_arrive "$1" volley 65000
	(($3 == 0)) || all_arrive $(($1 * 4)) volley 65000 4
	expect cm_messages '*' '*' '*' -eq 0
}
scenario incast-512-no-retries guest=icount modules=trial,peer -- converge 512 legacy 0
scenario incast-512-six-retries guest=icount modules=trial,peer -- converge 512 rfc 6
scenario incast-200 stock slow guest=icount modules=trial,peer -- converge 200 legacy 0

# dead_senders COUNT rfc|legacy: they die in mid-message, and each holds a buffer until its
# connection closes. A healthy peer does not notice, and the memory comes back.
dead_senders() {
	load_defaults
	host b ours connected
	with_peer connected
	connect_hosts b a
	senders "$1" "$2"
	adapter p freeze_after $(($1 * 2))
	volley 65000
	pause 0.1
	expect counter a rc_recv_held -eq "$1"
	expect echoes b "${IP4[a]}" 20 50 -eq 20
	transfer b a 4 1024
	unless_stock buffers_return
}

buffers_return() {
	local i

	for ((i = 0; i < 22; i++)); do
		pause 10
		expect echoes b "${IP4[a]}" 1 50 -eq 1
	done
	expect counter a rc_recv_held -eq 0
	expect counter a srqs -eq 1
	for ((i = 0; i < 256; i++)); do
		pings b "${IP4[a]}" 1
	done
	expect counter a rc_recv_posted -eq 16
}
scenario incast-dead-senders verbs stock checked guest=icount modules=trial,peer limit=400 -- \
	dead_senders 200 legacy
scenario incast-dead-senders-512 slow guest=icount modules=trial,peer limit=400 -- \
	dead_senders 512 rfc

# A few peers take no more buffers than one, and a crowd reserves no more than rx-jumbo.
bounded_reserve() {
	load_defaults
	with_peer connected
	on a ethtool -G ib0 rx-jumbo 32
	senders 8 rfc
	expect counter a rc_recv_posted -eq 16
	request_flood 100
	eventually is statistic a cm_established -eq 108
	expect counter a rc_recv_posted -gt 40
	expect counter a rc_recv_posted -le $((16 + 32))
}
scenario incast-bounded-reserve guest=icount modules=trial,peer -- bounded_reserve

# With no budget at all, connections work on their first buffers, and can end.
no_budget() {
	pair connected
	on a ethtool -G ib0 rx-jumbo 0
	connect_hosts b a
	on b ip link set ib0 down
	eventually is counter a rc_qps -eq 0
	pause 1
	on b ip link set ib0 up
	connect_hosts b a
}
scenario incast-no-budget guest=icount -- no_budget

# No connection waits for a last-WQE event that a dead HCA will never raise.
dead_adapter() {
	with_peer connected profile=mlx5
	senders 1000 legacy
	start_clock
	fail_verb a fatal
	remove_adapter a
	unless_checked expect elapsed_ms -lt 1000
	echo "removed in $(elapsed_ms) ms"
}
scenario incast-dead-adapter slow guest=icount modules=trial,peer -- dead_adapter

# overrun FROM TO: TCP in small packets outruns its receiver. Sets RESENT to the segments
# that were sent again, and BROKEN to the connections that ended.
overrun() {
	local before i

	on "$1" ip link set ib0 mtu 2044
	# The receiver's window grows faster with a large MTU.
	on "$2" ip link set ib0 mtu 65520
	interrupt_after "$1" 0
	interrupt_after "$2" 50
	connect_hosts "$1" "$2"
	get before snmp "$1" Tcp RetransSegs
	echo 1 >"$FABRIC/cm_log"
	for ((i = 0; i < 12; i++)); do
		transfer "$1" "$2" 4 8192
		pause 2
		connect_hosts "$1" "$2"
	done
	RESENT=$(($(snmp "$1" Tcp RetransSegs) - before))
	get BROKEN cm_messages "$1" "$2" DREQ
	echo "${DRIVER[$1]} to ${DRIVER[$2]}: $RESENT segments resent, $BROKEN connections lost" | show
}

# With our driver at either end, no more is lost than between
# two hosts that run stock.
beside_stock() {
	local name stock_resent stock_broken

	load_defaults
	[[ -e /stock-only ]] || load_driver stock
	host a ours connected
	host b stock connected
	host c stock connected
	subnet_up
	echo 0 >"$FABRIC/wire_check"
	fast_link
	overrun c b
	stock_resent=$RESENT stock_broken=$BROKEN
	expect echo "$stock_broken" -gt 0
	for name in 'a b' 'c a'; do
		overrun "${name% *}" "${name#* }"
		expect echo "$RESENT" -le "$stock_resent"
		expect echo "$BROKEN" -le "$stock_broken"
	done
}
scenario incast-beside-stock slow debian guest=icount limit=300 -- beside_stock
