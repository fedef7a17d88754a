# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A tc program that uses direct packet access sees only the head of an skb.

# watched COMMAND...: COMMAND's packets pass b's program, which finds all their headers.
watched() {
	local seen missed

	get seen read_header_check "$CHECK" seen
	"$@"
	expect read_header_check "$CHECK" seen -gt "$seen"
	get missed read_header_check "$CHECK" missed
	((missed == 0)) || fail "$*: $missed packets had a header outside the head"
}

# headers MODE MTU
headers() {
	local gro ip address bytes

	host a ours "$1"
	host b ours "$1"
	on a ip link set ib0 mtu "$2"
	on b ip link set ib0 mtu "$2"
	subnet_up
	reach a "${IP4[b]}"
	reach a "${IP6[b]}"
	[[ $1 == datagram ]] || connect_hosts a b
	get CHECK on b attach_header_check
	for gro in on off; do
		on b ethtool -K ib0 gro "$gro"
		for ip in 4 6; do
			get address address_of b "$ip"
			for bytes in 56 229 1400 5000 30000; do
				watched pings a "$address" 2 "$bytes"
				watched segments a b "$ip" 2 $((bytes < 1400 ? bytes : 1400))
				watched between a b "$ip" fill_udp_socket "$bytes" >/dev/null
			done
			watched transfer a b "$ip" 256
		done
	done
	[[ $1 == datagram ]] || unless_stock expect statistic b rx_bundles -gt 0
}
# Attaching without a qdisc takes Linux 6.6, and only "slow" keeps a scenario off 6.1.
scenario headers-datagram slow debian stock guest=icount -- headers datagram 2044
scenario headers-connected slow debian stock guest=icount -- headers connected 2044
scenario headers-connected-64k slow debian stock guest=icount -- headers connected 65520
