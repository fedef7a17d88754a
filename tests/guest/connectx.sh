# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Adapters of the profile connectx, on which the real mlx5 drivers run.

# The scenario must ask for it with modules=connectx. mlx5 is slow to load, and so stays.
load_connectx() {
	local name

	load_modules pps_core ptp mlxfw psample pci-hyperv-intf ib_uverbs_support ib_uverbs
	for name in mlx5_core mlx5_ib connectx; do
		[[ -d /sys/module/$name ]] || insmod "/built/$name.ko"
	done
}

is_connectx() { is adapter_info "$1" profile = connectx; }
pci_address() { echo "$(<"$FABRIC/adapters/$1/pci")"; }

# mlx5 names its devices itself, each time it has started a function.
name_connectx() {
	local address paths

	get address pci_address "$1"
	paths=("/sys/bus/pci/devices/$address"/infiniband/*)
	[[ -e ${paths[0]} ]] || fail "mlx5 made no device of adapter $1"
	[[ ${paths[0]##*/} == "$1" ]] || rdma dev set "${paths[0]##*/}" name "$1"
}

# Both drivers make an interface on each adapter, and the one that was loaded first gets the
# enhanced queues of a ConnectX if it wants them. So the trial build goes first, and is told.
hand_queues_to() {
	local parameter=/sys/module/ib_ipoib_trial/parameters/ipoib_enhanced

	[[ $OURS || ! -e /built/ib_ipoib_trial.ko ]] || load_driver trial recv_queue_size=64
	[[ $OURS == trial ]] || return 0
	if [[ $1 == ours ]]; then echo 1; else echo 0; fi >"$parameter"
}

driver_name() { on "$1" ethtool -i ib0 | awk '$1 == "driver:" { print $2 }'; }

# enhanced_pair MODE [ADAPTER_OPTION...]
enhanced_pair() {
	pair "$@" profile=connectx
	[[ ${DRIVER[a]} == stock ]] || expect sysfs a ud_backend = enhanced
	[[ ${DRIVER[b]} == stock ]] || expect sysfs b ud_backend = enhanced
}

# queues ADAPTER sq|rq|ud|rc [PATTERN]: how many rings of that kind it has.
queues() { count_lines "$FABRIC/adapters/$1/queues" "$2 *${3-}*"; }

# descriptors ADAPTER PATTERN: how many such send WQEs it has read since "adapter X descriptors 1".
descriptors() { count_lines "$FABRIC/adapters/$1/descriptors" "$2"; }

crash_connectx() { fail_verb "$1" fatal; }
reload_connectx() { devlink dev reload "pci/$(pci_address "$1")"; }

rebind_connectx() {
	pci_address "$1" >/sys/bus/pci/drivers/mlx5_core/unbind
	pci_address "$1" >/sys/bus/pci/drivers/mlx5_core/bind
}

has_new_interface() { compgen -G "/sys/bus/pci/devices/$1/net/ib*" >/dev/null; }

# revive HOST MODE: mlx5 has removed the host's device. Do what udev would for the new one.
revive() {
	local address

	get address pci_address "$1"
	within 90 is_gone "$1" ib0
	within 90 has_new_interface "$address"
	name_connectx "$1"
	configure_host "$1" "$2"
	sweep
	await_link "$1"
}
