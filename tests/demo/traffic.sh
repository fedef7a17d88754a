# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The first half of "make demo": ping and iperf3 over the real mlx5 driver, among ours and
# with enhanced stock.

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

	for name in a b; do
		set_sysfs "$name" mode "$1"
	done
	printf '\n%s mode, MTU %s\n' "${1^}" "$(sysfs a mtu)" | show
	[[ $1 == datagram ]] || connect_hosts a b
	row b 4 "$2"
	row b 6 "$2"
	# Enhanced stock has no connected mode, so it gets datagrams either way.
	row c 4 1900
	row c 6 1900
}

traffic() {
	local name

	host a ours datagram profile=connectx
	host b ours datagram profile=connectx
	host c stock datagram profile=connectx
	subnet_up
	expect sysfs a ud_backend = enhanced
	expect sysfs b ud_backend = enhanced
	expect driver_name c = 'mlx5_core[ib_ipoib]'
	printf '\nLinux %s. OpenSM has brought up three hosts. Each has the real mlx5\n' \
		"$(uname -r)" | show
	echo 'driver on a model of a ConnectX, and enhanced IPoIB:' | show
	for name in a b c; do
		printf '  %-5s  %-19s  LID %s, %s\n' "${DRIVER[$name]}" "$(driver_name "$name")" \
			"$(adapter_info "$name" lid)" "${IP4[$name]}" | show
	done
	rows datagram 1900
	rows connected 65000
	printf "\nThose rates are the emulator's, and say nothing about hardware.\n" | show
}
scenario demo-traffic limit=240 modules=trial,connectx -- traffic
