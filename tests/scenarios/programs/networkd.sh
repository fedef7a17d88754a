# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# systemd-networkd, with fixed addresses.

# networkd_child NAME P_KEY MODE MTU ADDRESS [NETDEV_SETTING]
networkd_child() {
	configure "/run/systemd/network/$1.netdev" <<-END
		[NetDev]
		Name=$1
		Kind=ipoib
		${6-}
		[IPoIB]
		PartitionKey=$2
		Mode=$3
		IgnoreUserspaceMulticastGroups=yes
	END
	configure "/run/systemd/network/$1.network" <<-END
		[Match]
		Name=$1
		[Link]
		MTUBytes=$4
		[Network]
		Address=$5/24
	END
}

# systemd 252 reads [IPoIB] only in .netdev files, so it sets no parent's mode.
networkd() {
	bare_node "$1"
	peer_child 2
	peer_child 3
	configure /run/systemd/network/ib0.network <<-END
		[Match]
		Name=ib0
		Driver=ib_ipoib
		[Network]
		Address=10.0.0.4/24
		IPoIB=storage
		IPoIB=backup
	END
	networkd_child storage 0x8002 connected 9000 10.0.2.4 MACAddress=none
	networkd_child backup 0x8003 datagram 1500 10.0.3.4
	start_networkd
	within 60 is ipv4_of ib0 = 10.0.0.4/24
	answers "${IP4[b]}" 2044

	within 60 is ipv4_of storage = 10.0.2.4/24
	expect ip -details link show storage =~ 'mtu 9000 .*pkey 0x8002 mode connected umcast 0*1'
	answers 10.0.2.2 9000

	# By default networkd invents a GUID. Stock joins with it, and is refused.
	if [[ $1 == stock ]]; then
		eventually is kernel_said 'backup: multicast join failed' -ge 1
		expect attribute backup/carrier -eq 0
	else
		within 60 is ipv4_of backup = 10.0.3.4/24
		answers 10.0.3.2 1500
	fi
	expect ip -details link show backup =~ 'mtu 1500 .*pkey 0x8003 mode datagram'
}

for driver in stock ours; do
	scenario "networkd-$driver" slow systemd modules=real limit=300 -- networkd "$driver"
done
