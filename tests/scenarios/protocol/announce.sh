# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Which addresses are announced, and when. The guest's clock counts instructions, so
# the deadlines are exact. Stock announces nothing.

SWITCH=/sys/module/ib_ipoib/parameters/announce

# An address has had its last announcement by then.
settle() { pause 6; }

three_hosts() {
	host c "$SUBJECT" datagram
	pair datagram
	settle
}

if_ours() { [[ $SUBJECT != ours ]] || "$@"; }
set_conf() { on "$1" eval "echo $4 >/proc/sys/net/ipv$2/conf/$3"; }
conflicts() { statistic "$1" address_conflicts; }

# finds HOST ADDRESS OTHER: HOST's neighbour entry for ADDRESS has OTHER's link address.
finds() { is on "$1" ip neighbour show "$2" =~ "$(sysfs "$3" address)"; }
still_finds() { finds "$@" || fail "$1 no longer has $2 at $3: $SEEN"; }

# remember HOST ADDRESS OTHER: make an entry that an announcement can change.
remember() { on "$1" ip neighbour replace "$2" lladdr "$(sysfs "$3" address)" dev ib0 nud stale; }

replug() {
	adapter "$1" cable 0
	eventually is sysfs "$1" carrier -eq 0
	adapter "$1" cable 1
	sweep
	eventually is sysfs "$1" carrier -eq 1
}

# add_many HOST COUNT: addresses from 10.1.0.1 up, each in a subnet of its own.
add_many() {
	local i

	for ((i = 0; i < $2; i++)); do
		echo "address add 10.1.$((i / 250)).$((i % 250 + 1))/32 dev ib0"
	done >/tmp/addresses
	on "$1" ip -batch /tmp/addresses
}

# Host c is given b's addresses by mistake.
conflict() {
	local address

	three_hosts
	reach a "${IP4[b]}"
	reach a "${IP6[b]}"
	on c ip address add "${IP4[b]}/24" dev ib0
	on c ip address add "${IP6[b]}/64" dev ib0
	settle
	for address in "${IP4[b]}" "${IP6[b]}"; do
		still_finds a "$address" b
		if_ours expect kernel_said "ib0: $address is also in use at $(sysfs b address)" -eq 1
	done
	if_ours expect conflicts c -eq 2
	if_ours expect conflicts b -eq 0

	# Nor does c's answer to a probe draw the traffic, when it is b that asks.
	replug b
	settle
	still_finds a "${IP4[b]}" b
	still_finds a "${IP6[b]}" b
	if_ours expect conflicts b -eq 2
}

# hides SETTING VALUE ADDRESS [OPTION...]: with that setting, c says nothing of the address.
hides() {
	set_conf c 4 "$1" "$2"
	remember a "${3%/*}" b
	adapter c counters 0
	on c ip address add "${@:3}" dev ib0
	settle
	still_finds a "${3%/*}" b
	expect counter c ud_tx_arp -eq 0
}

# Nobody answers for these addresses, so only c's settings keep it silent.
hidden() {
	three_hosts
	hides all/arp_ignore 8 10.0.0.50/24
	set_conf c 4 all/arp_ignore 0
	hides ib0/arp_ignore 3 10.0.1.51/32 scope host
	hides ib0/arp_ignore 2 10.0.1.52/32
	hides ib0/arp_ignore 8 10.0.0.53/24
	replug c
	settle
	still_finds a 10.0.0.53 b
	on c ip link set ib0 arp off
	hides ib0/arp_ignore 0 10.0.0.54/24
	on c ip link set ib0 arp on

	set_conf c 4 ib0/arp_ignore 2
	remember a 10.0.0.55 b
	on c ip address add 10.0.0.55/32 dev ib0
	settle
	still_finds a 10.0.0.55 "$(differs c b)"
}

# only_new COUNT: an address is added to that many.
only_new() {
	pair datagram
	add_many b "$1"
	settle
	settle
	adapter b counters 0
	on b ip address add 10.0.0.50/24 dev ib0
	settle
	expect counter b ud_tx_arp -eq "$(differs 4 0)"
	expect counter b ud_tx_nd -eq 0
	adapter b counters 0
	on b ip address add fd00::50/64 dev ib0
	settle
	expect counter b ud_tx_arp -eq 0
	expect counter b ud_tx_nd -eq "$(differs 4 0)"
}

for driver in ours stock; do
	scenario "announce-conflict-$driver" compat modules=real guest=icount -- as "$driver" conflict
	scenario "announce-hidden-$driver" slow modules=real guest=icount -- as "$driver" hidden
	scenario "announce-only-new-$driver" slow modules=real guest=icount -- as "$driver" only_new 1500
done

# The carrier returns to 1500 addresses. The last is announced in time, and a receiver
# whose 64 buffers are refilled only once a millisecond loses nothing. The debug kernel is
# too slow for this deadline, since all three hosts share its one CPU.
many() {
	three_hosts
	add_many b 1500
	settle
	settle
	on a ethtool -C ib0 rx-usecs 1000 rx-frames 1000
	remember a 10.1.5.250 c
	adapter a counters 0
	replug b
	start_clock
	by 5000 finds a 10.1.5.250 b
	settle
	expect counter a ud_rx_empty -eq 0
}
scenario announce-many slow debian modules=real guest=icount -- as ours many

# Every conflict is counted, but few are logged.
many_conflicts() {
	pair datagram
	add_many a 40
	settle
	add_many b 40
	settle
	expect conflicts b -eq 40
	expect kernel_said 'is also in use' -ge 1
	expect kernel_said 'is also in use' -le 10
}
scenario announce-many-conflicts slow modules=real guest=icount -- as ours many_conflicts

switched_off() {
	pair datagram
	settle
	if_ours eval "echo 0 >$SWITCH"
	adapter b counters 0
	on b ip address add 10.0.0.50/24 dev ib0
	on b ip address add fd00::50/64 dev ib0
	replug b
	settle
	expect counter b ud_tx_arp -eq 0
	expect counter b ud_tx_nd -eq 0

	# It also silences an address that has been probed for.
	if_ours eval "echo 1 >$SWITCH"
	on b ip address add 10.0.0.51/24 dev ib0
	if_ours eventually is counter b ud_tx_arp -eq 1
	if_ours eval "echo 0 >$SWITCH"
	settle
	expect counter b ud_tx_arp -eq "$(differs 1 0)"
}
scenario announce-switched-off slow modules=real guest=icount -- as ours switched_off

# Twelve delays from a range of 900 ms, read every 50 ms, fail this once in a million runs.
jitter() {
	local i took least=9999 most=0

	pair datagram
	for ((i = 50; i < 62; i++)); do
		settle
		adapter b counters 0
		on b ip address add "10.0.0.$i/24" dev ib0
		start_clock
		by 1300 is counter b ud_tx_arp -ge 1
		get took elapsed_ms
		least=$((took < least ? took : least)) most=$((took > most ? took : most))
	done
	expect echo $((most - least)) -ge 150
}
scenario announce-jitter slow modules=real guest=icount -- as ours jitter

# second_port HOST NAME: give HOST another interface on the same link.
second_port() {
	local interface

	add_adapter spare
	get interface interface_on spare "$SUBJECT"
	ip link set "$interface" netns "${NAMESPACE[$1]}" name "$2"
}

# Linux answers for an address on all of a host's interfaces. That is no conflict.
two_ports() {
	second_port b ib1
	on b ip link set ib1 up
	three_hosts
	remember a 10.0.0.50 c
	adapter spare counters 0
	on b ip address add 10.0.0.50/24 dev ib0
	start_clock
	by 5000 finds a 10.0.0.50 b
	expect counter spare ud_tx_arp -ge 1
	expect conflicts b -eq 0
}
scenario announce-two-ports slow modules=real guest=icount -- as ours two_ports

# The kernel's duplicate address detection comes first, and its verdict stands.
with_dad() {
	three_hosts
	set_conf c 6 ib0/accept_dad 1
	reach a "${IP6[b]}"
	remember a fd00::50 b
	on c ip address add "${IP6[b]}/64" dev ib0
	on c ip address add fd00::50/64 dev ib0
	start_clock
	by 5000 finds a fd00::50 c
	settle
	expect on c ip address show ib0 =~ "${IP6[b]}/64 scope global dadfailed"
	still_finds a "${IP6[b]}" b
}
scenario announce-with-dad slow modules=real guest=icount -- as ours with_dad

# A bond's member has no address, and this bond does not watch its carrier. Host a's port
# has no event either, since OpenSM reloads its groups.
member_lid() {
	load_bonding
	rm -f /tmp/opensm-sa.dump
	restart_sm '' 'sa_db_dump TRUE' 'dump_files_dir /tmp'
	host a "$SUBJECT" datagram
	second_port b member
	on b ip -batch - <<-END
		link add ib0 type bond mode active-backup miimon 0
		link set member master ib0
		address add ${IP4[b]}/24 dev ib0
		link set ib0 up
	END
	subnet_up
	reach a "${IP4[b]}"
	settle
	sweep
	eventually grep -q "$(adapter_info spare port_guid)" /tmp/opensm-sa.dump
	pause 1
	# The entry cannot fail, so only a multicast from the member can mend the path.
	know a b "${IP4[b]}"
	know b a "${IP4[a]}"
	give_lid spare 514 'sa_db_file /tmp/opensm-sa.dump' 'no_clients_rereg TRUE'
	start_clock
	by 5000 answers a "${IP4[b]}"
	on b ip link delete ib0
}
scenario announce-member-lid slow debian modules=real,bonding guest=icount -- as ours member_lid

# probing HOST INTERFACE [ADAPTER]: give it addresses, and wait for the first ARP probe.
probing() {
	adapter "${3:-$1}" counters 0
	on "$1" ip -batch - <<-END
		link set $2 up
		address add 10.0.0.50/24 dev $2
		address add fd00::50/64 dev $2
	END
	eventually is counter "${3:-$1}" ud_tx_arp -ge 1
}

a_sends() { on a send_frame cooked "$1" "$(sysfs b address | tr -d :)" "$2"; }

# advertisement OPTIONS [HOP_LIMIT [ERROR]]: in hex, for fd00::50. ERROR spoils its checksum.
advertisement() {
	local ip=fd000000000000000000000000000050 len=$((24 + ${#1} / 2)) i
	local words=$ip$ip$ip$1 sum=$((len + 58 + 0x8800 + 0x2000 + ${3:-0}))

	for ((i = 0; i < ${#words}; i += 4)); do
		sum=$((sum + 0x${words:i:4}))
	done
	printf '60000000%04x3a%02x%s8800%04x20000000%s\n' \
		"$len" "${2:-255}" "$ip$ip" $((0xffff - sum % 0xffff)) "$ip$1"
}

# Neither another host's probe nor a malformed packet is a claim. Well-formed ones are.
claims() {
	local from nobody=0000000000000000000000000000000000000000

	host a stock datagram
	host b ours datagram
	subnet_up
	settle
	from=$(sysfs a address | tr -d :)
	reach a "${IP4[b]}"
	probing b ib0
	a_sends 0806 "0020080014040001${from}00000000${nobody}0a000032"
	a_sends 0806 "0020080014040002${from}0a0000"
	a_sends 0806 "0001080006040002${from}0a000032${nobody}00000000"
	a_sends 86dd "$(advertisement "02000000$from")"
	a_sends 86dd "$(advertisement "02030000${from%????}")"
	a_sends 86dd "$(advertisement "02030000$from" 254)"
	a_sends 86dd "$(advertisement "02030000$from" 255 1)"
	pause 0.1
	expect conflicts b -eq 0
	a_sends 0806 "0020080014040002${from}0a000032${nobody}00000000"
	a_sends 86dd "$(advertisement "0e0100000000000002030000$from")"
	eventually is conflicts b -eq 2
}
scenario announce-claims slow guest=icount -- claims

# The interface goes away in every manner while it probes. The kernel complains of a
# handler that is left behind, and kmemleak of an address.
teardown() {
	pair datagram
	settle
	netlink_child b child
	probing b child
	on b ip link delete child

	start_container box
	probing b ib0
	on b ip link set ib0 netns "${NAMESPACE[box]}" name moved
	adapter b counters 0
	settle
	expect counter b ud_tx_arp -eq 0
	probing box moved b
	kill "${NAMESPACE[box]}"
	eventually is counter b mcast_attachments -eq 0

	probing a ib0
	remove_adapter a
	host c "$SUBJECT" datagram
	sweep
	settle
	probing c ib0
	rmmod ib_ipoib
	settle
}
scenario announce-teardown compat checked modules=real guest=icount -- as ours teardown
