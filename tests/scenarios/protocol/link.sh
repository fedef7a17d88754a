# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Carrier, and removal of the module or the adapter.

# MC-1: carrier follows the subnet manager, the cable and the interface's state.
carrier() {
	host a ours connected "$@"
	host b ours connected "$@"
	expect sysfs a carrier -eq 0
	subnet_up
	connect_hosts a b

	adapter a cable 0
	eventually is sysfs a carrier -eq 0
	expect sysfs b carrier -eq 1
	adapter a cable 1
	sweep
	await_link a
	connect_hosts a b

	on a ip link set ib0 down
	eventually is counter a mcast_attachments -eq 0
	on a ip link set ib0 up
	await_link a
	connect_hosts b a
}
for profile in mlx4 mlx5 plain; do
	scenario "link-carrier-$profile" -- carrier "profile=$profile"
done

# This adapter's reset leaves completions in the CQ, which point to buffers that are gone.
stale_completions() {
	local round

	pair datagram profile=plain
	reach b "${IP4[a]}"
	know b a "${IP4[a]}" 00
	while :; do udp b "${IP4[a]}" 64 4; done &
	for round in {1..20}; do
		on a ip link set ib0 down
		on a ip link set ib0 up
		await_link a
		((round < 3)) || ! is counter a ud_stale_completions -ge 1 || break
	done
	kill $!
	expect counter a ud_stale_completions -ge 1
	transfer b a 4 64
}
scenario link-stale-completions checked guest=smp -- stale_completions

# The module goes while TCP runs both ways, leaves nothing on the adapter, and
# works when it is loaded again.
unload() {
	local mode=$1 object

	pair "$@"
	[[ $mode == datagram ]] || connect_hosts a b
	flood a b
	flood b a
	rmmod ib_ipoib_trial
	is_gone a ib0 || fail "the interface outlived its module"
	for object in srqs ud_qps rc_qps mcast_attachments ud_recv_posted rc_recv_posted; do
		expect counter a "$object" -eq 0
	done

	load_driver trial recv_queue_size=64
	configure_host a "$mode"
	configure_host b "$mode"
	await_link a
	await_link b
	reach a "${IP4[b]}"
}
scenario link-unload-datagram-mlx4 checked guest=smp -- unload datagram profile=mlx4
scenario link-unload-connected-mlx5 main checked guest=smp -- unload connected profile=mlx5
scenario link-unload-connected-plain-nosrq checked guest=smp -- unload connected profile=plain srq=0

# The adapter goes while TCP runs both ways. The simulator reports any object
# left on it, and the other host carries on with a new neighbour.
adapter_removal() {
	pair "$@"
	[[ $1 == datagram ]] || connect_hosts a b
	flood a b
	flood b a
	remove_adapter a
	is_gone a ib0 || fail "the interface outlived its adapter"
	host c ours "$@"
	sweep
	await_link c
	reach c "${IP4[b]}"
}
scenario link-removal-datagram-plain checked guest=smp -- adapter_removal datagram profile=plain
scenario link-removal-connected-mlx4 main checked guest=smp -- adapter_removal connected profile=mlx4
scenario link-removal-connected-mlx5-nosrq checked guest=smp -- adapter_removal connected profile=mlx5 srq=0

# Pages outlive their adapter in a stalled socket, and go back when it is reset. The
# kernel would report their pool after a minute.
stalled_socket() {
	local before

	pair datagram
	reach a "${IP4[b]}"
	get before snmp b TcpExt TCPOFOQueue
	{ copy a b 4 100000000 20000 || true; } 2>/dev/null &
	pause 0.05
	adapter a loss 2
	pause 0.002
	adapter b loss 1
	adapter a loss 1
	pause 0.1
	expect snmp b TcpExt TCPOFOQueue -gt "$before"
	remove_adapter b
	pause 130
}
scenario link-removal-stalled-socket checked guest=icount limit=200 -- stalled_socket

# The module goes while a path query, a join and a REQ are all unanswered.
unload_while_waiting() {
	host a ours connected
	host b ours connected
	host c ours connected
	subnet_up
	rule hold a REQ
	nudge a b
	eventually is cm_messages a b REQ fate=held -ge 1
	rule hold a SA
	nudge a c
	ping_once a 239.1.2.3
	eventually is sa_requests a Get PathRecord fate=held -ge 1
	eventually is sa_requests a Set MCMemberRecord fate=held -ge 1
	rmmod ib_ipoib_trial
	rule release
	expect counter a rc_qps -eq 0
	expect counter a ud_qps -eq 0
}
scenario link-unload-while-waiting checked guest=icount -- unload_while_waiting
