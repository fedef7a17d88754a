# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Data through a router, compared by its hash.

MIB=2

sample() { head -c "${MIB}M" /random; }

# Turn on every feature that can be changed: all_offloads HOST INTERFACE
all_offloads() {
	local features

	get features on "$1" ethtool -k "$2"
	features=$(awk '/^\t|gro|generic-|tx-udp|tx-gso/ && $2 == "off" && !/fixed|requested/ {
		sub(":", ""); print $1, "on" }' <<<"$features")
	# shellcheck disable=SC2086 # pairs of words
	[[ -z $features ]] || on "$1" ethtool -K "$2" $features >/dev/null
	expect on "$1" ethtool -k "$2" =~ 'generic-receive-offload: on.*rx-udp-gro-forwarding: on'
}

#	b --- IPoIB --- n --- Ethernet --- a
add_ethernet() {
	ip -batch - <<-END
		link add eth0 up type veth peer eth0 netns ${NAMESPACE[a]}
		address add 10.0.1.4/24 dev eth0
		address add fd01::4/64 dev eth0 nodad
	END
	on a ip -batch - <<-END
		link set eth0 up
		address add 10.0.1.1/24 dev eth0
		address add fd01::1/64 dev eth0
		route add default via 10.0.1.4
		route add default via fd01::4
	END
	on b ip -batch - <<-END
		route add default via ${IP4[n]}
		route add default via ${IP6[n]}
	END
	sysctl -qw net.ipv{4,6}.conf.all.forwarding=1
}

# routed FROM TO ADDRESS
routed() {
	local -A IP4=(["$2"]=$3)

	# The first answer may be the router's, with the path's MTU.
	eventually on "$1" ping -nq -c 1 -W 2 -s 20000 "$3" >/dev/null
	hashed_transfer "$1" "$2" "$(sample | sha256sum)" head -c "${MIB}M" /random
}

both_ways() {
	routed a b "${IP4[b]}"
	routed b a 10.0.1.1
	routed a b "${IP6[b]}"
	routed b a fd01::1
}

checksum_errors() { echo $(($(snmp a Tcp InCsumErrors) + $(snmp b Tcp InCsumErrors))); }

# routing DRIVER MODE ADAPTER_OPTION...
routing() {
	local errors

	[[ ! -e /sys/class/net/eth0 ]] || ip link delete eth0
	node "$@"
	set_sysfs b mode "$2"
	add_ethernet
	get errors checksum_errors
	all_offloads n ib0
	all_offloads b ib0
	all_offloads n eth0
	all_offloads a eth0
	both_ways
	[[ $2 == datagram ]] || expect counter n rc_tx_bytes -gt $((2 * MIB << 20))
	[[ $2 == connected ]] || expect counter n ud_tx_lso -gt 0

	# veth takes checksums on trust. Now they have to be written, and right.
	ethtool -K eth0 tx off rx off >/dev/null
	on a ethtool -K eth0 tx off rx off >/dev/null
	both_ways
	expect checksum_errors -eq "$errors"
}

for driver in stock ours; do
	scenario "routing-datagram-$driver" slow systemd modules=real limit=600 -- routing "$driver" datagram profile=mlx5
	scenario "routing-connected-$driver" slow systemd modules=real limit=600 -- routing "$driver" connected profile=mlx4
done
