# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What an administrator can set, with good values and bad, on the real build and,
# where it has the same setting, on stock.

# loaded_pair ours|stock PARAMETER...
loaded_pair() {
	load_driver "${1/ours/real}" "${@:2}"
	host a "$1" default
	host b "$1" default
	subnet_up
}

link_details() { on "$1" ip -details link show ib0; }
set_link() { on a ip link set ib0 "$@"; }
write_raw() { printf %s "$3" >"/hosts/$1/class/net/ib0/$2"; }
parameter() { echo "$(<"/sys/module/ib_ipoib/parameters/$1")"; }

# The mode, by sysfs and by netlink. The MTU has followed when the call returns.
mode() {
	local junk

	pair default
	expect sysfs a mode = datagram
	expect sysfs a pkey = 0xffff
	expect link_details a =~ 'ipoib pkey 0xffff mode datagram'

	set_link type ipoib mode connected
	expect sysfs a mtu -eq 65520
	expect sysfs a mode = connected
	set_sysfs b mode connected
	expect sysfs b mtu -eq 65520
	expect link_details b =~ 'maxmtu 65520 .*mode connected'
	connect_hosts a b
	pings a "${IP4[b]}" 2 65492 whole

	for junk in '' junk connectedx 'connected datagram' 1; do
		refused 'Invalid argument' set_sysfs a mode "$junk"
	done
	refused 'Permission denied' set_sysfs a pkey 0x8001
	expect sysfs a mode = connected
	if [[ $SUBJECT == ours ]]; then
		write_raw a mode datagram
	else
		refused 'Invalid argument' write_raw a mode datagram
	fi
	expect sysfs a mode = "$(differs datagram connected)"

	set_link type ipoib mode datagram
	expect sysfs a mtu -eq 2044
	reach a "${IP4[b]}" 5000
}
scenario control-mode main modules=real -- as ours mode
scenario control-mode-on-stock verbs debian modules=fabric -- as stock mode

# MTU-1: the limits of the MTU in each mode.
mtu() {
	pair default
	expect sysfs a mtu -eq 2044
	set_link mtu 72
	refused 'Invalid argument' set_link mtu 4093
	refused "$(differs 'mtu less than device minimum' 'Invalid argument')" set_link mtu 71
	expect sysfs a mtu -eq 72
	# What the port can do but the group cannot is capped.
	set_link mtu 4092
	expect sysfs a mtu -eq 2044

	set_sysfs a mode connected
	refused 'mtu greater than device maximum' set_link mtu 65521
	set_link mtu 9000
	expect sysfs a mtu -eq 9000
	connect_hosts a b
	pings a "${IP4[b]}" 2 8972 whole
	# NetworkManager writes the mode on every activation.
	set_sysfs a mode connected
	expect sysfs a mtu -eq 9000

	set_link mtu 1500
	set_sysfs a mode datagram
	expect sysfs a mtu -eq 1500
}
scenario control-mtu modules=real -- as ours mtu
scenario control-mtu-on-stock verbs debian modules=fabric -- as stock mtu

# CSUM-1: the words that csum_mode takes.
csum_mode() {
	local word

	load_driver real
	host a ours default
	for word in software bypass hardware auto; do
		set_sysfs a csum_mode "$word"
		expect sysfs a csum_mode = "$word"
	done
	write_raw a csum_mode ByPass
	expect sysfs a csum_mode = bypass
	for word in '' junk soft autox 'auto software' 0; do
		refused 'Invalid argument' set_sysfs a csum_mode "$word"
	done
	expect sysfs a csum_mode = bypass
}
scenario control-csum-mode modules=real -- csum_mode

# default_mode=connected starts in that mode, at the broadcast group's MTU.
default_mode() {
	loaded_pair ours default_mode=Connected
	expect sysfs a mode = connected
	eventually is sysfs a mtu -eq 2044
	connect_hosts a b
	transfer a b 4 256
}
scenario control-default-mode modules=real -- default_mode

# The queue sizes take effect.
parameters() {
	loaded_pair "$1" send_queue_size=200 recv_queue_size=20 max_nonsrq_conn_qp=4
	# Sizes are rounded up to a power of two.
	expect parameter send_queue_size -eq 256
	expect parameter recv_queue_size -eq 32
	expect counter a ud_recv_posted -le 32
	expect sysfs a tx_queue_len -eq 512
	transfer a b 4 256
}
scenario control-parameters verbs modules=real -- parameters ours
scenario control-parameters-on-stock verbs debian modules=fabric -- parameters stock

# A line of name, permissions and value for each parameter.
list_parameters() {
	local file

	for file in /sys/module/ib_ipoib/parameters/*; do
		echo "${file##*/} $(stat -c %a "$file") $(<"$file")"
	done
}

module_tags() { strings "$1" | grep -E '^(name|alias)=' | sort; }

# Ours has each parameter of this kernel's stock, with the same default, and those
# of other builds. Vendors' scripts set ipoib_enhanced, and read it back.
module() {
	local driver

	expect module_tags /built/ib_ipoib.ko = "$(module_tags /modules/stock.ko)"
	for driver in stock real; do
		load_driver "$driver"
		list_parameters >"/tmp/$driver"
		rmmod ib_ipoib
		load_driver "$driver" send_queue_size=1 recv_queue_size=1
		expect parameter send_queue_size -eq 128
		expect parameter recv_queue_size -eq 2
		rmmod ib_ipoib
	done
	expect count_lines /tmp/stock '*_queue_size *' -eq 2
	expect grep -cxFf /tmp/stock /tmp/real -eq "$(wc -l </tmp/stock)"

	load_driver real ipoib_enhanced=0 {,mcast_,data_,cm_data_}debug_level=1
	expect kernel_said 'unknown parameter' -eq 0
	expect parameter ipoib_enhanced -eq 0
	expect cat /sys/module/ib_ipoib/version =~ '^[0-9]+\.[0-9]+\.[0-9]+-ipoib-ng$'
}
scenario control-module main modules=real -- module

# Without an SRQ, peers beyond max_nonsrq_conn_qp are still reached.
connection_limit() {
	local name

	load_driver real max_nonsrq_conn_qp=1 recv_queue_size=64
	host a ours connected srq=0
	host b ours connected
	host c ours connected
	subnet_up
	connect_hosts a b
	for name in c b; do
		reach a "${IP4[$name]}"
		transfer a "$name" 4 128
	done
	eventually is counter a rc_qps -eq 1
}
scenario control-connection-limit verbs modules=real -- connection_limit

# At that limit a connection gives way to another peer once it has been idle for 5 s.
connection_evicted() {
	load_driver trial max_nonsrq_conn_qp=1 recv_queue_size=64
	host a ours connected srq=0
	host b ours connected
	host c ours connected
	subnet_up
	know a b "${IP4[b]}" 80
	know b a "${IP4[a]}" 80
	connect_hosts a b
	pause 6
	connect_hosts a c
	eventually is counter a rc_qps -eq 1
	eventually is counter b rc_qps -eq 0
	transfer a c 4 128
	transfer a b 4 128
}
scenario control-connection-evicted verbs checked guest=icount -- connection_evicted

# Stock has no other way in, so its connection stays however idle it is.
stock_keeps_connection() {
	load_driver trial max_nonsrq_conn_qp=1 recv_queue_size=64
	host a ours datagram srq=0
	host b stock connected
	host c ours connected
	subnet_up
	connect_hosts b a
	pause 6
	reach c "${IP4[a]}"
	eventually is cm_messages a c REJ -ge 1
	expect statistic a cm_closed -eq 0
	pings b "${IP4[a]}" 3
}
scenario control-stock-keeps-connection verbs guest=icount -- stock_keeps_connection

# CM-1: a host that can accept no connection does not show the RC flag.
no_connections() {
	load_driver real max_nonsrq_conn_qp=0
	host a ours default srq=0
	expect sysfs a address =~ '^00:'
	refused 'Invalid argument' set_sysfs a mode connected
}
scenario control-no-connections verbs modules=real -- no_connections

# The trial build and stock share each port, with an interface each.
beside_stock() {
	load_driver stock recv_queue_size=64
	host a ours datagram
	expect interface_on a stock =~ '^ib[0-9]+$'
	expect link_details a =~ 'ipoib_trial'
	expect counter a ud_qps -eq 2
}
scenario control-trial-beside-stock -- beside_stock

# Small datagrams go inline unless ud_inline was off when the link started.
ud_inline() {
	load_driver trial ud_inline=0
	host a ours datagram profile=mlx5
	host b stock datagram
	subnet_up
	exchange a b 2044 64
	expect counter a ud_tx_csum_offload -gt 0
	expect counter a ud_tx_inline -eq 0

	echo 1 >/sys/module/ib_ipoib_trial/parameters/ud_inline
	set_link down
	set_link up
	await_link a
	reach a "${IP4[b]}"
	expect counter a ud_tx_inline -gt 0
}
scenario control-ud-inline -- ud_inline
