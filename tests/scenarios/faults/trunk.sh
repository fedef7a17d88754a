# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A link between switches is cut. Neither host's port goes down, so no event tells of it.
# Host a and OpenSM are on the first switch, and host b is on the leaf.

across_the_trunk() {
	host a "$SUBJECT" "$1"
	host b "$SUBJECT" "$1" switch=leaf
	subnet_up
	reach a "${IP4[b]}"
	[[ $1 == datagram ]] || connect_hosts a b
}

cut_trunk() {
	topology cut leaf switch
	expect echoes a "${IP4[b]}" 1 100 -eq 0
	expect adapter_info b state = active
}

# Unicast comes back, and so does broadcast, which ARP needs.
recovers() {
	start_clock
	sweep
	by 5000 answers a "${IP4[b]}"
	on a ip neighbour flush dev ib0
	by 5000 answers a "${IP4[b]}"
	[[ $1 == datagram ]] || connect_hosts a b
	transfer b a 4 128
}

# The leaf is alone for a minute, and OpenSM forgets host b and its groups.
isolated() {
	local i

	topology switch leaf switch
	across_the_trunk "$1"
	cut_trunk
	sweep
	for ((i = 0; i < 12; i++)); do
		expect echoes a "${IP4[b]}" 1 5000 -eq 0
	done
	topology restore leaf switch
	recovers "$1"
}

# OpenSM routes round the cut, through a third switch.
rerouted() {
	topology switch spine switch
	topology switch leaf switch spine
	across_the_trunk "$1"
	cut_trunk
	recovers "$1"
}

for fault in isolated rerouted; do
	scenario "trunk-$fault-connected" guest=icount limit=200 modules=real -- as ours "$fault" connected
	scenario "trunk-$fault-datagram" slow guest=icount limit=200 modules=real -- as ours "$fault" datagram
	for mode in connected datagram; do
		scenario "trunk-$fault-$mode-on-stock" slow debian guest=icount limit=200 modules=fabric -- \
			as stock "$fault" "$mode"
	done
done
