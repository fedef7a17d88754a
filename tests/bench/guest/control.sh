# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# In the guest: what host a sends to the SA, to its peers' CMs and to everyone, in the
# ordinary events of a cluster. Each event calls "begin" once its hosts have settled.

# shellcheck source=tests/bench/guest/measure.sh
. /scenarios/measure.sh

GROUP=239.1.2.3

# What booting left behind has expired by then.
begin() {
	pause "${1:-200}"
	adapter a counters 0
}

# repeat COUNT SECONDS COMMAND...
repeat() {
	local i

	for ((i = 0; i < $1; i++)); do
		"${@:3}" 2>/dev/null || true
		pause "$2"
	done
}

control_idle() {
	pair connected
	connect_hosts a b
	begin 400
	pause 600
}

# The host has IPv6 as distributions set it, but for a limit on router solicitations.
control_announce() {
	# shellcheck disable=SC2034 # for configure_host
	DRIVER["a"]=$SUBJECT
	add_adapter a
	sweep
	eventually is adapter_info a state = active
	on a sysctl -qw net.ipv6.conf.default.{accept_dad=1,router_solicitations=3}
	begin 5
	configure_host a datagram
	on a sysctl -qw net.ipv6.conf.default.{accept_dad,router_solicitations}=0
	await_link a
	pause 300
}

control_boot() { control_announce; }

# The port's MTU is too small for the broadcast group.
control_refused() {
	host a "$SUBJECT" datagram mtu=1024
	begin 0
	sweep
	pause 600
}

# many_peers MODE COUNT: they listen on both service IDs, so each driver meets its own kind.
many_peers() {
	local i qpn

	host a "$SUBJECT" "$1"
	add_peer
	subnet_up
	eventually is adapter_info p state = active
	light_peers "$2"
	for ((i = 0; i < $2; i++)); do
		printf -v qpn 70%04x "$i"
		peer listen "sid=$(rfc_id "$qpn")" "data=00${qpn}0000fff4" light=1
	done
}

control_job() {
	local kind=ud

	[[ $1 == datagram ]] || kind=rc
	many_peers "$1" 2000
	begin
	within 60 all_served "$kind" 2000
	pause 30
}

# A new SM has every port register again, and then ignores the SA for 30 s as it routes.
control_failover() {
	many_peers datagram 100
	within 60 all_served ud 100
	repeat 40 5 on a send_to_each 100
	begin 0
	rule drop a SA
	restart_sm ''
	repeat 30 1 on a send_to_each 100
	rule clear
	rule stand_in p
	repeat 60 1 on a send_to_each 100
	eventually all_served ud 100
}

# lose_server MODE CONTROL VALUE
lose_server() {
	pair "$1"
	repeat 40 5 reach a "${IP4[b]}"
	# The stack then gives the neighbour up after 38 s, as it does on average, in every run.
	on a ip neighbour change "${IP4[b]}" dev ib0 nud permanent
	{ pause 30 && on a ip neighbour change "${IP4[b]}" dev ib0 nud stale; } &
	adapter b "${@:2}"
	[[ $2 != cable ]] || sweep
	begin 0
	repeat 300 1 udp a "${IP4[b]}" 64
	pause 300
}

control_dead() { lose_server "$1" cable 0; }

# The port stays in the subnet, so the SA still names a path to it.
control_hung() { lose_server connected frozen 1; }

control_group() {
	local packets=300 gap=1

	pair datagram
	[[ $1 != heard ]] || on b join_group "$GROUP" >/dev/null
	[[ $1 != seldom ]] || packets=5 gap=65
	begin
	repeat "$packets" "$gap" udp a "$GROUP" 64
	pause 200
}

# measure_control ours|stock EVENT[-VARIANT]
measure_control() {
	local parameters=()

	SUBJECT=$1
	[[ $1.$2 != ours.boot ]] || parameters=(announce=0)
	load_once "$1" "${parameters[@]}"
	"control_${2%-*}" "${2#*-}"
	record control "$2" "$1" "$(counter a mgmt_tx_sa)" "$(counter a mgmt_tx_cm)" \
		"$(counter a ud_tx_mcast_grh)"
}
