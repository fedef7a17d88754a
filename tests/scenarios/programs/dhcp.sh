# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# dnsmasq's leases, for NetworkManager and for systemd-networkd.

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
	scenario "dhcp-network-manager-$driver" slow systemd modules=real limit=600 -- dhcp "$driver" network_manager
	scenario "dhcp-networkd-$driver" slow systemd modules=real limit=300 -- dhcp "$driver" networkd
done
