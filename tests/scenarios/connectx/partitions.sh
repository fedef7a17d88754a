# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Children of an enhanced interface, and partitions that the adapter's queues do not suit.

REAL=modules=real,connectx

# storage HEX NETWORK: a child of both hosts in that partition.
storage() {
	create_child a "$1"
	on b ip link add link ib0 name "ib0.$1" type ipoib pkey "0x$1"
	child_up a "ib0.$1" "$2.1"
	child_up b "ib0.$1" "$2.2"
	reach a "$2.2"
}

backend() { net "$1" "$2/ud_backend"; }

# The child's MTU is above its parent's, on whose queues it receives.
enhanced_child() {
	local before name

	load_driver real
	partitions Fast=0x0004,ipoib,mtu=5
	enhanced_pair datagram
	get before queues a sq
	storage 8004 10.0.2
	expect backend a ib0.8004 = enhanced
	if on_linux_5; then
		expect backend b ib0.8004 = verbs
	else
		expect backend b ib0.8004 = enhanced
	fi
	expect queues a sq -eq $((2 * before))
	expect net a ib0.8004/mtu -eq 4092
	pings a 10.0.2.2 3 4064 whole
	expect net b ib0.8004/statistics/rx_packets -ge 3
	exchange a b 2044 64

	for name in a b; do
		on "$name" ip link set ib0.8004 type ipoib mode connected
	done
	reach a 10.0.2.2 60000 whole
	eventually is counter a rc_tx_bytes -gt 60000

	# It works without its parent, and in another namespace.
	on a ip link set ib0 down
	expect queues a rq -eq 0
	start_container box
	on a ip link set ib0.8004 netns "${NAMESPACE[box]}"
	on box ip -batch - <<-END
		address add 10.0.2.1/24 dev ib0.8004
		link set ib0.8004 up
	END
	reach b 10.0.2.1
	kill "${NAMESPACE[box]}"
	eventually is queues a rq -eq 0
	on a ip link set ib0 up
	reach a "${IP4[b]}"
}
scenario partitions-enhanced-child main limit=240 "$REAL" -- enhanced_child

# Only the first child in a partition gets queues, up to a limit.
containers() {
	local before i

	load_driver real max_enhanced_children=1
	enhanced_pair datagram
	storage 8002 10.0.2
	get before queues a sq
	storage 8003 10.0.3
	expect backend a ib0.8003 = verbs
	echo 8 >/sys/module/ib_ipoib/parameters/max_enhanced_children
	for ((i = 0; i < $1; i++)); do
		echo "link add link ib0 name box$i type ipoib pkey $((i % 2 ? 0x8002 : 0xffff))"
		echo "link set box$i addrgenmode none up"
	done | on a ip -batch -
	eventually is net a "box$(($1 - 1))/carrier" -eq 1
	expect backend a box0 = verbs
	expect backend a box1 = verbs

	start_container box
	on a ip link add link ib0 name far netns "${NAMESPACE[box]}" type ipoib pkey 0xffff
	on box ip -batch - <<-END
		address add 10.0.0.77/24 dev far
		link set far up
	END
	reach b 10.0.0.77
	expect queues a sq -eq "$before"
	expect kernel_said 'using verbs' -eq 0
}
scenario partitions-containers limit=240 "$REAL" -- containers 2
scenario partitions-containers-100 slow debian limit=400 "$REAL" -- containers 100

# Stock over verbs is the witness, since two hosts of ours could agree on a wrong Q_Key.
other_qkey() {
	restart_sm Q_Key=0x1234
	host a ours connected profile=connectx
	host b stock connected profile=mlx4
	subnet_up
	expect sysfs a ud_backend = verbs
	expect kernel_said "ib0: using verbs for datagrams: .*Q_Key" -eq 1
	expect queues a rq -eq 0
	connect_hosts a b
	connect_hosts b a
	exchange a b 65520 128
	on a ethtool -G ib0 tx 8
	on a ethtool -L ib0 combined 1
	reach a "${IP4[b]}"
}
scenario partitions-qkey modules=trial,connectx -- other_qkey

child_qkey() {
	load_driver real
	partitions Fast=0x0004,ipoib,Q_Key=0x80010000
	enhanced_pair datagram
	storage 8004 10.0.2
	expect backend a ib0.8004 = verbs
	expect backend a ib0 = enhanced
	on a ethtool -L ib0 combined 1
	expect queues a rq -eq 1
	exchange a b 2044 64
}
scenario partitions-child-qkey guest=smp limit=240 "$REAL" -- child_qkey

# The Q_Key changes under a parent whose queues a child is using.
parent_qkey() {
	load_driver real
	enhanced_pair datagram
	storage 8002 10.0.2
	flood a b
	restart_sm Q_Key=0x1234
	eventually is backend a ib0 = verbs
	eventually is backend b ib0 = verbs
	expect backend a ib0.8002 = verbs
	reach a 10.0.2.2
	reach a "${IP4[b]}"
	expect queues a sq -eq 0
}
scenario partitions-parent-qkey limit=240 "$REAL" -- parent_qkey

# The old QP cannot leave its groups at first.
stuck_attachment() {
	load_driver real
	enhanced_pair datagram
	fail_verb a detach_mcast 1 all
	restart_sm Q_Key=0x1234
	eventually is backend b ib0 = verbs
	eventually is verb_failures a detach_mcast -ge 1
	pause 5
	fail_verb a off
	within 60 is backend a ib0 = verbs
	await_link a
	on b ip neighbour flush dev ib0
	on a ip neighbour flush dev ib0
	reach b "${IP4[a]}"
}
scenario partitions-stuck-attachment guest=icount limit=240 "$REAL" -- stuck_attachment

# The SM may give the slot to another partition, whose packets the child must not get.
lost_pkey() {
	local before

	load_driver real
	enhanced_pair datagram
	get before queues a sq
	storage 8002 10.0.2
	partitions
	eventually is queues a sq -eq "$before"
	expect net a ib0.8002/carrier_reason =~ '^P_Key'
	partitions Storage=0x0002,ipoib
	reach a 10.0.2.2
	expect backend a ib0.8002 = enhanced
}
scenario partitions-lost-pkey limit=240 "$REAL" -- lost_pkey

# The parent's queues cannot be rebuilt for the child's MTU. The parent carries on.
failed_rebuild() {
	local before

	load_driver real
	partitions Fast=0x0004,ipoib,mtu=5
	enhanced_pair datagram
	create_child a 8004
	rule hold a JOIN
	get before queues a sq
	on a ip link set ib0.8004 up
	eventually is queues a sq -gt "$before"
	get before sysfs a carrier_down_count
	fail_verb a create_cq 1 all
	rule release
	rule clear
	eventually is verb_failures a create_cq -ge 1
	pause 20
	expect sysfs a carrier_down_count -eq "$before"
	expect verb_failures a create_cq -le 20
	fail_verb a off
	eventually is net a ib0.8004/carrier -eq 1
}
scenario partitions-failed-rebuild guest=icount limit=240 "$REAL" -- failed_rebuild

# The queues of a parent that is down cannot be opened for its child.
failed_parent() {
	load_driver real
	add_adapter a profile=connectx
	get DEVICE interface_on a ours
	echo 0x8002 >"/sys/class/net/$DEVICE/create_child"
	sweep
	fail_verb a create_cq
	ip link set "$DEVICE.8002" up
	eventually is cat "/sys/class/net/$DEVICE.8002/carrier" -eq 1
	expect cat "/sys/class/net/$DEVICE.8002/ud_backend" = verbs
}
scenario partitions-failed-parent "$REAL" -- failed_parent

pkey_at() { echo "$(<"/sys/class/infiniband/a/ports/1/pkeys/$1")"; }

# The partition moves to another slot of the table, under traffic.
new_index() {
	local name directory

	load_driver real
	restart_sm '' 'keep_pkey_indexes FALSE'
	enhanced_pair "$1"
	storage 8002 10.0.2
	for name in a b; do
		on "$name" ip link set ib0.8002 type ipoib mode "$1"
	done
	on a ping -q -i 0.01 -s 1000 10.0.2.2 >/dev/null 2>&1 &
	flood a b
	expect pkey_at 1 != 0x8002
	partitions Storage=0x0002,ipoib
	eventually is pkey_at 1 = 0x8002
	get directory debugfs_of a
	eventually is count_lines "${directory/ib0:/ib0.8002:}/history" '*opened*' -eq 2
	on a ip neighbour flush dev ib0.8002
	reach a 10.0.2.2
	expect backend a ib0.8002 = enhanced
}
scenario partitions-new-index-datagram limit=240 "$REAL" -- new_index datagram
scenario partitions-new-index-connected limit=240 "$REAL" -- new_index connected
