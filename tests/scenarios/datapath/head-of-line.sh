# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One packet or peer that has to wait must not hold up the others. The guest's
# clock is its instruction count, so the short deadlines here are exact.

# Five peers without a path use up the interface's room for waiting packets. A
# sixth is still answered.
crowded_out() {
	local n link

	pair connected
	link=$(sysfs b address)
	rule hold a PATH
	for n in 1 2 3 4 5; do
		on a ip neighbour add "10.0.0.10$n" lladdr "${link%??}f$n" dev ib0
		on a ping -nq -c 80 -l 80 -W 0.01 -s 65000 "10.0.0.10$n" 2>/dev/null || true
	done
	expect statistic a tx_drop_unresolved -gt 0
	expect sa_requests a Get PathRecord "dgid=$(adapter_info b gid)" -eq 0
	ping_once b "${IP4[a]}"
	expect sa_requests a Get PathRecord "dgid=$(adapter_info b gid)" -ge 1
}
scenario head-of-line-crowded-out checked guest=icount -- crowded_out

# An ARP reply does not wait behind a packet that needs a connection.
arp_goes_first() {
	pair connected
	# Until the addresses have been announced.
	pause 5
	adapter a counters 0
	rule hold a PATH
	rule drop a REQ
	know a b "${IP4[b]}"
	udp a "${IP4[b]}" 9000
	ping_once b "${IP4[a]}"
	expect counter a ud_tx_arp -eq 0
	rule release a PATH
	pause 0.3
	expect counter a ud_tx_arp -ge 1
	expect statistic a tx_drop_too_big -eq 0
}
scenario head-of-line-arp-goes-first guest=icount -- arp_goes_first

# PATH-4: a passing refusal by the SA does not leave a peer on UD for good.
passing_refusal() {
	pair connected
	rule refuse_reversible a
	set_sysfs b mode datagram
	reach a "${IP4[b]}"
	expect counter a rc_qps -eq 0
	rule clear
	within 20 echo_leaves_by_rc a b
}
scenario head-of-line-passing-refusal guest=icount -- passing_refusal

# CM-10: the passive side too gives up a silent peer after 1.6 s,
# also where every packet has a GRH.
short_retries() {
	pair datagram grh_required=1
	set_sysfs a mode connected
	connect_hosts a b
	set_sysfs b mode connected
	expect statistic b cm_req_sent -eq 0
	adapter a frozen 1
	ping_once b "${IP4[a]}"
	pause 1.5
	expect statistic b tx_drop_no_ack -eq 0
	pause 0.2
	expect statistic b tx_drop_no_ack -eq 1
	expect statistic b tx_errors -eq 0
}
scenario head-of-line-short-retries guest=icount -- short_retries

# An unconnected socket has other destinations, so a dead peer must not block it.
socket_not_blocked() {
	pair connected
	connect_hosts a b
	adapter b frozen 1
	udp a "${IP4[b]}" 60000 10
	expect statistic a tx_drop_no_ack -eq 0
}
scenario head-of-line-socket-not-blocked guest=icount -- socket_not_blocked
