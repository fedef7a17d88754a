# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# NetworkManager and systemd-networkd, with fixed addresses and with dnsmasq's.

start_network_manager() {
	configure /run/NetworkManager/conf.d/test.conf <<-END
		[main]
		plugins=keyfile
		no-auto-default=*
		dns=none
		hostname-mode=none
		[keyfile]
		path=/run/NetworkManager/profiles
	END
	rm -rf /run/NetworkManager/profiles
	start_service NetworkManager
}

# add_profile NAME PROPERTY VALUE...
add_profile() {
	nmcli connection add type infiniband con-name "$1" autoconnect no ipv6.method disabled "${@:2}"
}

network_manager() {
	local address

	bare_node "$1"
	peer_child 2
	start_network_manager
	get address sysfs n address
	# Only the last 8 bytes of an address identify the port.
	add_profile large infiniband.mac-address "80:12:34:56${address:11}" \
		transport-mode connected mtu 65520 ip4 10.0.0.4/24
	add_profile small ifname ib0 transport-mode datagram ip4 10.0.0.4/24
	add_profile child ifname ib0.8002 parent ib0 p-key 0x8002 \
		transport-mode connected mtu 9000 ip4 10.0.2.4/24

	nmcli connection up large
	expect sysfs n mode = connected
	answers "${IP4[b]}" 65520
	nmcli connection up small
	expect sysfs n mode = datagram
	answers "${IP4[b]}" 2044
	expect nmcli -g GENERAL.TYPE,GENERAL.DRIVER device show ib0 = $'infiniband\nipoib'

	nmcli connection up child
	expect attribute ib0.8002/mode = connected
	expect attribute ib0.8002/mtu -eq 9000
	answers 10.0.2.2 9000
	nmcli connection delete child
	eventually test ! -e /sys/class/net/ib0.8002
	answers "${IP4[b]}" 2044
}

start_networkd() {
	start_service systemd-networkd.socket
	start_service systemd-networkd
}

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

# Each new client gets the next address, so only a known one gets the first again.
start_dnsmasq() {
	on b dnsmasq --conf-file=/dev/null --port=0 --interface=ib0 --no-ping --dhcp-sequential-ip \
		--dhcp-range=10.0.0.100,10.0.0.199 --dhcp-leasefile=/tmp/leases --user=root \
		--pid-file= --keep-in-foreground --log-facility=- &
}

ask_network_manager() {
	start_network_manager
	add_profile dhcp ifname "$PCI_NAME" transport-mode datagram
	nmcli connection modify dhcp autoconnect yes
}

ask_networkd() {
	configure /run/systemd/network/ib0.network <<-END
		[Match]
		Name=$PCI_NAME
		[Network]
		DHCP=ipv4
	END
	start_networkd
}

# The reload takes the server's interface too, and gives every port a new QPN.
reload_driver() {
	rmmod ib_ipoib
	load_as_ib_ipoib "$1"
	configure_host b connected
	udevadm settle
}

# dhcp DRIVER CLIENT
#
# Without a name from udev, networkd would derive its identity from the QPN too.
dhcp() {
	local before

	bare_node "$1" "$ON_PCI"
	: >/tmp/leases
	start_dnsmasq
	"ask_$2"
	within 100 is ipv4_of "$PCI_NAME" = 10.0.0.100/24
	answers "${IP4[b]}" 2044

	get before attribute "$PCI_NAME/address"
	reload_driver "$1"
	expect attribute "$PCI_NAME/address" != "$before"
	within 100 is ipv4_of "$PCI_NAME" = 10.0.0.100/24
	answers "${IP4[b]}" 2044
	expect count_lines /tmp/leases '* 10.0.0.*' -eq 1
}

for driver in stock ours; do
	scenario "network-manager-$driver" slow systemd modules=real limit=600 -- network_manager "$driver"
	scenario "networkd-$driver" slow systemd modules=real limit=300 -- networkd "$driver"
	scenario "dhcp-network-manager-$driver" slow systemd modules=real limit=600 -- dhcp "$driver" network_manager
	scenario "dhcp-networkd-$driver" slow systemd modules=real limit=300 -- dhcp "$driver" networkd
done
