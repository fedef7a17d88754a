# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a UDP socket is charged for the datagrams that it has not read.

# Both sides of each size at which either driver takes another fragment or buffer.
SIZES=(16 228 229 1400 2016 2017 3000 4040 4064 4065 5000 6064 6200 7600 8160 8161 9000 10300
	12300 14400 16400 20000 24600 33000 41000 50000 65000)

# holds MODE MTU [ADAPTER_OPTION...]: b's socket holds no fewer than that of c, which runs stock.
holds() {
	local name ip bytes ours stock

	host a ours "$1" "${@:3}"
	host b ours "$1" "${@:3}"
	host c stock "$1" "${@:3}"
	for name in a b c; do
		on "$name" ip link set ib0 mtu "$2"
	done
	subnet_up
	for name in b c; do
		eventually is sysfs "$name" mtu -eq "$2"
		reach a "${IP4[$name]}"
		reach a "${IP6[$name]}"
		[[ $1 == datagram ]] || connect_hosts a "$name"
	done
	# While new addresses are probed, IPv6 packets are cloned, and reassembly cannot merge clones.
	pause 10
	for ip in 4 6; do
		for bytes in "${SIZES[@]}"; do
			get ours between a b "$ip" fill_udp_socket "$bytes"
			get stock between a c "$ip" fill_udp_socket "$bytes"
			((${ours% *} >= ${stock% *})) ||
				fail "$bytes bytes over IPv$ip: ${ours% *} datagrams, and ${stock% *} on stock"
			((${ours#* } > bytes)) || fail "$bytes bytes are charged as ${ours#* }"
		done
	done
}

large_group() {
	restart_sm mtu=5
	holds datagram 4092
}
scenario truesize-datagram guest=icount -- holds datagram 2044
scenario truesize-connected-64k guest=icount -- holds connected 65520
scenario truesize-datagram-4k slow guest=icount -- large_group
scenario truesize-datagram-small-port slow guest=icount -- holds datagram 2044 mtu=2048
scenario truesize-connected slow guest=icount -- holds connected 2044
scenario truesize-connected-9000 slow guest=icount -- holds connected 9000
