# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Verbs and DMA mappings that fail. The simulator reports whatever is left on the
# adapter at the end.

# in_turn VERB COMMAND...: run COMMAND with host a's first call of VERB failing,
# then with later ones, until it makes no more. Past the eighth, the steps grow.
in_turn() {
	local verb=$1 nth

	for ((nth = 1; ; nth += nth < 8 ? 1 : nth)); do
		echo "failing call $nth of $verb"
		fail_verb a "$verb" "$nth"
		"${@:2}"
		fail_verb a off
		is verb_failures a "$verb" -eq 1 || break
	done
	((nth > 1)) || fail "$verb was never called"
}

objects() {
	local name

	for name in pds cqs srqs ud_qps rc_qps mcast_attachments; do
		counter a "$name"
	done
}

load_and_unload() {
	if [[ -e /stock-only ]]; then
		load_driver stock recv_queue_size=64
		rmmod ib_ipoib
	else
		load_driver trial recv_queue_size=64
		rmmod ib_ipoib_trial
	fi
	expect objects = "$1"
}

# A driver that cannot set up an interface leaves nothing on the adapter.
at_load() {
	local verb before

	add_adapter a
	get before objects
	for verb; do
		in_turn "$verb" load_and_unload "$before"
	done
}
scenario verb-faults-load slow limit=300 -- at_load alloc_pd create_cq create_qp query_port query_pkey

# Only the command that reported an error is repeated.
bring_up() {
	on a ip link set ib0 up || on a ip link set ib0 up
	await_link a
}

traffic_flows() {
	reach b "${IP4[a]}"
	if is sysfs a mode = connected; then
		connect_hosts a b
		connect_hosts b a
	fi
	transfer a b 4 64
	transfer b a 4 64
}

up_and_down() {
	bring_up
	traffic_flows
	on a ip link set ib0 down
	eventually is counter a rc_qps -eq 0
	eventually is counter a mcast_attachments -eq 0
}

# once MODE SRQ VERB...: whichever call fails, the link works unaided.
once() {
	local verb

	pair "$1" "srq=$2"
	on a ip link set ib0 down
	for verb in "${@:3}"; do
		in_turn "$verb" up_and_down
	done
	bring_up
	traffic_flows
}
for verb in query_port create_qp modify_qp qp_to_error qp_to_reset create_ah attach_mcast \
	detach_mcast post_send post_recv dma_map send_wc; do
	scenario "verb-faults-once-$verb" slow guest=icount limit=900 -- once connected 1 "$verb"
done
for verb in post_send post_recv dma_map send_wc; do
	scenario "verb-faults-datagram-$verb" slow guest=icount limit=900 -- once datagram 1 "$verb"
done
for verb in create_qp post_recv dma_map; do
	scenario "verb-faults-nosrq-$verb" slow guest=icount limit=900 -- once connected 0 "$verb"
done

replug() {
	adapter a cable 0
	eventually is sysfs a carrier -eq 0
	adapter a cable 1
	sweep
}

reopen() {
	on a ip link set ib0 down
	on a ip link set ib0 up
}

# for_a_while VERB replug|reopen: the link goes down and up under traffic while every
# call of VERB fails, and works unaided once they succeed again.
for_a_while() {
	pair connected
	traffic_flows
	flood b a
	fail_verb a "$1" 1 all
	"$2"
	echoes a "${IP4[b]}" 5 5000 >/dev/null 2>&1 || true
	eventually is verb_failures a "$1" -ge 1
	fail_verb a off
	await_link a
	traffic_flows
}
for verb in create_qp modify_qp qp_to_error qp_to_reset create_ah attach_mcast detach_mcast \
	post_send post_recv dma_map send_wc; do
	scenario "verb-faults-lasting-$verb" slow guest=icount limit=300 -- for_a_while "$verb" replug
done
# The IB core passes on no port event while it cannot query the port.
scenario verb-faults-lasting-query_port slow guest=icount limit=300 -- for_a_while query_port reopen

# emptied_queue MODE SRQ: every buffer is used while none can be posted again, so no
# completion is left to prompt another try.
emptied_queue() {
	pair "$1" "srq=$2"
	traffic_flows
	fail_verb a post_recv 1 all
	for _ in {1..30}; do
		udp b "${IP4[a]}" 1400 10
		pause 0.01
	done
	fail_verb a off
	# A REQ that was refused meanwhile is repeated after up to 6 s.
	within 10 traffic_arrives "$1"
	traffic_flows
	unless_stock expect statistic a rx_post_errors -ge 1
}

traffic_arrives() {
	if [[ $1 == datagram ]]; then
		is echoes b "${IP4[a]}" 1 200 -eq 1
	else
		echo_leaves_by_rc b a
	fi
}
scenario verb-faults-emptied-ud slow guest=icount -- emptied_queue datagram 1
scenario verb-faults-emptied-srq slow guest=icount -- emptied_queue connected 1
scenario verb-faults-emptied-rq slow guest=icount -- emptied_queue connected 0

# Every start works, and the first send after it breaks the link again.
breaks_again() {
	local before

	pair datagram
	traffic_flows
	get before sysfs a carrier_up_count
	fail_verb a post_send 1 all
	ping_once a "${IP4[b]}"
	pause 60
	expect sysfs a carrier_up_count -ge $((before + 2))
	expect sysfs a carrier_up_count -le $((before + 30))
	fail_verb a off
	within 5 is echoes b "${IP4[a]}" 1 200 -eq 1
	traffic_flows
}
scenario verb-faults-breaks-again slow guest=icount limit=200 -- breaks_again

# A failed send stops the UD QP. If its state cannot be read either, the link restarts.
unreadable_qp() {
	pair datagram
	traffic_flows
	fail_verb a query_qp
	fail_verb a send_wc
	ping_once a "${IP4[b]}"
	eventually is verb_failures a query_qp -eq 1
	reach a "${IP4[b]}"
	traffic_flows
}
scenario verb-faults-unreadable-qp slow guest=icount -- unreadable_qp

# Sends that never complete fill the ring, until the watchdog has the link restarted.
stalled_ring() {
	pair datagram
	traffic_flows
	adapter a delay 600000000
	udp a "${IP4[b]}" 1400 50
	adapter a delay 0
	expect echoes a "${IP4[b]}" 1 1000 -eq 0
	reach a "${IP4[b]}"
	traffic_flows
}
scenario verb-faults-stalled-ring slow guest=icount -- stalled_ring

# A QP that cannot be stopped may take shared buffers with it. The SRQ is replaced,
# although another connection is using it.
unstoppable_qp() {
	trio connected
	connect_hosts b a
	connect_hosts c a
	expect counter a srqs -eq 1
	fail_verb a qp_to_error 1 all
	on b ip link set ib0 down
	within 5 is counter a rc_qps -eq 0
	fail_verb a off
	connect_hosts c a
	transfer c a 4 512
}
scenario verb-faults-unstoppable-qp slow guest=icount -- unstoppable_qp
