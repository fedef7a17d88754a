# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The kernel's RDMA connection manager, over our addresses.

# rdma_connects CLIENT SERVER ADDRESS
rdma_connects() {
	insmod /built/cmping.ko "client=${NAMESPACE[$1]}" "server=${NAMESPACE[$2]}" "address=$3"
	rmmod cmping
}

# RDMA services accept connections on our addresses, also where only the address
# tells two interfaces apart.
rdma_cm() {
	load_modules configfs iw_cm rdma_cm
	pair datagram
	reach a "${IP6[b]}"
	rdma_connects a b "${IP4[b]}"
	rdma_connects a b "${IP6[b]}"

	on b ip link add link ib0 name twin netns "${NAMESPACE[c]}" type ipoib
	child_up c twin "${IP4[c]}"
	rdma_connects a c "${IP4[c]}"
	rdma_connects a b "${IP4[b]}"
}
scenario rdma-cm main modules=real,rdmacm -- as ours rdma_cm
scenario rdma-cm-on-stock verbs debian modules=rdmacm -- as stock rdma_cm

# The address is the bond's, so a request is for the bond and not for its member.
# A second interface on the port makes the address decide.
rdma_cm_bond() {
	load_modules configfs iw_cm rdma_cm
	load_bonding
	pair datagram
	on b ip -batch - <<-END
		link set ib0 down
		address flush dev ib0
		link add robin type bond mode balance-rr
		link add bond0 type bond mode active-backup miimon 100
	END
	refused 'Only active-backup mode is supported' on b ip link set ib0 master robin
	on b ip link set ib0 master bond0
	child_up b bond0 "${IP4[b]}"
	expect net b bond0/type -eq 32
	expect net b bond0/broadcast = "$(sysfs b broadcast)"
	expect net b bond0/bonding/fail_over_mac = 'active 1'
	reach a "${IP4[b]}"
	rdma_connects a b "${IP4[b]}"

	on b ip link add link ib0 name twin netns "${NAMESPACE[c]}" type ipoib
	child_up c twin "${IP4[c]}"
	rdma_connects a b "${IP4[b]}"
	# Stock takes the bond for one of its own.
	[[ $SUBJECT == stock ]] || refused 'not an interface of this driver' \
		on b ip link add link bond0 name bad type ipoib
	rmmod bonding
}
scenario rdma-cm-bond debian modules=real,rdmacm,bonding -- as ours rdma_cm_bond
scenario rdma-cm-bond-on-stock verbs debian modules=rdmacm,bonding -- as stock rdma_cm_bond

# A team holds its member's address as a bond does.
rdma_cm_team() {
	load_modules configfs iw_cm rdma_cm team team_mode_activebackup
	pair datagram
	on b ip -batch - <<-END
		link set ib0 down
		address flush dev ib0
		link add team0 type team
	END
	on b teamnl team0 setoption mode activebackup
	on b ip link set ib0 master team0
	on b teamnl team0 setoption activeport "$(sysfs b ifindex)"
	on b ip link set team0 address "$(sysfs b address)"
	on b ip address add "${IP6[b]}/64" dev team0
	child_up b team0 "${IP4[b]}"
	reach a "${IP4[b]}"
	reach a "${IP6[b]}"
	rdma_connects a b "${IP4[b]}"
	rdma_connects a b "${IP6[b]}"

	on b ip link add link ib0 name twin netns "${NAMESPACE[c]}" type ipoib
	child_up c twin "${IP4[c]}"
	rdma_connects a b "${IP4[b]}"
	rdma_connects a c "${IP4[c]}"
	on b ip link delete team0
}
scenario rdma-cm-team debian stock modules=real,rdmacm guest=icount -- as ours rdma_cm_team

# The member of a VRF keeps its addresses, so a request is for the member.
rdma_cm_vrf() {
	load_modules configfs iw_cm rdma_cm vrf
	pair datagram
	on b ip -batch - <<-END
		link add blue up type vrf table 10
		link set ib0 master blue
	END
	await_link b
	reach a "${IP4[b]}"
	rdma_connects a b "${IP4[b]}"
	on b ip link delete blue
}
scenario rdma-cm-vrf debian stock modules=real,rdmacm guest=icount -- as ours rdma_cm_vrf
