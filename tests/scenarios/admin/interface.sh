# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What else tools see of an interface. Each scenario runs on stock as well. In the
# first namespace, ib0 is on OpenSM's adapter.

permissions() { (cd "/hosts/a/class/net/$1" && stat -c %a "${@:2}" | xargs); }

# What a port gets before anybody configures it.
new_interface() {
	local gid

	add_adapter a
	get gid adapter_info a gid
	expect interface_on a "$SUBJECT" = ib1
	expect ip -details link show ib1 =~ \
		'<BROADCAST,MULTICAST> mtu 4092 .* state DOWN .* qlen 256.* maxmtu 65520 .*ipoib pkey 0xffff mode datagram umcast 0+ '
	ip link set ib1 netns "${NAMESPACE[a]}" name ib0
	expect sysfs a type -eq 32
	expect sysfs a addr_len -eq 20
	expect sysfs a iflink -eq "$(sysfs a ifindex)"
	expect echo "$(sysfs a address | tr -d :)" =~ "^80[0-9a-f]{6}${gid//:/}\$"
	expect sysfs a broadcast = 00:ff:ff:ff:ff:12:40:1b:ff:ff:00:00:00:00:00:00:ff:ff:ff:ff
	expect sysfs a dev_id = 0x0
	expect sysfs a dev_port = 0
	exists a ib0/device/infiniband/a
	expect permissions ib0 mode pkey umcast create_child delete_child dev_id dev_port \
		= '644 444 644 200 200 444 444'

	set_sysfs a umcast 7
	expect sysfs a umcast = 1
	if [[ $SUBJECT == ours ]]; then
		refused 'Invalid argument' set_sysfs a umcast on
	else
		set_sysfs a umcast on
	fi
	expect sysfs a umcast = "$(differs 1 0)"
	on a ip link set ib0 type ipoib pkey 0x8002 umcast 1
	expect sysfs a umcast = 1
	expect sysfs a pkey = 0xffff
	on a ip link delete ib0
	exists a ib0
}

# The adapter cannot moderate, and the values are kept all the same. The link's
# speed is known while there is carrier.
link_settings() {
	host a "$SUBJECT" datagram profile=plain rate=4xFDR
	expect on a ethtool -i ib0 =~ \
		"^driver: ib_ipoib.version: $(differs '[0-9.]+-ipoib-ng' "$(uname -r | tr + .)").firm.*bus-info: simfab-a"
	on a ethtool -C ib0 rx-usecs 65535 rx-frames 9
	refused "$(differs 'must be 65535 or less' 'Invalid argument')" \
		on a ethtool -C ib0 rx-frames 65536
	refused 'cannot modify an unsupported parameter' on a ethtool -C ib0 tx-usecs 1
	expect on a ethtool -c ib0 =~ 'rx-usecs:.65535.rx-frames:.9'
	expect on a ethtool -T ib0 =~ "Capabilities:..$(differs software-transmit.. '')software-receive"

	expect on a ethtool ib0 =~ 'Speed: Unknown.*Duplex: Unknown.*Link detected: no'
	subnet_up
	expect on a ethtool ib0 =~ \
		'Speed: 56000Mb/s.*Duplex: Full.*Auto-negotiation: on.*Port: Other.*PHYAD: 255.*detected: yes'
	refused 'Operation not supported' on a ethtool -s ib0 speed 10000
	expect sysfs a speed -eq 56000
}

features() {
	local feature

	host a "$SUBJECT" datagram profile=mlx4
	on a ethtool -k ib0 | tr -d '\t' >/tmp/features
	for feature in vlan-challenged highdma scatter-gather generic-{segmentation,receive}-offload \
		rx-checksumming tx-checksum-ipv4 tx-tcp-segmentation; do
		expect field /tmp/features "$feature" = on
	done
	set_sysfs a mode connected
	expect on a ethtool -k ib0 =~ "tx-checksum-ipv4: $(differs on off).*tx-tcp-segmentation: $(differs on off)"
	on a ethtool -K ib0 gro off rx off
	expect on a ethtool -k ib0 =~ 'rx-checksumming: off.*generic-receive-offload: off'
}

broadcast_joins() { sa_requests a Set MCMemberRecord 'ffff:ffff join_state=1 '; }

# Carrier comes without help, and outlasts the subnet manager. A new one is told
# of every group again.
carrier() {
	local changes joins

	host a "$SUBJECT" datagram cable=0
	host b "$SUBJECT" datagram
	expect sysfs a carrier -eq 0
	adapter a cable 1
	subnet_up
	reach a "${IP4[b]}"

	get changes sysfs a carrier_changes
	get joins broadcast_joins
	stop_sm
	pause 20
	pings a "${IP4[b]}" 3
	start_sm
	eventually is broadcast_joins -gt "$joins"
	on a ip neighbour flush dev ib0
	reach a "${IP4[b]}"
	expect sysfs a carrier_changes -eq "$changes"
}

# A port that is given another LID joins afresh.
new_lid() {
	local changes

	pair datagram
	reach b "${IP4[a]}"
	get changes sysfs a carrier_changes
	stop_sm
	echo "$(adapter_info a port_guid) 0x0123 0x0123" >/tmp/opensm.cache/guid2lid
	start_sm
	expect adapter_info a lid -eq $((0x123))
	eventually is sysfs a carrier_changes -ge $((changes + 2))
	reach b "${IP4[a]}"
}

# The parent takes the P_Key of the first slot. A child keeps its own.
first_pkey() {
	pair datagram
	create_child a 8003
	on a ip link set ib0.8003 up
	eventually is net a ib0.8003/carrier -eq 1
	touch /tmp/opensm.changed
	sed -i 's/0x0002,ipoib/&,indx0/' /tmp/partitions.conf
	sweep
	eventually is sysfs a pkey = 0x8002
	eventually is sysfs a broadcast = 00:ff:ff:ff:ff:12:40:1b:80:02:00:00:00:00:00:00:ff:ff:ff:ff
	reach a "${IP4[b]}"
	expect net a ib0.8003/pkey = 0x8003
	eventually is net a ib0.8003/carrier -eq 1
}

# A parent outlives the namespace that it was moved to.
namespace_ends() {
	add_adapter a
	start_container pod
	ip link add link ib1 name child netns "${NAMESPACE[pod]}" type ipoib
	ip link set ib1 netns "${NAMESPACE[pod]}"
	kill -KILL "${NAMESPACE[pod]}"
	eventually test -e /sys/class/net/ib1
	eventually is count_lines /proc/net/dev '*child:*' -eq "$(differs 0 1)"
}

# Only the GUID can be changed, only while down, and only one that the port has
# gives carrier. Children follow.
address() {
	local old new

	host a "$SUBJECT" datagram
	subnet_up
	create_child a 8002
	get old sysfs a address
	new=${old%??}ee
	refused 'Device or resource busy' on a ip link set ib0 address "$new"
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

# Settings of virtual functions reach the adapter, and its answers come back.
sriov() {
	host a "$SUBJECT" datagram vfs=4
	on a ip link set ib0 vf 3 state disable
	on a ip link set ib0 vf 3 node_guid 00:11:22:33:44:55:66:77
	on a ip link set ib0 vf 3 port_guid 00:11:22:33:44:55:66:78
	expect kernel_said 'port 1 vf 3 state 2' -eq 1
	expect kernel_said 'port 1 vf 3 node guid 0011223344556677' -eq 1
	expect kernel_said 'port 1 vf 3 port guid 0011223344556678' -eq 1
	refused 'Invalid argument' on a ip link set ib0 vf 4 state disable

	adapter a vfs '3 11 22 3333 4444'
	expect on a ip -statistics link show ib0 =~ \
		'vf 3 .*NODE_GUID 00:11:22:33:44:55:66:77, PORT_GUID 00:11:22:33:44:55:66:78, link-state disable.* 3333 +11 .* 4444 +22'
}

virtual_function() {
	local address

	host a "$SUBJECT" datagram vf=1
	on a ip link set ib0 down
	get address sysfs a address
	refused 'not supported' on a ip link set ib0 address "${address%??}ee"
	refused 'not supported' on a ip link set ib0 vf 0 state disable
}

# Each port has an interface, which udev tells apart by these files. Host b gets
# the second.
two_ports() {
	host a "$SUBJECT" datagram ports=2
	expect cat /sys/class/net/ib2/dev_{port,id} = $'1\n0x1'
	expect sysfs a dev_port = 0
	expect sysfs a dev_id = 0x0
	ip link set ib2 netns "${NAMESPACE[b]}" name ib0 up
	on b ip address add "${IP4[b]}/24" dev ib0
	on b ip link add link ib0 name child type ipoib
	expect net b child/dev_port = 0
	expect net b child/dev_id = 0x0
	expect echo "$(sysfs b address | tr -d :)" =~ "$(adapter_info a/port2 gid | tr -d :)\$"
	expect readlink -f /hosts/b/class/net/ib0/device =~ /simfab-a$
	subnet_up
	reach a "${IP4[b]}"

	adapter a/port2 cable 0
	eventually is sysfs b carrier -eq 0
	expect sysfs a carrier_up_count -eq 1
	expect sysfs a carrier -eq 1
}

# With umcast, a group that something else on the port has joined is left to it.
umcast() {
	local before

	host a "$SUBJECT" datagram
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

for function in new_interface link_settings features carrier new_lid first_pkey namespace_ends \
	address sriov virtual_function two_ports umcast; do
	name=interface-${function//_/-}
	tags=()
	[[ $function != sriov && $function != two_ports ]] || tags=(verbs)
	scenario "$name" "${tags[@]}" modules=real guest=icount -- as ours "$function"
	[[ $function != first_pkey && $function != address ]] || tags=(verbs)
	scenario "$name-on-stock" "${tags[@]}" debian modules=fabric guest=icount -- as stock "$function"
done

no_netpoll() {
	local interface

	load_driver real
	add_adapter a
	get interface interface_on a ours
	[[ -d /sys/module/configfs ]] || insmod /modules/configfs.ko
	# Whether the module stays loaded without its target depends on the kernel.
	! insmod /modules/netconsole.ko "netconsole=@10.0.0.1/$interface,@10.0.0.2/" || rmmod netconsole
	expect kernel_said "$interface doesn't support polling" -ge 1
}
scenario interface-no-netpoll debian modules=real guest=icount -- no_netpoll
