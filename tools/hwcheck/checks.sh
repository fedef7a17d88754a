# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2153
#
# The checks. Each part leaves the trial interface in datagram mode.

SEND_BUFFER=/proc/sys/net/ipv4/tcp_wmem

peer_answers() {
	answers "$PEER" && return
	echo "Has the peer run \"ip route add $ADDRESS dev ib0\"?"
	return 1
}

peer_serves() {
	tcp "$PEER" && return
	[[ $(<"$WORK/output") != *'unable to connect'* ]] ||
		echo "Does the peer run \"iperf3 --server\", with port 5201 open?"
	return 1
}

both_ways() { tcp "$1" && tcp "$1" --reverse; }
tcp_and_udp() { tcp "$1" && udp "$1"; }

# The first byte of a link address says whether its owner accepts connections.
accepts_connections() { ((0x${1:0:2} & 0x80)); }
can_connect() { accepts_connections "$PEER_LINK" && accepts_connections "$(trial_file address)"; }

# With the CPU doing all the work, so that a fault here is not the adapter's offload.
check_datagrams() {
	section "Datagram mode, checksums by the CPU"
	set_trial_file csum_mode software
	# Too little in flight to overrun the peer's receive ring.
	write_inside "$SEND_BUFFER" '4096 65536 65536'
	check "the peer answers ping" peer_answers || return
	check "TCP to the peer" peer_serves || return
	check "TCP from the peer" tcp "$PEER" --reverse &&
		check "fragmented ping" answers "$PEER" -s 9000
}

# receives KEY ADDRESS: TCP arrives. The adapter gives a verdict only on datagrams,
# and it is the peer's mode that decides whether they are.
receives() {
	local vouched connected

	vouched=$(statistic rx_csum_hw) connected=$(statistic rx_rc_packets)
	tcp "$2" --reverse || return
	if (($(statistic rx_rc_packets) > connected)); then
		echo "the peer sent it over a connection"
	else
		settle "$1" test "$(statistic rx_csum_hw)" -gt "$vouched" || true
	fi
}

check_offload() {
	section "Datagram mode, checksums by the adapter"
	if ! set_trial_file csum_mode hardware 2>/dev/null; then
		set_trial_file csum_mode auto
		skip "the adapter has no offload"
		deny checksum segments offload6
		return
	fi
	settle checksum check "UDP to the peer" counted tx_csum_hw udp "$PEER"
	check "TCP to the peer" counted tx_csum_hw tcp "$PEER" || deny segments
	settle segments test "$(statistic tx_lso)" -gt 0
	check "TCP from the peer" receives verdict "$PEER"
	set_trial_file csum_mode auto
}

set_ipv6_offload() { inside ethtool --set-priv-flags "$TRIAL" ud-ipv6-offload "$1"; }

# No adapter promises this offload, so its failure is an answer and no fault.
check_ipv6() {
	local peer=$PEER6

	section IPv6
	[[ $PEER6 ]] || { skip "no PEER6 was given"; return; }
	[[ ${peer,,} != fe80:* ]] || peer+=%$TRIAL
	check "the interface takes an address" start_ipv6 || return
	check "the peer answers ping" answers "$peer" || return
	check "TCP from the peer" receives verdict6 "$peer" &&
		check "TCP and UDP to the peer" tcp_and_udp "$peer" || return

	[[ ${FOUND[checksum]-} == yes ]] || return
	set_ipv6_offload on
	PATIENCE=10 probe offload6 "the same with ud-ipv6-offload" counted tx_csum_hw tcp_and_udp "$peer"
	set_ipv6_offload off
}

# The first packets go as datagrams, so wait for one that only a connection can carry.
connects() {
	inside ping -nq -c 1 -W 1 -s 60000 -M 'do' "$1" &>/dev/null
	counted tx_rc_packets answers "$1" -s "$2" -M 'do'
}

# The connection has sends outstanding when the interface goes down.
survives_restart() {
	local flood

	ip netns exec "$NAMESPACE" ping -nq -f -l 64 -s 30000 -w "$PATIENCE" "$PEER" &>/dev/null &
	flood=$!
	sleep 1
	trial_ip link set "$TRIAL" down
	kill "$flood" 2>/dev/null
	link_up "$NAMESPACE" "$TRIAL" && route_to "$PEER" && connects "$PEER" 60000
}

check_connections() {
	section "Connected mode"
	can_connect || { skip "the peer or this adapter takes no connections"; return; }
	set_trial_file mode connected
	if check "60000 bytes in one packet" connects "$PEER" 60000; then
		check "TCP both ways" counted tx_rc_packets both_ways "$PEER"
		settle flush check "down and up under load" survives_restart
	fi
	set_trial_file mode datagram
}

twin_connects() {
	set_trial_file mode connected && connects "$TWIN_ADDRESS" 60000
}

# This needs nothing of the peer, which may be unable to connect.
check_twin() {
	section "Two interfaces on this port"
	[[ $TRIAL == "$PARENT" ]] || { skip "the peer is not in the port's first partition"; return; }
	check "a second interface gets carrier" start_twin || return
	settle sibling check "it hears the first one's ARP" answers "$TWIN_ADDRESS" || return
	settle echo test "$(statistic rx_drop_echo)" -eq 0
	if accepts_connections "$(trial_file address)"; then
		settle connects check "they connect to each other" twin_connects
	fi
	set_trial_file mode datagram
}

rates() {
	local sending PATIENCE=$((PATIENCE + DURATION))

	iperf "$PEER" --time "$DURATION" "$@" && sending=$(rate) &&
		iperf "$PEER" --time "$DURATION" "$@" --reverse &&
		echo "sends $sending, receives $(rate)"
}

measure() {
	check "$1, 1 stream" rates
	check "$1, 4 streams" rates --parallel 4
	check "$1, 16 streams" rates --parallel 16
}

# TCP gets the production interface's settings, so that the figures can be compared.
measure_trial() {
	trial_ip route replace "$PEER" dev "$TRIAL"
	write_inside "$SEND_BUFFER" "$(<"$SEND_BUFFER")"
	measure "$1, datagram, MTU $(trial_file mtu)"
	can_connect || return
	set_trial_file mode connected
	measure "$1, connected, MTU $(trial_file mtu)"
	set_trial_file mode datagram
}

measure_throughput() {
	section "TCP throughput, $DURATION s a run"
	FROM='' measure "$PRODUCTION in production, MTU $(<"/sys/class/net/$PRODUCTION/mtu")"
	measure_trial trial
}

# The trial driver falls back to verbs if the production driver has the queues.
restart_enhanced() {
	rmmod "$TRIAL_MODULE" && { ((!UNLOAD)) || unload_production; } && start_trial ipoib_enhanced=1
}

offloads_both_ways() {
	counted tx_csum_hw udp "$1" && counted tx_lso tcp "$1" && tcp "$1" --reverse
}

enhanced_ipv6() { start_ipv6 && answers "$1" && offloads_both_ways "$1"; }

check_enhanced() {
	local peer6=$PEER6

	section "Enhanced IPoIB, on the adapter's own queues"
	check "the trial driver loads again" restart_enhanced || return
	if [[ $(trial_file ud_backend) != enhanced ]]; then
		if ((UNLOAD)); then
			deny enhanced
			skip "the adapter does not offer them for this partition"
		else
			skip "the production driver has them, or there are none; try UNLOAD=1"
		fi
		return
	fi
	write_inside "$SEND_BUFFER" '4096 65536 65536'
	settle enhanced check "the peer answers ping" peer_answers || return
	settle enhanced check "UDP, and TCP both ways, with offloads" offloads_both_ways "$PEER"
	[[ ${peer6,,} != fe80:* ]] || peer6+=%$TRIAL
	[[ -z $peer6 ]] || settle enhanced check "the same over IPv6" enhanced_ipv6 "$peer6"
	if [[ $TRIAL == "$PARENT" ]] && check "a second interface gets carrier" start_twin; then
		settle both check "they connect to each other" twin_connects
		set_trial_file mode datagram
	fi
	((FAILED)) || measure_trial "trial, enhanced"
}

is_mlx5() { [[ $(readlink "/sys/class/net/$PRODUCTION/device/driver") == */mlx5_core ]]; }

# A check that fails is counted, and ends at most its own part.
run_checks() {
	local FROM=$NAMESPACE

	set +e
	section "The trial driver beside $PRODUCTION"
	check "it loads and gets carrier" start_trial && check_datagrams || return 0
	check_offload
	check_connections
	check_twin
	check_ipv6
	((FAILED)) || measure_throughput
	((FAILED)) || ! is_mlx5 || check_enhanced
	return 0
}
