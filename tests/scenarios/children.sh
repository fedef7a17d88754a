# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Child interfaces. Partitions 0x8002 and 0x8003 have a broadcast group; no port
# is in 0x8005.

net() { echo "$(<"/hosts/$1/class/net/$2")"; }
exists() { [[ -e /hosts/$1/class/net/$2 ]]; }
is_gone() { ! exists "$@"; }

# child_up HOST NAME ADDRESS
child_up() {
	on "$1" ip -batch - <<-END
		address add $3/24 dev $2
		link set $2 up
	END
	eventually is net "$1" "$2/carrier" -eq 1
}

# child_reaches HOST ADDRESS [PING_OPTION...]
child_reaches() { on "$1" ping -nq -c 1 -w 20 "${@:3}" "$2" >/dev/null; }

# What scripts see of a child made through sysfs. The same on stock.
by_sysfs() {
	local index

	host a "$1" datagram
	host b stock datagram
	subnet_up
	create_child a 8002
	create_child b 8002
	get index sysfs a ifindex
	expect net a ib0.8002/parent = ib0
	expect net a ib0.8002/iflink -eq "$index"
	expect sysfs a iflink -eq "$index"
	expect net a ib0.8002/pkey = 0x8002
	expect net a ib0.8002/mode = datagram
	expect net a ib0.8002/umcast -eq 0
	expect net a ib0.8002/broadcast = 00:ff:ff:ff:ff:12:40:1b:80:02:00:00:00:00:00:00:ff:ff:ff:ff
	is_gone a ib0.8002/device
	is_gone a ib0.8002/create_child
	is_gone a ib0/parent

	refused 'not unique' set_sysfs a create_child 0x8002
	refused 'not unique' set_sysfs a create_child 0xffff
	refused 'Invalid argument' set_sysfs a create_child 0x8000
	refused 'Invalid argument' set_sysfs a create_child 0x10002
	refused 'Invalid argument' set_sysfs a create_child blue
	refused 'No such device' set_sysfs a delete_child 0x8003

	child_up a ib0.8002 10.0.2.1
	child_up b ib0.8002 10.0.2.2
	child_reaches a 10.0.2.2
	echo connected >/hosts/a/class/net/ib0.8002/mode
	child_reaches a 10.0.2.2 -M 'do' -s 30000
	expect sysfs a mode = datagram

	on a ip link set ib0 down
	expect net a ib0.8002/operstate = down
	on a ip link set ib0 up
	eventually is net a ib0.8002/carrier -eq 1
	set_sysfs a delete_child 0x8002
	eventually is_gone a ib0.8002
}
scenario child-sysfs main -- by_sysfs ours
scenario child-sysfs-on-stock modules=fabric -- by_sysfs stock

# Either spelling of a P_Key names the same child, however it is typed.
spellings() {
	local spelling

	host a ours datagram
	for spelling in 0x8002 0X0002 32770 ' 2 ' $'0x2\r'; do
		printf 2 >/hosts/a/class/net/ib0/create_child
		expect net a ib0.0002/pkey = 0x8002
		refused 'not unique' set_sysfs a create_child "$spelling"
		set_sysfs a delete_child "$spelling"
	done
	eventually is_gone a ib0.0002
}
scenario child-spellings -- spellings

# Children made by netlink have the same files, keep their MTU, reach each other
# on one adapter, and reach no other partition.
by_netlink() {
	load_driver real recv_queue_size=64
	host a ours datagram "$@"
	subnet_up
	on a ip -batch - <<-END
		link add link ib0 name one mtu 9000 type ipoib pkey 0x0002 mode connected umcast 1
		link add link ib0 name two netns ${NAMESPACE[b]} type ipoib pkey 0x8002 mode connected
		link add link ib0 name other netns ${NAMESPACE[c]} mtu 1500 type ipoib pkey 0x8003
		link add link ib0 name same type ipoib
		link add link ib0 name lost up type ipoib pkey 0x8005
	END
	child_up a one 10.0.2.1
	child_up b two 10.0.2.2
	child_up c other 10.0.2.3
	expect on a ip -details link show one =~ 'mtu 9000 .*pkey 0x8002 mode connected umcast 0*1'
	expect net b two/mtu -eq 65520
	expect net c other/mtu -eq 1500
	expect net c other/pkey = 0x8003
	expect net a same/pkey = 0xffff
	expect net a lost/carrier -eq 0
	child_reaches a 10.0.2.2 -M 'do' -s 8972

	# Not even with the link address in hand.
	on c ip neighbour add 10.0.2.1 lladdr "$(net a one/address)" dev other
	refused '100% packet loss' on c ping -nq -c 1 -W 2 10.0.2.1
	expect net c other/statistics/tx_packets -gt 0

	refused 'needs a parent' on a ip link add bad type ipoib
	refused 'not an interface of this driver' on a ip link add link lo name bad type ipoib
	refused 'itself a child' on a ip link add link one name bad type ipoib
	refused 'no partition' on a ip link add link ib0 name bad type ipoib pkey 0x8000
	refused 'too large' on a ip link add link ib0 name bad mtu 9000 type ipoib
	refused 'No such device' set_sysfs a delete_child 0x8002
	on a ip link delete one
	on a ip link delete ib0
	is_gone a one
	exists a ib0

	remove_adapter a
	is_gone b two
	is_gone c other
}
scenario child-netlink-mlx4 main modules=real -- by_netlink profile=mlx4
scenario child-netlink-plain modules=real -- by_netlink profile=plain

# write_as_user FILE TEXT: through a descriptor that root opened.
write_as_user() { nsenter -n/proc/1/ns/net -S 1000 -F bash -c "echo $2" >"/hosts/a/class/net/ib0/$1"; }

# Holding a child, or an open file, gives no power over the port.
rights() {
	host a ours datagram
	create_child a 8002
	refused 'not supported' on a ip link set ib0.8002 vf 0 state disable
	refused 'not supported' on a ip link set ib0.8002 vf 0 port_guid 00:11:22:33:44:55:66:77
	refused 'not permitted' write_as_user csum_mode bypass
	refused 'not permitted' write_as_user mode connected
	refused 'not permitted' write_as_user umcast 1
	refused 'not permitted' write_as_user create_child 3
	refused 'not permitted' write_as_user delete_child 2
	expect sysfs a csum_mode = auto
}
scenario child-rights -- rights

# A hundred children work in a namespace of their own, and end with it.
hundred() {
	local container i

	load_driver real recv_queue_size=8
	host a ours datagram
	subnet_up
	unshare -n sleep 1000d &
	container=$!
	eventually test ! "/proc/$container/ns/net" -ef /proc/1/ns/net
	NAMESPACE[container]=$container
	on container sh -c 'echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
		echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore'
	for ((i = 101; i <= 200; i++)); do
		echo "link add link ib0 name c$i netns $container type ipoib"
	done | on a ip -batch -
	for ((i = 101; i <= 200; i++)); do
		echo "address add 10.0.0.$i/24 dev c$i"
		echo "link set c$i up"
	done | on container ip -batch -
	for ((i = 101; i <= 200; i++)); do
		reach a "10.0.0.$i"
	done
	expect counter a ud_qps -eq 101

	kill -KILL "$container"
	within 100 is counter a ud_qps -eq 1
	expect count_lines /proc/1/net/dev '*c1[0-9][0-9]:*' -eq 0
}
scenario child-hundred modules=real guest=icount limit=300 -- hundred

# rdma_connects CLIENT SERVER ADDRESS
rdma_connects() {
	insmod /built/cmping.ko "client=${NAMESPACE[$1]}" "server=${NAMESPACE[$2]}" "address=$3"
	rmmod cmping
}

# RDMA services accept connections on our addresses, also where only the address
# tells two interfaces apart.
rdma_cm() {
	insmod /modules/iw_cm.ko
	insmod /modules/rdma_cm.ko
	load_driver real recv_queue_size=64
	pair datagram
	reach a "${IP6[b]}"
	rdma_connects a b "${IP4[b]}"
	rdma_connects a b "${IP6[b]}"

	on b ip link add link ib0 name twin netns "${NAMESPACE[c]}" type ipoib
	child_up c twin "${IP4[c]}"
	rdma_connects a c "${IP4[c]}"
	rdma_connects a b "${IP4[b]}"
}
scenario rdma-cm modules=real,rdmacm -- rdma_cm
