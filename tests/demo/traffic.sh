# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The first half of "make demo": ping and iperf3, among ours and with stock.

# row TO 4|6 BYTES
row() {
	local address answered rate

	get address address_of "$1" "$2"
	reach a "$address"
	answered=$(on a ping -nq -c 3 -i 0.05 -W 10 -M 'do' -s "$3" "$address" | awk '/received/ { print $4 }')
	expect echo "$answered" -eq 3
	rate=$(iperf a "$1" "$2" --time 1 --format m | awk '/receiver/ { print $5, $6, "at", $7, $8 }')
	[[ $rate == [0-9]* ]] || fail "iperf3 reported no result"
	printf '  ours -> %-5s  IPv%s  ping, %5s bytes: %s of 3   iperf3: %s\n' \
		"${DRIVER[$1]}" "$2" "$3" "$answered" "$rate" | show
}

# rows MODE PING_BYTES
rows() {
	local name

	for name in a b c; do
		set_sysfs "$name" mode "$1"
	done
	printf '\n%s mode, MTU %s\n' "${1^}" "$(sysfs a mtu)" | show
	for name in b c; do
		[[ $1 == datagram ]] || connect_hosts a "$name"
		row "$name" 4 "$2"
		row "$name" 6 "$2"
	done
}

traffic() {
	local name

	load_driver stock
	host a ours datagram profile=mlx4
	host b ours datagram profile=mlx5
	host c stock datagram profile=mlx4
	subnet_up
	printf '\nLinux %s. OpenSM has brought up three hosts:\n' "$(uname -r)" | show
	for name in a b c; do
		printf '  %-5s on a simulated %s, LID %s, %s\n' "${DRIVER[$name]}" \
			"$(adapter_info "$name" profile)" "$(adapter_info "$name" lid)" "${IP4[$name]}" | show
	done
	rows datagram 1900
	rows connected 65000
	printf "\nThose rates are the emulator's, and say nothing about hardware.\n" | show
}
scenario demo-traffic limit=240 -- traffic
