# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/hwcheck: its refusals, runs that are cut short, and whole runs.

# Asked for the node's addresses, only stock answers.
only_production_answers() {
	local socket ours link_local

	get ours cat "/sys/class/net/$PRODUCTION/address"
	link_local=$(ip -6 -brief address show "$PRODUCTION" | grep -oE 'fe80[^/]*')
	get socket on b open_capture cooked
	on b ip neighbour flush dev ib0
	reach b "$NODE_IP"
	reach b "$link_local"
	pause 1
	read_capture "$socket" >/tmp/frames
	expect count_lines /tmp/frames 'host type=0806 * 0020080014040002*0a000005*' -ge 1
	expect count_lines /tmp/frames 'host type=0806 * 0020080014040002*0a000005*' \
		-eq "$(count_lines /tmp/frames "host type=0806 * 0020080014040002${ours//:/}0a000005*")"
	expect ip -netns ipoib-hwcheck -6 -oneline address show scope link = ''
}

# One damaged packet, while the adapter makes the checksums.
offload_fails() {
	production_cluster datagram profile=mlx4
	serve_hwcheck
	start_hwcheck
	within 60 is count_lines "$HWCHECK_LOG" '*checksums by the adapter' -eq 1
	adapter n damage 1
	within 60 is count_lines "$HWCHECK_LOG" '  FAIL  ??P to the peer' -eq 1
	within 60 is count_lines "$HWCHECK_LOG" 'Connected mode' -eq 1
	interrupt_hwcheck HUP
	expect count_lines "$HWCHECK_LOG" '  no    Does *' -eq 1
}
scenario hwcheck-offload-fails debian guest=icount limit=200 -- offload_fails

interrupted() {
	production_cluster datagram
	serve_hwcheck
	hold_hwcheck
	only_production_answers
	refused 'another run is going on' hwcheck
	interrupt_hwcheck TERM
}
scenario hwcheck-interrupted guest=icount limit=200 -- interrupted

refusals() {
	local peer

	production_cluster datagram
	get STATE_BEFORE node_state
	refused 'usage:' hwcheck PEER=
	# shellcheck disable=SC2016 # it must stay text
	for peer in node2 10.0.0 10.0.0.256 10.0.0.02 '10.0.0.2 10.0.0.3' '$(reboot)' -f fd00::2; do
		refused 'PEER must be an IPv4 address' hwcheck "PEER=$peer"
	done
	refused 'not another node' hwcheck "PEER=$NODE_IP"
	refused 'not another node' hwcheck PEER=10.0.0.255
	refused 'no route' hwcheck PEER=10.0.1.2
	refused 'does not answer' hwcheck PEER=10.0.0.77
	refused 'PEER6 must be' hwcheck PEER6=ff02::1
	refused 'PEER6 must be' hwcheck PEER6=fd00:::2
	refused 'DURATION must be' hwcheck DURATION=0
	refused 'UNLOAD must be' hwcheck UNLOAD=2
	refused 'MODULE must be' hwcheck MODULE=/missing.ko
	expect node_state = "$STATE_BEFORE"
	echo 0x8002 >"/sys/class/net/$PRODUCTION/create_child"
	refused "would also remove: $PRODUCTION.8002" hwcheck 'UNLOAD= Yes'
	ip address add 198.19.0.1/16 dev "$PRODUCTION"
	refused "one of this node's subnets" hwcheck
}
scenario hwcheck-refusals debian -- refusals

passes() {
	local line report

	production_cluster connected profile=mlx4 csum_ipv6=1
	serve_hwcheck
	start_hwcheck "PEER= ${IP4[b]}/24 " "PEER6=${IP6[b]^^}/64"
	hwcheck_ends 0
	expect count_lines "$HWCHECK_LOG" '  skip *' -eq 0
	expect count_lines "$HWCHECK_LOG" '  ok    *stream*: sends [0-9]* Mbits/sec, receives [0-9]*' -eq 9
	expect count_lines "$HWCHECK_LOG" '  yes   *[?]' -eq 7
	expect count_lines "$HWCHECK_LOG" '  open  Does it vouch*' -eq 2
	expect counter n ud_tx_lso -gt 0
	expect counter n rc_tx_bytes -gt 1000000

	get report field "$HWCHECK_LOG" Report
	for line in 'driver: ib_ipoib_trial' '* tx_lso: *' '  yes   Does it segment*' '* 0 failed'; do
		expect count_lines "$report" "$line" -ge 1
	done
}
scenario hwcheck-passes slow guest=icount limit=400 -- passes

# What the adapter or the peer lacks is skipped or answered with no, and is no
# failure: here connections, and a verdict on IPv6. The peer is in another partition.
lacking() {
	production_cluster datagram profile=mlx5 tx_ipv6=1
	create_child b 8002
	echo 0x8002 >"/sys/class/net/$PRODUCTION/create_child"
	ip address add 10.0.2.5/24 dev "$PRODUCTION.8002"
	ip link set "$PRODUCTION.8002" up
	on b ip address add 10.0.2.2/24 dev ib0.8002
	on b ip address add fe80::2/64 dev ib0.8002
	on b ip link set ib0.8002 up
	eventually is cat "/sys/class/net/$PRODUCTION.8002/operstate" = up
	eventually is net b ib0.8002/operstate = up
	ip neighbour add 10.0.2.2 lladdr "$(net b ib0.8002/address | sed s/^80/00/)" dev "$PRODUCTION.8002"
	serve_hwcheck ib0.8002
	start_hwcheck PEER=10.0.2.2 PEER6=fe80::2%ib0
	hwcheck_ends 0
	expect count_lines "$HWCHECK_LOG" '  skip *' -eq 2
	hwcheck_said '  yes   Does it vouch for IPv4*'
	hwcheck_said '  no    Does it vouch for IPv6*'
	hwcheck_said '  open  Do connections work*'
}
scenario hwcheck-lacking-in-partition slow guest=icount limit=300 -- lacking

# damaged ADAPTER MESSAGE: one bad packet is enough.
damaged() {
	hold_hwcheck
	adapter "$1" damage 1
	kill -CONT "$SERVER"
	hwcheck_ends 1
	hwcheck_said "*$2: 1"
	hwcheck_said '  FAIL  TCP to the peer'
}

fails() {
	production_cluster datagram
	start_hwcheck
	hwcheck_ends 1
	hwcheck_said '*Has the peer run "ip route add 198.19.255.254*'
	serve_hwcheck
	damaged n 'segments that the peer did not accept'
	damaged b 'packets received with a wrong checksum'
}
scenario hwcheck-fails slow guest=icount limit=300 -- fails

no_offload() {
	production_cluster datagram profile=mlx5 enhanced_only=1
	serve_hwcheck
	start_hwcheck
	within 60 is count_lines "$HWCHECK_LOG" 'Connected mode' -eq 1
	interrupt_hwcheck HUP
	hwcheck_said '  no    Does the adapter finish IPv4 checksums*'
}
scenario hwcheck-no-offload slow guest=icount limit=200 -- no_offload

# Enhanced stock is in production, and keeps the adapter's queues.
beside_enhanced() {
	production_cluster datagram profile=connectx
	serve_hwcheck
	start_hwcheck
	hwcheck_ends 0
	hwcheck_said '  skip  *try UNLOAD=1'
	hwcheck_said "  open  Do this driver's datagrams work*"
}
scenario hwcheck-beside-enhanced slow debian modules=trial,connectx guest=icount limit=600 -- \
	beside_enhanced

# Stock's interface is made anew, with another index and QPN.
configuration() {
	ip -oneline address show dev "$PRODUCTION" scope global | cut -d' ' -f2-
	ip -4 route show table all
	cat "/sys/class/net/$PRODUCTION"/{mtu,mode,flags}
}

# The peer shares the node's kernel, and so loses its driver too. These stand-ins for insmod
# and modprobe bring it back. Stock takes no interface on an adapter whose queues are taken.
keep_peer_loaded() {
	mkdir -p /tmp/bin
	cat >/tmp/bin/revive <<-END
		#!/bin/sh -e
		$(command -v insmod) /modules/stock.ko
		ip link set \$(ls /sys/class/infiniband/b/device/net | grep '^ib[0-9]') \\
			netns ${NAMESPACE[b]} name ib0
		printf '%s\\n' 'address add ${IP4[b]}/24 dev ib0' 'address add ${IP6[b]}/64 dev ib0' \\
			'link set ib0 up' 'route add 198.19.255.254 dev ib0' |
			nsenter -n/proc/${NAMESPACE[b]}/ns/net ip -batch -
	END
	cat >/tmp/bin/insmod <<-END
		#!/bin/sh -e
		$(command -v insmod) "\$@"
		[ -d /sys/module/ib_ipoib ] || revive
	END
	cat >/tmp/bin/modprobe <<-'END'
		#!/bin/sh -e
		[ "$1" != --dry-run ] || exit 0
		rmmod ib_ipoib
		revive
	END
	chmod +x /tmp/bin/*
}

in_place_of_enhanced() {
	local before

	production_cluster datagram profile=connectx
	ip link set "$PRODUCTION" mtu 2000
	ip address add fd00::5/64 dev "$PRODUCTION" nodad
	ip route add 10.9.0.0/16 via "${IP4[b]}" metric 7
	keep_peer_loaded
	serve_hwcheck
	get before configuration
	hwcheck "PATH=/tmp/bin:$PATH" UNLOAD=1 "PEER6=${IP6[b]}" | tee "$HWCHECK_LOG"
	hwcheck_said '* passed, 0 failed'
	hwcheck_said "  yes   Do this driver's datagrams work*"
	hwcheck_said '  yes   Do connections work on the same interface*'
	hwcheck_said '  ok    *in production*16 streams: *'
	hwcheck_said '  ok    trial, enhanced*16 streams: *'
	expect configuration = "$before"
	expect ethtool -i "$PRODUCTION" =~ 'mlx5_core.ib_ipoib'
}
scenario hwcheck-enhanced slow debian modules=trial,connectx guest=icount limit=900 -- \
	in_place_of_enhanced
