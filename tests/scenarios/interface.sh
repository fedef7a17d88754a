# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What else tools see of an interface. Each scenario runs on stock as well.

# The link's speed is known while there is carrier.
link_settings() {
	host a "$1" datagram
	expect on a ethtool ib0 =~ 'Speed: Unknown.*Link detected: no'
	subnet_up
	expect on a ethtool ib0 =~ 'Speed: 40000Mb/s.*Duplex: Full.*Port: Other.*Link detected: yes'
	expect sysfs a dev_port -eq 0
}

# Only the GUID can be changed, only while down, and only one that the port has
# gives carrier. Children follow.
address() {
	local old new

	host a "$1" datagram
	subnet_up
	create_child a 8002
	get old sysfs a address
	new=${old%??}ee
	refused 'busy' on a ip link set ib0 address "$new"
	on a ip link set ib0 down
	refused 'Invalid argument' on a ip link set ib0 address "${old:0:12}fe:81${new:17}"
	refused 'Invalid argument' on a ip link set ib0 address "${old:0:36}00:00:00:00:00:00:00:00"
	on a ip link set ib0 address "$new"
	expect sysfs a address = "$new"
	eventually is cat /hosts/a/class/net/ib0.8002/address =~ ':ee$'
	on a ip link set ib0 up
	pause 3
	expect sysfs a carrier -eq 0
	on a ip link set ib0 down
	on a ip link set ib0 address "$old"
	on a ip link set ib0 up
	eventually is sysfs a carrier -eq 1
}

# Settings of virtual functions reach the adapter.
sriov() {
	host a "$1" datagram
	on a ip link set ib0 vf 3 state disable
	on a ip link set ib0 vf 3 node_guid 00:11:22:33:44:55:66:77
	on a ip link set ib0 vf 3 port_guid 00:11:22:33:44:55:66:78
	expect kernel_said 'port 1 vf 3 state 2' -eq 1
	expect kernel_said 'port 1 vf 3 node guid 0011223344556677' -eq 1
	expect kernel_said 'port 1 vf 3 port guid 0011223344556678' -eq 1
}

# With umcast, a group that something else on the port has joined is left to it.
umcast() {
	local before

	host a "$1" datagram
	subnet_up
	on a ip link add link ib0 name twin up type ipoib
	eventually is cat /hosts/a/class/net/twin/carrier -eq 1
	on a ip address add 239.1.1.1/32 dev twin autojoin
	eventually is sa_requests a Set MCMemberRecord ':0f01:0101 ' -eq 1
	pause 3
	get before counter a mcast_attachments
	set_sysfs a umcast 1
	on a ip address add 239.1.1.1/32 dev ib0 autojoin
	on a ip address add 239.1.1.2/32 dev ib0 autojoin
	eventually is sa_requests a Set MCMemberRecord ':0f01:0102 ' -eq 1
	pause 3
	expect counter a mcast_attachments -eq $((before + 1))
}

# as real|stock FUNCTION
as() {
	load_driver "$1" recv_queue_size=64
	if [[ $1 == real ]]; then "$2" ours; else "$2" stock; fi
}

for function in link_settings address sriov umcast; do
	scenario "interface-${function/_/-}" modules=real guest=icount -- as real "$function"
	scenario "interface-${function/_/-}-on-stock" modules=fabric guest=icount -- as stock "$function"
done

# Vendors' scripts set this, and need it to read 0.
enhanced() {
	load_driver real ipoib_enhanced=1
	expect cat /sys/module/ib_ipoib/parameters/ipoib_enhanced -eq 0
}
scenario interface-enhanced modules=real -- enhanced
