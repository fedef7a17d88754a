# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Settings that are given at load, that children inherit, or that cannot take effect.

ignored() { echo "$(</sys/module/ib_ipoib/parameters/ignored_options)"; }

# shows HOST INTERFACE ETHTOOL_OPTION EXPRESSION
shows() { expect on "$1" ethtool "$3" "$2" '=~' "$4"; }

# has_settings INTERFACE: of host a.
has_settings() {
	expect net a "$1/csum_mode" = software
	shows a "$1" --show-priv-flags 'rc-bundle +: off.rc-defer-csum +: on.*mcast-all-routers *: on'
	shows a "$1" -g 'Current.*RX Jumbo:.300'
	[[ $1 != ib0 ]] && is net a "$1/ud_backend" = enhanced && return
	shows a "$1" -c 'rx-usecs:.8.rx-frames:.24'
	shows a "$1" -l 'Current.*Combined:.2'
}

children_have_settings() {
	create_child a 8002
	has_settings ib0.8002
	on a ip link add link ib0 name twin type ipoib
	has_settings twin
}

at_load() {
	load_driver real recv_queue_size=64 default_mode=Connected default-csum-mode=SOFTWARE \
		default_flags=rc_defer_csum,RC-Bundle=off,mcast-all-routers=1, default_mtu=9000 \
		default_umcast=1 default_channels=2 default_rx_jumbo=300 default_rx_usecs=8 \
		default_rx_frames=0x18
	expect ignored = ''
	pair default "$@"
	has_settings ib0
	expect sysfs a umcast -eq 1
	exchange a b 9000 256
	children_have_settings
	expect net a ib0.8002/mode = connected
	expect net a twin/mtu -eq 9000
	expect net a twin/umcast -eq 1
}
scenario defaults-at-load checked guest=smp modules=real -- at_load
scenario defaults-at-load-enhanced guest=smp modules=real,connectx -- at_load profile=connectx

inherited() {
	load_driver real recv_queue_size=64
	host a ours datagram
	set_sysfs a csum_mode software
	set_flag a rc-bundle off rc-defer-csum on mcast-all-routers on
	on a ethtool -G ib0 rx-jumbo 300 tx 32
	on a ethtool -C ib0 rx-usecs 8 rx-frames 24
	on a ethtool -L ib0 combined 2
	children_have_settings
	shows a twin -g 'Current.*TX:..32'
}
scenario defaults-inherited modules=real -- inherited

scope() {
	stop_sm
	printf 'Default=0x7fff :\nmgid=ff15:401b::ffff:ffff,scope=5\nALL=full ;\n' >/tmp/partitions.conf
	launch_sm opensm sm
	load_driver real recv_queue_size=64 default_scope=5
	pair datagram
	expect sysfs a broadcast '=~' '^00:ff:ff:ff:ff:15:'
	reach a "${IP4[b]}"
}
scenario defaults-scope modules=real -- scope

# Stock ignores all of these, so none may cost a node its network.
typos() {
	load_driver real recv_queue_size=64 default_mode=conected default_mtu=1 default_flags=rc-bundel \
		default_csum_mode announce=maybe eager_peers=all ipoib_enhanced=auto
	expect ignored = default_mode,default_mtu,default_flags,default_csum_mode,announce,eager_peers,ipoib_enhanced
	expect kernel_said 'default_mode must be datagram or connected' -eq 1
	pair default
	expect sysfs a mode = datagram
	reach a "${IP4[b]}"
	finds a 'host: *could not read the value of default_mode,*\[bad-option\]' '*modprobe.d*'
	refused 'Invalid argument' set_parameter eager_peers all
}
scenario defaults-typos checked modules=real -- typos

# ifupdown sets the MTU while the interface is down, and so before the group's is known.
early_mtu() {
	restart_sm mtu=5
	load_driver real recv_queue_size=64 default_mode=connected
	DRIVER+=([a]=ours [b]=ours)
	for name in a b; do
		add_adapter "$name"
		ip link set "$(interface_on "$name" ours)" mtu 4092
		configure_host "$name" default
	done
	subnet_up
	expect sysfs a mtu -eq 4092
	exchange a b 4092 64
}
scenario defaults-early-mtu modules=real -- early_mtu

# Stock does each of these in silence.
no_effect() {
	load_driver real recv_queue_size=64
	host a ours datagram
	subnet_up
	on a ip link set ib0 mtu 4092
	expect kernel_said 'ib0: the broadcast group allows MTU 2044 in datagram mode, not 4092' -eq 1
	set_sysfs a create_child 8004
	exists a ib0.1f44
	expect kernel_said 'without 0x is not hexadecimal; this is 0x1f44' -eq 1
	on a ip link add link ib0 name child type ipoib pkey 0x8002
	on a ip link set child type ipoib pkey 0x8003 2>/tmp/out
	says 'Warning: *keeps its P_Key*'
	on a ip link set child type ipoib pkey 2 2>/tmp/out
	expect cat /tmp/out = ''

	# A script that asks for the largest ring gets the largest that there can be.
	on a ethtool -G ib0 rx 16
	on a ethtool -G ib0 rx 8192
	shows a ib0 -g 'Current hardware settings:.RX:..64'
}
scenario defaults-no-effect modules=real -- no_effect
