# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The soak test: faults and changes in a seeded order, under compared transfers.
# Hosts a and b are ours and c is stock, beside the scripted peer. On the real mlx5 driver
# c is ours too, as a loaded stock driver would take the queues of an adapter that returns.
# After each step the link must work unaided.

SOAK_STEPS=(cable freeze bad_link retrain message verb allocations sm failover lid gid
	partition slow_receiver fuzz requests strangers mode mtu rings queues flags child container
	reopen module adapter)

# Beside the transfers, OpenSM alone can take most of a minute to start.
# shellcheck disable=SC2034 # for eventually
PATIENCE=90

# pick VARIABLE CHOICE...: not in a subshell, whose $RANDOM would have no seed.
pick() { printf -v "$1" %s "${@:2 + RANDOM % ($# - 1):1}"; }

# Name what is about to be done.
doing() {
	STEP=$((STEP + 1))
	report "$NARRATION" "seed $SEED step $STEP: $*"
}

# While a fault is in force a command may fail, but must leave no harm.
disturb() {
	on "$1" ip link set ib0 down
	on "$1" ip link set ib0 up || true
	echoes a "${IP4[b]}" 3 1000 >/dev/null 2>&1 || true
	pause 1
}

step_cable() {
	doing "pull the cable of $HOST"
	adapter "$HOST" cable 0
	pause 0.5
	adapter "$HOST" cable 1
	sweep
}

step_freeze() {
	pick CHOICE 0.2 1 5
	doing "freeze $HOST for $CHOICE s"
	adapter "$HOST" frozen 1
	pause "$CHOICE"
	adapter "$HOST" frozen 0
}

step_bad_link() {
	pick CHOICE 'loss 2' 'loss 30' 'delay 20000' 'damage 5'
	doing "$CHOICE on $HOST"
	adapter "$HOST" "${CHOICE% *}" "${CHOICE#* }"
	pause 1
	adapter "$HOST" "${CHOICE% *}" 0
}

step_retrain() {
	pick CHOICE 4xSDR 4xQDR 4xEDR
	doing "retrain $HOST to $CHOICE"
	adapter "$HOST" rate "$CHOICE"
	sweep
}

step_message() {
	local kind

	pick kind REQ REP PATH JOIN SA
	pick CHOICE "drop * $kind" "duplicate * $kind" "delay * $kind 700" "refuse * $kind" \
		'drop * RTU' 'drop * DREQ' 'drop * DREP' 'drop * ANSWER'
	doing "$CHOICE, and reopen $HOST"
	rule "$CHOICE"
	disturb "$HOST"
	rule clear
}

# The IB core does not recover from failed queries of its own, so those are left out.
step_verb() {
	local nth count

	pick CHOICE create_cq create_srq create_qp modify_qp qp_to_error qp_to_reset create_ah \
		attach_mcast detach_mcast post_send post_recv dma_map
	[[ -z $CONNECTX ]] || pick CHOICE create_cq create_srq create_qp attach_mcast send_wc
	pick nth 1 2 3 5 9
	pick count 1 3 all
	doing "fail $CHOICE $nth $count, and reopen $HOST"
	fail_verb "$HOST" "$CHOICE" "$nth" "$count"
	disturb "$HOST"
	fail_verb "$HOST" off
}

step_allocations() {
	local injector

	pick injector failslab failslab fail_page_alloc
	pick CHOICE 5 20 50
	doing "$injector: fail $CHOICE% of our allocations, and reopen $HOST"
	fail_share "$injector" "$CHOICE" disturb "$HOST"
}

step_sm() {
	doing 'restart OpenSM'
	restart_sm ''
}

step_failover() {
	doing 'a standby subnet manager takes over, and hands back'
	stop_sm
	launch_sm opensm-standby c
	recovers
	end_sm /tmp/opensm-standby.pid
	start_sm
}

step_lid() {
	doing "a new LID for $HOST"
	give_lid "$HOST" $((512 + STEP % 256))
}

step_gid() {
	doing 'a new subnet prefix, and then the old one'
	restart_sm '' 'subnet_prefix 0xfec0000000000007'
	recovers
	restart_sm ''
}

step_partition() {
	doing "a partition goes and returns under a child of $HOST"
	create_child "$HOST" 8002
	on "$HOST" ip link set ib0.8002 up
	partitions
	eventually is net "$HOST" ib0.8002/carrier_reason =~ '^P_Key'
	partitions Storage=0x0002,ipoib
	eventually is net "$HOST" ib0.8002/carrier -eq 1
	set_sysfs "$HOST" delete_child 0x8002
	eventually is_gone "$HOST" ib0.8002
}

step_slow_receiver() {
	doing "slow interrupts on $HOST"
	on "$HOST" ethtool -C ib0 rx-usecs 4095 rx-frames 65535
	pause 2
	on "$HOST" ethtool -C ib0 rx-usecs 0 rx-frames 0
}

# with_fresh_peer COMMAND...: it frees nothing while it is loaded.
with_fresh_peer() {
	insmod /built/ibpeer.ko adapter=p
	"$@"
	rmmod ibpeer
}

send_mutant_frames() {
	good_frames
	send_mutants ud 20
	peer_connects a rfc "$(private_data "$(peer_qpn)")$OFFER"
	good_bundles
	send_mutants rc 20
}

step_fuzz() {
	doing 'mutated frames for a'
	with_fresh_peer send_mutant_frames
}

step_requests() {
	doing 'a flood of requests for a, whose sender then vanishes'
	with_fresh_peer request_flood 20
}

step_strangers() {
	doing 'a sends to 100 ports that do not exist'
	invent_peers 100
	on a send_to_each 100
}

step_flags() {
	local flag

	pick flag rc-bundle rc-defer-csum
	pick CHOICE on off
	# Deferring gives up the protection that the damaging links test.
	[[ $flag != rc-defer-csum || $HOST == a ]] || CHOICE=off
	doing "$flag $CHOICE on $HOST"
	set_flag "$HOST" "$flag" "$CHOICE"
}

step_container() {
	local before

	get before counter "$HOST" ud_qps
	doing "a namespace ends with a child of $HOST in it"
	start_container box
	on "$HOST" ip link add link ib0 name guest netns "${NAMESPACE[box]}" type ipoib_trial
	on box ip link set guest up
	kill "${NAMESPACE[box]}"
	eventually is counter "$HOST" ud_qps -eq "$before"
}

step_mode() {
	pick CHOICE datagram connected connected
	doing "$CHOICE mode on $HOST"
	set_sysfs "$HOST" mode "$CHOICE"
}

step_mtu() {
	pick CHOICE 1280 2044 9000 65520
	is sysfs "$HOST" mode = connected || ((CHOICE <= 2044)) || CHOICE=1500
	doing "MTU $CHOICE on $HOST"
	on "$HOST" ip link set ib0 mtu "$CHOICE"
}

step_rings() {
	pick CHOICE 16 32 64
	doing "rings of $CHOICE on $HOST"
	on "$HOST" ethtool -G ib0 tx "$CHOICE" rx "$CHOICE"
}

step_queues() {
	pick CHOICE 1 2 3 4
	doing "$CHOICE queues on $HOST"
	on "$HOST" ethtool -L ib0 combined "$CHOICE"
}

step_child() {
	doing "a child of $HOST comes up in another namespace, and goes"
	on "$HOST" ip link add link ib0 name guest netns 1 type ipoib_trial
	ip link set guest up
	eventually is cat /sys/class/net/guest/carrier -eq 1
	ip link set guest netns "${NAMESPACE[c]}" up
	on c ip link delete guest
}

step_reopen() {
	doing "reopen $HOST"
	disturb "$HOST"
}

step_module() {
	doing 'reload the module'
	rmmod ib_ipoib_trial
	load_driver trial recv_queue_size=64 ipoib_enhanced=1
	configure_host a connected
	configure_host b connected
	[[ ${DRIVER[c]} == stock ]] || configure_host c datagram
}

restart_connectx() {
	pick CHOICE crash reload rebind
	doing "$CHOICE the adapter of a"
	"${CHOICE}_connectx" a
	revive a connected
	expect sysfs a ud_backend = enhanced
}

step_adapter() {
	[[ -z $CONNECTX ]] || { restart_connectx; return; }
	pick CHOICE profile=mlx4 profile=mlx5 profile=plain srq=0
	doing "replace the adapter of a with $CHOICE"
	check_our_frames
	remove_adapter a
	host a ours connected "$CHOICE"
	sweep
}

# A fault may break a transfer, but no byte that arrives may be wrong. A stalled one
# holds pages, so it gives up well before the kernel reports their pool, at 60 s.
keep_copying() {
	local errors=/tmp/errors.$1$2

	for ((;;)); do
		copy "$1" "$2" "$3" 256 20000 2>"$errors" || pause 0.5
		[[ $(<"$errors") != *'Bad message'* ]] || fail "wrong bytes went from $1 to $2"
		pause 0.2
	done
}

recovers() {
	local name

	for name in a b; do
		on "$name" ip link set ib0 up
		eventually is sysfs "$name" carrier -eq 1
	done
	eventually is echoes a "${IP4[b]}" 1 2000 -eq 1
	eventually is echoes a "${IP4[c]}" 1 2000 -eq 1
	transfer b a 4 32
}

# Each round has every kind of step once. $RANDOM is seeded anew for each step,
# since how much of it a step uses can depend on timing.
soak_step() {
	local i

	RANDOM=$((SEED + 7919 * STEP))
	((${#ROUND[@]})) || ROUND=("${SOAK_STEPS[@]}")
	i=$((RANDOM % ${#ROUND[@]}))
	pick HOST a b
	"step_${ROUND[i]}"
	recovers
	ROUND=("${ROUND[@]:0:i}" "${ROUND[@]:i+1}")
}

# soak SEED show|log [connectx]: start the hosts and their transfers. The steps will go to
# the terminal, or only to the log.
soak() {
	SEED=$1 NARRATION=$2 CONNECTX=${3-} STEP=0 ROUND=()
	host a ours connected "profile=${CONNECTX:-mlx4}"
	host b ours connected "profile=${CONNECTX:-mlx5}"
	if [[ $CONNECTX ]]; then
		host c ours datagram profile=mlx4
	else
		host c stock connected
	fi
	add_adapter p profile=plain
	subnet_up
	keep_copying a b 4 &
	keep_copying b a 4 &
	keep_copying c a 4 &
}

soak_for() {
	local end=$((SECONDS + $1))

	soak_step
	while ((SECONDS < end)); do
		soak_step
	done
}
