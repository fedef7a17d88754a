# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The subnet manager changes a port's LID, GID or P_Key table under a running link,
# or gives way to another; see Documentation/dev/faults.rst.

GROUP=239.1.2.3

running_pair() {
	host a ours "$1"
	host b "${2:-ours}" "$1"
	subnet_up
	on a join_group "$GROUP" >/dev/null
	reach b "$GROUP"
	reach a "${IP4[b]}"
	[[ $1 == datagram ]] || connect_hosts a b
}

# Host a reaches ADDRESS and hears its group within 2 s of now.
back_soon() {
	start_clock
	by 2000 answers a "$1"
	by 2000 answers b "$GROUP"
}

new_lid() {
	running_pair "$1"
	give_lid a 512
	back_soon "${IP4[b]}"
	transfer b a 4 64
}

# quiet_move MODE DRIVER_OF_B: an OpenSM that reloads its groups need ask nobody
# to join again, so host a's port has no event when b gets a new LID.
quiet_move() {
	rm -f /tmp/opensm-sa.dump
	restart_sm '' 'sa_db_dump TRUE' 'dump_files_dir /tmp'
	running_pair "$1" "$2"
	sweep
	eventually grep -q "$(adapter_info b port_guid)" /tmp/opensm-sa.dump
	pause 1
	echo 1 >"$FABRIC/sa_log"
	give_lid b 513 'sa_db_file /tmp/opensm-sa.dump' 'no_clients_rereg TRUE'
}

# peer_lid MODE DRIVER_OF_B MS
peer_lid() {
	quiet_move "$1" "$2"
	start_clock
	by "$3" answers a "${IP4[b]}"
	expect sa_requests a Set MCMemberRecord 'ffff:ffff ' -eq 0
	transfer a b 4 64
}

# peer_answers 4|6: stock announces nothing, but its answer to the stack shows the new LID.
peer_answers() {
	local address

	quiet_move datagram stock
	get address address_of b "$1"
	pause 9
	# The fabric may lose the first packet after a join, so we join b's solicited-node group now.
	udp a ff02::1:ff00:2 1
	pause 1
	on a ip neighbour flush dev ib0
	start_clock
	by 1000 answers a "$address"
}
scenario sm-peer-answers-arp guest=icount -- peer_answers 4
scenario sm-peer-answers-nd guest=icount -- peer_answers 6

# The SA refuses the first queries after the peer has shown its new LID.
peer_lid_refused() {
	quiet_move datagram stock
	rule refuse a PATH 4
	on a ip neighbour flush dev ib0
	start_clock
	by 5000 answers a "${IP4[b]}"
	expect sa_requests a Get PathRecord fate=refused -eq 4
}
scenario sm-peer-lid-refused verbs guest=icount -- peer_lid_refused

# A cache such as ibacm's answers with the old LID until its entry expires.
peer_lid_cached() {
	quiet_move datagram stock
	rule cached_lid a 999
	# Until host b is back in the broadcast group.
	pause 10
	on a ip neighbour flush dev ib0
	expect echoes a "${IP4[b]}" 3 2000 -eq 0
	expect sa_requests a Get PathRecord -ge 1
	pause 5
	rule clear
	start_clock
	by 120000 answers a "${IP4[b]}"
}
scenario sm-peer-lid-cached guest=icount limit=300 -- peer_lid_cached

new_gid() {
	running_pair "$1"
	restart_sm '' 'subnet_prefix 0xfec0000000000007'
	back_soon "${IP4[b]}"
	expect sysfs a address =~ fe:c0:00:00:00:00:00:07
	transfer b a 4 64
}

pkey_at() { echo "$(<"/sys/class/infiniband/a/ports/1/pkeys/$1")"; }
child_carrier() { echo "$(<"/hosts/$1/class/net/ib0.8002/carrier")"; }

in_partition() {
	local name

	restart_sm '' 'keep_pkey_indexes FALSE'
	running_pair "$1"
	for name in a b; do
		create_child "$name" 8002
		echo "$1" >"/hosts/$name/class/net/ib0.8002/mode"
		on "$name" ip address add "10.0.2.${IP4[$name]##*.}/24" dev ib0.8002
		on "$name" ip link set ib0.8002 up
	done
	reach a 10.0.2.2
	expect net a ib0.8002/statistics/rx_packets -gt 0
	expect pkey_at 1 != 0x8002
}

# The partition moves to another slot of the table.
new_pkey_index() {
	in_partition "$1"
	partitions Storage=0x0002,ipoib
	eventually is pkey_at 1 = 0x8002
	back_soon 10.0.2.2
}

new_partition() {
	in_partition "$1"
	partitions
	eventually is child_carrier a -eq 0
	pause 5
	partitions Storage=0x0002,ipoib
	eventually is pkey_at 1 = 0x8002
	back_soon 10.0.2.2
}

# A running flow loses nothing, and host c, which nobody has talked to, works soon.
failover() {
	trio "$1"
	add_adapter standby profile=plain
	sweep
	eventually is adapter_info standby state = active
	spawn_sm opensm-standby standby 'sminfo_polling_timeout 500'
	eventually sm_said opensm-standby 'STANDBY state'
	stream a "${IP4[b]}" 1400
	stop_sm
	on c join_group "$GROUP" >/dev/null
	within 60 sm_said opensm-standby 'SUBNET UP'
	start_clock
	by 2000 answers a "${IP4[c]}"
	by 2000 answers a "$GROUP"
	pause 3
	no_loss
}

for mode in datagram connected; do
	for change in lid gid pkey_index partition; do
		scenario "sm-${change/_/-}-$mode" slow guest=icount -- "new_$change" "$mode"
	done
	scenario "sm-peer-ours-$mode" slow guest=icount -- peer_lid "$mode" ours 5000
	scenario "sm-peer-stock-$mode" slow guest=icount -- peer_lid "$mode" stock 60000
	scenario "sm-failover-$mode" slow guest=icount -- failover "$mode"
done
