# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The programs that an operator runs by hand.

iproute2() {
	local address

	node "$1" datagram
	expect link_field ib0 '"\(.link_type) \(.mtu) \(.operstate) \(.txqlen) \(.flags | join(","))"' = \
		'infiniband 2044 UP 256 BROADCAST,MULTICAST,UP,LOWER_UP'
	expect link_field ib0 '.linkinfo | "\(.info_kind) \(.info_data.key) \(.info_data.mode)"' = \
		'ipoib 0xffff datagram'
	expect link_field ib0 .broadcast = 00:ff:ff:ff:ff:12:40:1b:ff:ff:00:00:00:00:00:00:ff:ff:ff:ff
	expect ip maddress show ib0 =~ 'link  00:ff:ff:ff:ff:12:40:1b:ff:ff:(00:){9}01'
	answers "${IP4[b]}" 2044
	get address sysfs b address
	expect ip neighbour show "${IP4[b]}" =~ "lladdr $address"
	expect link_field ib0 '.stats64 | [.rx.bytes, .tx.bytes] | min' -ge 2044

	ip link set ib0 type ipoib mode connected umcast 1
	expect ip -details link show ib0 =~ 'mtu 65520 .*pkey 0xffff mode connected umcast 0*1'
	answers "${IP4[b]}" 65520
	refused 'rror' ip link set ib0 mtu 65521

	peer_child 2
	ip link add link ib0 name storage up type ipoib pkey 0x8002
	ip address add 10.0.2.4/24 dev storage
	expect link_field storage '"\(.link) \(.linkinfo.info_data.key)"' = 'ib0 0x8002'
	eventually is attribute storage/carrier -eq 1
	answers 10.0.2.2 2044
	ip link delete storage
	refused 'does not exist' ip link show storage
}

ethtool_queries() {
	local name

	node "$1" datagram rate=4xEDR
	answers "${IP4[b]}" 2044
	expect ethtool -i ib0 =~ $'^driver: ib_ipoib\n.*bus-info: simfab-n\n'
	expect ethtool ib0 =~ 'Speed: 100000Mb/s.*Duplex: Full.*Port: Other.*Link detected: yes'
	expect ethtool -k ib0 =~ 'rx-checksumming: on.*tx-checksum-ipv4: on.*tx-tcp-segmentation: on'
	expect ethtool -k ib0 =~ 'vlan-challenged: on'
	ethtool -K ib0 tso off gro off
	expect ethtool -k ib0 =~ 'tx-tcp-segmentation: off.*generic-receive-offload: off'
	ethtool -C ib0 rx-usecs 12 rx-frames 34
	expect ethtool -c ib0 =~ $'rx-usecs:.12\nrx-frames:.34\n'
	ethtool -S ib0 >/tmp/statistics
	for name in {rx,tx}_{packets,bytes}; do
		expect field /tmp/statistics "$name" -gt 0
	done
	for name in tx_errors {rx,tx}_dropped multicast; do
		expect field /tmp/statistics "$name" -ge 0
	done
	adapter n cable 0
	eventually is ethtool ib0 =~ 'Speed: Unknown!.*Link detected: no'
}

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

arping_probes() {
	local address

	node "$1" connected
	get address sysfs b address
	# The first request is broadcast, and the second goes to the address learnt.
	expect arping -I ib0 -c 2 -w 30 "${IP4[b]}" =~ \
		"Unicast reply from 10.0.0.2 \[${address^^}\].*\(1 broadcast.*Received 2 "
	refused 'Received 1 response' arping -D -I ib0 -c 1 -w 30 "${IP4[b]}"
	arping -q -D -I ib0 -c 1 10.0.0.77

	# An announcement corrects a neighbour's entry.
	ip address add 10.0.0.77/24 dev ib0
	on b ip neighbour add 10.0.0.77 lladdr "$address" nud stale dev ib0
	arping -q -U -I ib0 -c 1 10.0.0.77
	get address sysfs n address
	eventually is on b ip neighbour show 10.0.0.77 =~ "lladdr $address"
}

metric() { awk -v name="$1" '$1 == name { printf "%.0f\n", $2 }' /tmp/metrics; }

# scrape HOST ADDRESS
scrape() {
	local collector

	on "$1" wget -q -O /tmp/metrics "http://$2:9100/metrics"
	for collector in arp ethtool netclass netdev; do
		expect metric "node_scrape_collector_success{collector=\"$collector\"}" = 1
	done
	expect metric 'promhttp_metric_handler_errors_total{cause="gathering"}' = 0
}

node_exporter() {
	local changes name ib0='{device="ib0"}'

	node "$1" datagram rate=4xEDR
	prometheus-node-exporter --log.level=error --collector.disable-defaults \
		--collector.{arp,ethtool,netclass,netdev} &
	within 100 listening n 9100
	answers "${IP4[b]}" 2044
	scrape b "${IP4[n]}"
	expect metric "node_network_up$ib0" = 1
	expect metric "node_network_protocol_type$ib0" = 32
	expect metric "node_network_speed_bytes$ib0" = 12500000000
	expect metric "node_arp_entries$ib0" = 1
	expect count_lines /tmp/metrics 'node_ethtool_info{*device="ib0",driver="ib_ipoib"*' -eq 1
	for name in network_{receive,transmit} ethtool_{received,transmitted}; do
		expect metric "node_${name}_bytes_total$ib0" -ge 2044
	done
	for name in receive transmit; do
		expect metric "node_network_${name}_errs_total$ib0" = 0
	done

	get changes metric "node_network_carrier_changes_total$ib0"
	adapter n cable 0
	eventually is sysfs n carrier -eq 0
	scrape n 127.0.0.1
	expect metric "node_network_carrier$ib0" = 0
	expect metric "node_network_carrier_changes_total$ib0" = $((changes + 1))
}

for driver in stock ours; do
	scenario "iproute2-$driver" slow systemd modules=real limit=300 -- iproute2 "$driver"
	scenario "ethtool-$driver" slow systemd modules=real limit=300 -- ethtool_queries "$driver"
	scenario "tcpdump-$driver" slow systemd modules=real limit=300 -- tcpdump_decodes "$driver"
	scenario "arping-$driver" slow systemd modules=real limit=300 -- arping_probes "$driver"
	scenario "node-exporter-$driver" slow systemd modules=real limit=300 -- node_exporter "$driver"
done
