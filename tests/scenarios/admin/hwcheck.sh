# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/hwcheck. Whole runs are in hwcheck-runs.sh.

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
scenario hwcheck-offload-fails debian limit=200 -- offload_fails

interrupted() {
	production_cluster datagram
	serve_hwcheck
	hold_hwcheck
	only_production_answers
	refused 'another run is going on' hwcheck
	interrupt_hwcheck TERM
}
scenario hwcheck-interrupted limit=200 -- interrupted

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
	refused 'MODULE must be' hwcheck MODULE=/missing.ko
	expect node_state = "$STATE_BEFORE"
	ip address add 198.19.0.1/16 dev "$PRODUCTION"
	refused "one of this node's subnets" hwcheck
}
scenario hwcheck-refusals debian -- refusals
