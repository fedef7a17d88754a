# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tcpdump, on the interface and on "any".

# capture NAME TCPDUMP_ARGUMENT...: decode packets into /tmp/NAME.
capture() {
	: >"/tmp/$1.log"
	tcpdump -Z root --immediate-mode -lnt "${@:2}" >"/tmp/$1" 2>"/tmp/$1.log" &
	eventually is count_lines "/tmp/$1.log" '*listening on*' -eq 1
}

captured() { eventually is count_lines "/tmp/$1" "$2" -ge 1; }

tcpdump_decodes() {
	local mode mtu

	node "$1" datagram
	capture link -e -i ib0 'arp or icmp or icmp6'
	capture any -i any -Q in "icmp and src host ${IP4[b]}"
	for mode in datagram connected; do
		set_sysfs n mode "$mode"
		get mtu sysfs n mtu
		answers "${IP4[b]}" "$mtu"
		captured link "Out *10.0.0.4 > 10.0.0.2: ICMP echo request*length $((mtu - 20))"
		captured link "*In *10.0.0.2 > 10.0.0.4: ICMP echo reply*length $((mtu - 20))"
		captured any "ib0 *In *ICMP echo reply*length $((mtu - 20))"
	done
	expect count_lines /tmp/link '*Request who-has 10.0.0.2 tell 10.0.0.4, length 56' -ge 1
	expect count_lines /tmp/link "*Reply 10.0.0.2 is-at $(sysfs b address), length 56" -ge 1
	reach b "${IP6[n]}"
	expect count_lines /tmp/link '*M *neighbor solicitation, who has fd00::4*' -ge 1
	ping_once b 10.0.0.255
	captured link '*B *10.0.0.2 > 10.0.0.255: ICMP echo request*'
}

for driver in stock ours; do
	scenario "tcpdump-$driver" slow systemd modules=real limit=300 -- tcpdump_decodes "$driver"
done
