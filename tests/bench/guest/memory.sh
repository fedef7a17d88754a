# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# In the guest: the memory that interfaces and connections take, from the
# kernel's free pages. Each figure is an average over many hosts.

# shellcheck source=tests/bench/guest/measure.sh
. /scenarios/measure.sh

HOSTS=16
HALF=$((HOSTS / 2))
# A host's first peers may each bring a receive queue into use, one for each CPU.
EARLY_PEERS=4

# growth VARIABLE COMMAND...: the bytes that COMMAND adds to LEVEL.
growth() {
	local before=$LEVEL

	"${@:2}"
	get LEVEL kernel_bytes
	printf -v "$1" %d $((LEVEL - before))
}

# each COMMAND...: run it with each host's name as one more argument.
each() {
	local i

	for ((i = 0; i < HOSTS; i++)); do
		"$@" "h$i"
	done
}

# each_pair OFFSET COMMAND...: the same, pairing the two halves of the hosts.
each_pair() {
	local i

	for ((i = 0; i < HALF; i++)); do
		"${@:2}" "h$i" "h$((HALF + (i + $1) % HALF))"
	done
}

# shellcheck disable=SC2034 # the guest's libraries read these arrays
add_namespace() {
	mkdir -p "/hosts/$1"
	unshare -n sh -ec "
		ip link set lo up
		echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
		echo 0 >/proc/sys/net/ipv6/conf/default/router_solicitations
		echo 0 0 >/proc/sys/net/ipv4/ping_group_range
		mount -t sysfs sys /hosts/$1
		exec sleep 1000d" &
	NAMESPACE[$1]=$!
	IP4[$1]=10.0.0.$((${1#h} + 1))
	IP6[$1]=fd00::$((${1#h} + 1))
	eventually grep -q '^sleep' "/proc/$!/cmdline"
}

# shellcheck disable=SC2034
bring_up() {
	DRIVER[$2]=$1
	configure_host "$2" default
}

bring_all_up() {
	each bring_up "$1"
	subnet_up
}

connect_pair() {
	set_sysfs "$1" mode connected
	set_sysfs "$2" mode connected
	connect_hosts "$1" "$2"
	connect_hosts "$2" "$1"
}

# connect_peers FIRST LAST: give each host its peers with those numbers, from 1.
connect_peers() {
	local offset

	for ((offset = $1 - 1; offset < $2; offset++)); do
		each_pair "$offset" connect_pair
	done
}

load_pair() { transfer "$1" "$2" 4 4096; }

# measure_memory ours|stock
measure_memory() {
	local driver=$1 adapters down up first early late busy LEVEL

	echo 0 >"$FABRIC/wire_check"
	# Neighbours, and so connections, must outlast the measurement.
	echo 3600 >/proc/sys/net/ipv4/neigh/default/gc_interval
	each add_namespace
	# The first adapters also grow tables that the next ones find ready.
	each add_adapter
	each remove_adapter
	get LEVEL kernel_bytes
	growth adapters each add_adapter
	each remove_adapter
	load_once "$driver"

	get LEVEL kernel_bytes
	growth down each add_adapter
	growth up bring_all_up "$driver"
	growth first connect_peers 1 1
	growth early connect_peers 2 "$EARLY_PEERS"
	growth late connect_peers $((EARLY_PEERS + 1)) "$HALF"
	growth busy each_pair 0 load_pair
	expect count_lines "$FABRIC/cm_log" '* DREQ *' -eq 0

	down=$((down - adapters))
	first=$((down + up + first))
	record memory down "$driver" $((down / HOSTS))
	record memory up "$driver" $(((down + up) / HOSTS))
	record memory first "$driver" $((first / HALF))
	record memory early "$driver" $((early / (HALF * (EARLY_PEERS - 1))))
	record memory late "$driver" $((late / (HALF * (HALF - EARLY_PEERS))))
	record memory all "$driver" $(((first + early + late) / HOSTS))
	record memory busy "$driver" $(((first + early + late + busy) / HOSTS))
}

add_connectx() { add_adapter "$1" profile=connectx; }

load_enhanced() {
	if [[ $1 == ours ]]; then load_driver trial ipoib_enhanced=1; else load_driver stock; fi
}

# measure_enhanced_memory ours|stock: each interface has a pair of queues for each CPU.
measure_enhanced_memory() {
	local driver=$1 HOSTS=4 HALF=2 down up busy LEVEL

	echo 0 >"$FABRIC/wire_check"
	each add_namespace
	each add_connectx
	sweep
	get LEVEL kernel_bytes
	growth down load_enhanced "$driver"
	growth up bring_all_up "$driver"
	expect queues h0 rq -eq "$(nproc)"
	growth busy each_pair 0 load_pair

	record memory enhanced-down "$driver" $((down / HOSTS))
	record memory enhanced-up "$driver" $(((down + up) / HOSTS))
	record memory enhanced-busy "$driver" $(((down + up + busy) / HOSTS))
}
