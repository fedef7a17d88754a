# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# An active-backup bond over adapters a and spare. The bond is host a's ib0.
# The guest's clock counts instructions, so the machine's load cannot upset it.

bond_file() { echo "$(<"/hosts/a/class/net/ib0/bonding/$1")"; }

# enslave ADAPTER NAME MODE
enslave() {
	local interface

	add_adapter "$1"
	get interface interface_on "$1" "${DRIVER[a]}"
	ip link set "$interface" netns "${NAMESPACE[a]}" name "$2"
	echo "$3" >"/hosts/a/class/net/$2/mode"
	on a ip link set "$2" master ib0
}

# make_bond DRIVER MODE MTU
make_bond() {
	load_bonding
	[[ $1 == stock ]] || load_driver real
	host b "$1" "$2"
	DRIVER[a]=${DRIVER[b]}
	on a ip link add ib0 type bond mode active-backup miimon 100
	enslave a first "$2"
	enslave spare second "$2"
	on a ip -batch - <<-END
		address add ${IP4[a]}/24 dev ib0
		address add ${IP6[a]}/64 dev ib0
		link set ib0 mtu $3 up
	END
	subnet_up
}

both_members_up() { eventually is count_lines "/proc/${NAMESPACE[a]}/net/bonding/ib0" 'MII Status: up' -eq 3; }

milliseconds() { echo $((${EPOCHREALTIME/./} / 1000)); }

# fail_over ADAPTER MEMBER BYTES: pull that cable, and time b's echoes until MEMBER answers.
fail_over() {
	local start took=0 limit=1000

	# Stock may first run out of retries on its old connection to a member that has returned.
	[[ ${DRIVER[b]} == ours ]] || limit=10000
	get start milliseconds
	adapter "$1" cable 0
	until is echoes b "${IP4[a]}" 1 10 "$3" whole -eq 1 || ((took >= limit)); do
		took=$(($(milliseconds) - start))
	done
	expect echo $(($(milliseconds) - start)) -lt "$limit"
	echo "failover to $2 took $SEEN ms"
	expect bond_file active_slave = "$2"
}

# bonding DRIVER MODE MTU
bonding() {
	make_bond "$@"
	both_members_up
	on a ip link set ib0 type bond active_slave first
	expect sysfs a type -eq 32
	expect bond_file fail_over_mac = 'active 1'
	exchange a b "$3" 256

	fail_over a second $(($3 - 28))
	exchange a b "$3" 256
	adapter a cable 1
	sweep
	both_members_up
	fail_over spare first $(($3 - 28))
	exchange a b "$3" 256
	on a ip link delete ib0

	# Stock leaks its queues if it is unloaded with a send to the dead port pending.
	on b ip link set ib0 down
	eventually is counter b rc_qps -eq 0
}

for driver in stock ours; do
	scenario "bonding-datagram-$driver" slow modules=real,bonding guest=icount -- \
		bonding "$driver" datagram 2044
	scenario "bonding-connected-$driver" slow modules=real,bonding guest=icount -- \
		bonding "$driver" connected 65520
done
