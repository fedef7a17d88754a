# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each allocation fails in turn: the driver's own, and those of what it calls
# directly. The simulator and kmemleak report whatever is left behind.

CALLERS=6

# in_turn INJECTOR COMMAND...: run COMMAND with its first allocation failing, then
# its second, until it makes no more.
in_turn() {
	local nth

	aim "$1" "$CALLERS"
	for ((nth = 1; ; nth++)); do
		echo "failing allocation $nth"
		fail_nth "$1" "$nth"
		"${@:2}"
		has_failed "$1" || break
	done
	until has_failed "$1"; do
		"${@:2}"
	done
	inject "$1" probability 0
	((nth > 5)) || fail "only $nth allocations were made"
	echo "$1: $((nth - 1)) allocations failed in turn" | show
}

# Host b is stock, so that only a's allocations count. Short rings keep them few.
small_pair() {
	load_driver trial recv_queue_size=2
	host a ours "$@"
	host b stock "$1"
	subnet_up
}

# Only the command that reported an error is repeated.
up_and_down() {
	set_sysfs a flags 0x1003 || set_sysfs a flags 0x1003
	eventually is sysfs a carrier -eq 1
	eventually is echoes a "${IP4[b]}" 1 300 1400 -eq 1
	if is sysfs a mode = connected; then
		eventually is echoes a "${IP4[b]}" 1 300 5000 -eq 1
		connect_hosts a b
	fi
	set_sysfs a flags 0x1002
	expect counter a rc_qps -eq 0
	expect counter a mcast_attachments -eq 0
}

# link INJECTOR MODE [ADAPTER_OPTION...]
link() {
	small_pair "${@:2}"
	on a sysctl -qw net.ipv6.conf.ib0.disable_ipv6=1
	set_sysfs a flags 0x1002
	in_turn "$1" up_and_down
}
scenario allocations-slab slow debug guest=icount limit=3000 -- link failslab connected
scenario allocations-pages slow debug guest=icount limit=3000 -- link fail_page_alloc connected

# A page pool records its mappings in an xarray, with BHs off. If a node is not to be
# had at once, it must not wait for one.
pool_index() {
	local CALLERS=32

	echo 1 >/sys/kernel/slab/radix_tree_node/failslab
	inject failslab cache-filter Y
	link failslab connected
	inject failslab cache-filter N
}
scenario allocations-pool-index slow debug guest=icount limit=3000 -- pool_index

# make_child UD_QPS: as many as before it, since stock has one on this adapter too.
make_child() {
	if set_sysfs a create_child 0x8002 2>/tmp/error; then
		set_sysfs a delete_child 0x8002
	else
		has_failed failslab || fail "no child, although no allocation failed"
		expect cat /tmp/error =~ 'Cannot allocate memory'
	fi
	eventually is_gone a ib0.8002
	eventually is counter a ud_qps -eq "$1"
}

children() {
	local before

	small_pair datagram
	get before counter a ud_qps
	in_turn failslab make_child "$before"
	reach a "${IP4[b]}"
}
scenario allocations-child slow debug guest=icount limit=3000 -- children

has_an_interface() { compgen -G "/sys/class/infiniband/$1/device/net/ibt[0-9]*" >/dev/null; }

# A failed allocation may cost the HCA its interface, but only until it is added again.
plug_adapter() {
	add_adapter c
	if ! has_an_interface c; then
		has_failed failslab || fail "no interface, although no allocation failed"
		remove_adapter c
		add_adapter c
		has_an_interface c || fail "no interface on the second try"
	fi
	remove_adapter c
}

adapters() {
	load_driver trial recv_queue_size=64
	in_turn failslab plug_adapter
	pair datagram
	reach a "${IP4[b]}"
}
scenario allocations-adapter slow debug guest=icount limit=3000 -- adapters

# Segments, fragments and ICMP errors, for a peer that takes only datagrams.
odd_packets() {
	transfer a b 6 8
	eventually is echoes a "${IP4[b]}" 1 300 5000 -eq 1
	eventually is echoes a 10.0.0.255 1 300 5000 -eq 1
}

# A receiver allocates only once NAPI's cache of skbs has run dry.
drain_skb_cache() {
	for _ in {1..20}; do
		udp b "${IP4[a]}" 64 10
		pause 0.01
	done
}

sending() {
	load_driver trial recv_queue_size=16
	host a ours connected
	host b stock datagram
	subnet_up
	know a b "${IP4[b]}" 00
	know a b "${IP6[b]}" 00
	odd_packets
	in_turn failslab odd_packets
	expect statistic a tx_drop_nomem -ge 1

	fail_share failslab 100 drain_skb_cache
	expect statistic a rx_drop_nomem -ge 1
	odd_packets
}
scenario allocations-packets slow debug guest=icount limit=3000 -- sending
