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
