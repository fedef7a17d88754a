# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Receivers that are late, a fabric that stalls, and peers that die together.

# outlasts COUNT COMMAND...: while COMMAND sends that many datagrams to host b, none is lost
# and no connection is remade.
outlasts() {
	local before

	get before snmp b Udp NoPorts
	echo 1 >"$FABRIC/cm_log"
	"${@:2}"
	within 10 is snmp b Udp NoPorts -eq $((before + $1))
	pause 3
	expect cm_messages '*' '*' '*' -eq 0
}

# hold_interrupts MS: after its next packet, host b leaves its CQ alone for that long.
hold_interrupts() {
	set_sysfs b gro_flush_timeout $(($1 * 1000000))
	set_sysfs b napi_defer_hard_irqs $(($1 > 0))
}

burst_while_late() {
	hold_interrupts "$1"
	pings a "${IP4[b]}" 1
	udp a "${IP4[b]}" 1000 "$2"
	hold_interrupts 0
}

# A receiver does not look at its CQ for a second.
late_receiver() {
	pair connected "$@"
	connect_hosts a b
	outlasts 80 burst_while_late 1000 80
	unless_stock expect counter b rc_rx_empty -gt 100
}
scenario stall-late-receiver-mlx4 checked guest=icount -- late_receiver profile=mlx4
scenario stall-late-receiver-mlx5-nosrq guest=icount -- late_receiver profile=mlx5 srq=0

burst_while_frozen() {
	adapter b frozen 1
	udp a "${IP4[b]}" 1000 40
	pause 1
	adapter b frozen 0
}

# stalled_fabric DRIVER_OF_B: every packet is lost for a second.
stalled_fabric() {
	host a ours connected
	host b "$1" connected
	subnet_up
	connect_hosts a b
	connect_hosts b a
	outlasts 40 burst_while_frozen
}
scenario stall-fabric guest=icount -- stalled_fabric ours
scenario stall-fabric-to-stock guest=icount -- stalled_fabric stock

# A receiver whose HCA answers but whose CPU never does is given up in 5 to 25 s.
hung_receiver() {
	pair connected
	connect_hosts a b
	# Host b is to send nothing meanwhile, or it would notice the stall itself.
	pause 15
	start_clock
	hold_interrupts 40000
	nudge a b
	pause 0.01
	udp a 10.0.0.200 1000 80
	pause 4.5
	expect statistic a cm_closed -eq 0
	by 25000 is statistic a cm_closed -eq 1
	expect statistic a tx_drop_peer_full -eq 1
	expect statistic a tx_errors -eq 0
	hold_interrupts 0
	pause 40
	connect_hosts a b
}
scenario stall-hung-receiver guest=icount limit=200 -- hung_receiver

# The neighbour entry of a late receiver ages meanwhile, which says nothing of its connection.
ageing_receiver() {
	pair connected
	connect_hosts a b
	pause 15
	on a sysctl -q net.ipv4.neigh.ib0.{base_reachable_time_ms=2000,delay_first_probe_time=0}
	on a ip neigh change "${IP4[b]}" dev ib0 nud reachable
	outlasts 80 burst_while_late 4000 80
}
scenario stall-neighbour-ages guest=icount -- ageing_receiver

# mass_death COUNT: that many connected peers die together, and each is sent a packet. A
# healthy peer on the same channel never waits 50 ms.
mass_death() {
	local i

	host b ours connected
	with_peer connected
	unless_stock on a ethtool -L ib0 combined 1
	light_peers "$1"
	within 120 all_served rc "$1"
	connect_hosts a b
	adapter p frozen 1
	on a send_to_each "$1"
	for ((i = 0; i < 20; i++)); do
		expect echoes a "${IP4[b]}" 1 50 -eq 1
		((i)) || transfer a b 4 256
		pause 0.05
	done
}
scenario stall-mass-death-200 guest=icount modules=trial,peer limit=300 -- mass_death 200
scenario stall-mass-death-1000 slow guest=icount modules=trial,peer limit=600 -- mass_death 1000

# dialling_the_dead COUNT: a new peer connects within 2 s although that many REQs ahead of its
# own go unanswered. Host b is in datagram mode, so that it does not connect by itself.
dialling_the_dead() {
	host b ours datagram
	with_peer datagram
	light_peers "$1"
	within 120 all_served ud "$1"
	adapter p frozen 1
	set_sysfs a mode connected
	on a send_to_each "$1"
	start_clock
	by 2000 echo_leaves_by_rc a b
}
scenario stall-dialling-100 guest=icount modules=trial,peer -- dialling_the_dead 100
scenario stall-dialling-1000 slow guest=icount modules=trial,peer limit=600 -- dialling_the_dead 1000
