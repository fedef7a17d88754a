# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Interrupt moderation, as "ethtool -C" sets it.

# interrupts_for HOST: how many 100 evenly spaced packets from a cause.
interrupts_for() {
	local before i

	get before counter "$1" interrupts
	for ((i = 0; i < 100; i++)); do
		udp a "${IP4[$1]}" 100
	done
	pause 0.1
	echo $(($(counter "$1" interrupts) - before))
}

# Moderation saves interrupts, also on a CQ that is made later.
moderation() {
	local few

	pair "$@"
	refused 'must be 65535 or less' on b ethtool -C ib0 rx-usecs 70000
	on b ethtool -C ib0 rx-usecs 4000 rx-frames 16
	[[ $1 == datagram ]] || connect_hosts a b
	transfer a b 4 128
	get few interrupts_for b
	on b ethtool -C ib0 rx-usecs 0 rx-frames 0
	expect interrupts_for b -gt $((2 * few))
}
scenario moderation-mlx4 guest=icount -- moderation datagram profile=mlx4
scenario moderation-mlx5 guest=icount -- moderation connected profile=mlx5

usecs() { on "$1" ethtool -c ib0 | awk '$1 == "rx-usecs:" { print $2 }'; }

# What the adapter refuses changes nothing. What it cannot do is remembered.
moderation_limits() {
	host a ours datagram profile=mlx5
	host b ours datagram profile=plain
	on a ethtool -C ib0 rx-usecs 10
	ethtool_refused 'adapter refused' on a ethtool -C ib0 rx-usecs 5000
	expect usecs a -eq 10
	on b ethtool -C ib0 rx-usecs 5000
	expect usecs b -eq 5000
}
scenario moderation-limits compat -- moderation_limits
