# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# rdma-core's ucmatose, through librdmacm and user verbs, over our addresses.

# ucmatose_between CLIENT SERVER ADDRESS: two connections carry five messages each way.
ucmatose_between() {
	local server options=(-c 2 -C 5 -S 1000) before

	get before counter "$2" rc_rx_bytes
	on "$2" ucmatose -b "$3" "${options[@]}" >/tmp/server &
	server=$!
	eventually on "$1" ucmatose -s "$3" "${options[@]}"
	wait "$server"
	expect count_lines /tmp/server 'data transfers complete' -eq 1
	expect counter "$2" rc_rx_bytes -eq $((before + 10000))
}

ucmatose_connects() {
	local module

	for module in configfs iw_cm rdma_cm ib_uverbs rdma_ucm; do
		[[ -d /sys/module/$module ]] || insmod "/modules/$module.ko"
	done
	[[ -e /stock-only ]] || load_driver real recv_queue_size=64
	pair datagram profile=plain
	ucmatose_between a b "${IP4[b]}"
	ucmatose_between b a "${IP6[a]}"
}
scenario user-verbs-ucmatose debian stock modules=real -- ucmatose_connects
