# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# ethtool's queries and settings.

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

for driver in stock ours; do
	scenario "ethtool-$driver" slow systemd modules=real limit=300 -- ethtool_queries "$driver"
done
