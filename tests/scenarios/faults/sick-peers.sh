# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Peers that are frozen or unplugged while we flood them; see Documentation/dev/faults.rst.

flood_the_sick() {
	local i

	for ((;;)); do
		for ((i = 1; i <= $1; i++)); do
			udp a "10.0.0.$((100 + i))" 1400 $((200 / $1))
		done
		pause 0.2
	done
}

time_transfer() {
	start_clock
	transfer a b 4 65536
	elapsed_ms
}

# sick_peers MODE COUNT CONTROL BROKEN: the peers are children on host c, whose
# adapter's CONTROL is set to BROKEN, 0 or 1. The flood runs during both transfers.
sick_peers() {
	local count=$2 i healthy

	trio "$1"
	for ((i = 1; i <= count; i++)); do
		netlink_child c "peer$i"
		echo "link set peer$i up"$'\n'"address add 10.0.0.$((100 + i))/32 dev ib0" >>/tmp/c.batch
		echo "neighbour add 10.0.0.$((100 + i)) dev ib0 lladdr" \
			"$(<"/hosts/c/class/net/peer$i/address")" >>/tmp/a.batch
	done
	on c ip -batch /tmp/c.batch
	on a ip -batch /tmp/a.batch
	rm /tmp/[ac].batch
	for ((i = 1; i <= count; i++)); do
		reach a "10.0.0.$((100 + i))"
	done
	flood_the_sick "$count" &
	stream a "${IP4[b]}"
	transfer a b 4 1024
	get healthy time_transfer

	adapter c "$3" "$4"
	# OpenSM shares the CPU, so its sweep must be over.
	[[ $3 == frozen ]] || { sweep && pause 1; }
	expect time_transfer -le $((healthy * 10 / 9))
	echo "$healthy ms became $SEEN ms"
	pause 11
	no_loss
	expect kernel_said 'WATCHDOG' -eq 0

	adapter c "$3" $((!$4))
	[[ $3 == frozen ]] || sweep
	start_clock
	for ((i = 1; i <= count; i++)); do
		by 5000 answers a "10.0.0.$((100 + i))"
	done
}

for mode in datagram connected; do
	scenario "fault-frozen-1-$mode" slow guest=icount -- sick_peers "$mode" 1 frozen 1
	scenario "fault-frozen-100-$mode" slow guest=icount limit=600 -- sick_peers "$mode" 100 frozen 1
	scenario "fault-unplugged-100-$mode" slow guest=icount limit=600 -- sick_peers "$mode" 100 cable 0
done
