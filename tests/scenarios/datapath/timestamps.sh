# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# TX software timestamps.

# A packet whose pages are lent is copied before the CPU computes its checksum, and
# the copy must still be stamped.
lent_pages() {
	local mode how copied

	pair datagram profile=plain
	SUBJECT=${DRIVER[a]}
	reach a "${IP4[b]}"
	for mode in datagram connected; do
		set_sysfs a mode "$mode"
		set_sysfs b mode "$mode"
		[[ $mode == datagram ]] || connect_hosts a b
		for how in sendfile zerocopy; do
			unless_stock get copied statistic a tx_copied
			expect between a b 4 count_timestamps 50 "$how" -eq "$(differs 50 0)"
			unless_stock expect statistic a tx_copied -ge $((${copied-0} + 50))
		done
	done
}
scenario timestamps-lent-pages stock guest=icount -- lent_pages
