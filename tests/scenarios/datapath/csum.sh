# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Who makes and who checks checksums. In every scenario the simulator verifies
# each checksum that we put on the wire (CSUM-2).

set_csum_mode() {
	set_sysfs a csum_mode "$1"
	set_sysfs b csum_mode "$1"
}

zero_counters() { adapter a counters 0; }

# damaged_udp BYTES InCsumErrors|NoPorts: where host b counts a datagram that
# is damaged on the wire.
damaged_udp() {
	local before

	get before snmp b Udp "$2"
	adapter a damage 1
	udp a "${IP4[b]}" "$1"
	eventually is snmp b Udp "$2" -eq $((before + 1))
	expect cat "$FABRIC/adapters/a/damage" -eq 0
}

# CSUM-1, CSUM-3: the adapter sums and segments IPv4 and checks it on receipt.
# IPv6, and everything in software mode, is left to the CPU.
offload() {
	local checked

	pair datagram "$@"
	expect sysfs a csum_mode = auto
	transfer a b 6 128
	expect counter a ud_tx_csum_offload -eq 0
	transfer a b 4 128
	expect counter a ud_tx_csum_offload -gt 60
	expect counter a ud_tx_lso -gt 0
	expect statistic b rx_csum_hw -gt 60
	damaged_udp 100 InCsumErrors

	set_csum_mode software
	check_our_frames
	zero_counters
	get checked statistic b rx_csum_hw
	transfer a b 4 128
	expect counter a ud_tx_csum_offload -eq 0
	expect statistic b rx_csum_hw -eq "$checked"
	damaged_udp 100 InCsumErrors

	set_csum_mode hardware
	transfer a b 4 128
	expect counter a ud_tx_csum_offload -gt 60
}
scenario csum-offload-mlx4 main checked -- offload profile=mlx4
scenario csum-offload-mlx5 -- offload profile=mlx5

# CSUM-1: an adapter without the offload is never asked for it. That includes
# an mlx5 that shows the capability only for its enhanced mode.
no_offload() {
	pair datagram "$@"
	transfer a b 4 128
	expect statistic a tx_csum_hw -eq 0
	expect statistic a tx_lso -eq 0
	expect statistic b rx_csum_hw -eq 0
	damaged_udp 100 InCsumErrors
	refused 'not supported' set_sysfs a csum_mode hardware
	expect sysfs a csum_mode = auto
}
scenario csum-none-plain -- no_offload profile=plain
scenario csum-none-mlx5-enhanced-only -- no_offload profile=mlx5 enhanced_only=1
scenario csum-none-connect-ib -- no_offload profile=mlx5 connect_ib=1

# CSUM-2: bypass trusts what it receives, and still sends right checksums, which
# a host that verifies them accepts.
bypass() {
	pair "$@"
	[[ $1 == datagram ]] || connect_hosts a b
	set_sysfs b csum_mode bypass
	damaged_udp 100 NoPorts
	expect statistic b rx_csum_bypass -ge 1
	transfer b a 4 128
	transfer b a 6 128
	expect statistic a rx_csum_bypass -eq 0
	set_sysfs b csum_mode auto
	damaged_udp 100 InCsumErrors
}
scenario csum-bypass-datagram -- bypass datagram profile=plain
scenario csum-bypass-connected -- bypass connected profile=mlx4

# CSUM-3: one interface in connected mode sums in software towards a connection,
# and uses the adapter towards a peer that it reaches by UD.
per_packet() {
	host a ours connected "$@"
	host b ours connected "$@"
	host c ours datagram "$@"
	subnet_up
	connect_hosts a b
	transfer a b 4 256
	expect statistic a tx_csum_sw -gt 0
	expect counter a rc_wire_checked -gt 0
	expect counter a ud_tx_csum_offload -eq 0

	know a c "${IP4[c]}" 00
	transfer a c 4 256
	expect counter a ud_tx_csum_offload -gt 120
	expect counter a ud_tx_lso -gt 0
}
scenario csum-per-packet-mlx4 -- per_packet profile=mlx4
scenario csum-per-packet-mlx5 -- per_packet profile=mlx5

# CSUM-3: the adapter's "checksum good" is not believed of a fragment or on RC.
misleading_flag() {
	pair datagram "$@" csum_misleads=1
	reach a "${IP4[b]}"
	damaged_udp 5000 InCsumErrors
	expect counter b ud_rx_csum_ok -gt 0

	set_sysfs a mode connected
	connect_hosts a b
	damaged_udp 100 InCsumErrors
	expect counter b rc_rx_csum_ok -gt 0
}
scenario csum-misleading-flag-mlx4 -- misleading_flag profile=mlx4
scenario csum-misleading-flag-mlx5 -- misleading_flag profile=mlx5
