# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Inline sends.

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

# While the peer answers, only every eighth inline send asks for a completion. After a pause the
# next one does, so a receiver that has hung is still noticed.
unsignalled() {
	pair connected profile=mlx5
	connect_hosts a b
	adapter a counters 0
	for _ in {1..64}; do
		pings a "${IP4[b]}" 1
	done
	expect counter a rc_send_wrs -eq 64
	expect counter a rc_send_completions -ge 8
	expect counter a rc_send_completions -le 16
	pause 0.1
	adapter a counters 0
	nudge a b
	eventually is counter a rc_send_completions -eq 1

	# Sends that asked for none are not lost with their connection.
	pings a "${IP4[b]}" 3
	on a ip link set ib0 down
	expect statistic a tx_dropped -eq 0
}
scenario inline-unsignalled debian guest=icount -- unsignalled
