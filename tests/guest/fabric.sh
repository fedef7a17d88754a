# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The simulator's controls (Documentation/fabric.rst) and OpenSM.

FABRIC=/sys/kernel/debug/simfab

load_fabric() {
	insmod /built/simfab.ko
	echo 1 >"$FABRIC/wire_check"
}

add_adapter() { echo "$*" >"$FABRIC/add"; }
remove_adapter() { echo "$1" >"$FABRIC/remove"; }

# adapter NAME CONTROL VALUE, as in "adapter a cable 0".
adapter() { echo "$3" >"$FABRIC/adapters/$1/$2"; }

adapter_info() { field "$FABRIC/adapters/$1/info" "$2"; }
counter() { field "$FABRIC/adapters/$1/counters" "$2"; }
rule() { echo "$*" >"$FABRIC/rules"; }

# cm_messages FROM TO KIND [PATTERN]: how many such messages were sent.
cm_messages() { count_lines "$FABRIC/cm_log" "$1 $2 $3 *${4-}*"; }

# sa_requests FROM METHOD RECORD [PATTERN]: how many such requests were sent.
sa_requests() { count_lines "$FABRIC/sa_log" "$1 $2 $3 *${4-}*"; }

# start_sm [FLAGS]: FLAGS shape the broadcast group, as in "mtu=5,Q_Key=0x1234".
start_sm() {
	printf '%s : ALL=full ;\n' "Default=0x7fff,ipoib${1:+,$1}" Other=0x0001 >/tmp/partitions.conf
	add_adapter sm profile=plain
	# Generous timeouts: an emulated guest can stall for seconds.
	opensm --guid "$(adapter_info sm port_guid)" --Pconfig /tmp/partitions.conf \
		--timeout 2000 --log_file /tmp/opensm.log --erase_log_file >/dev/null &
}

# Drivers go first, so that whatever they leave behind is a violation.
unload_everything() {
	local module loaded=()

	for module in ipoib_kunit simfab_test ibpeer ib_ipoib_trial ib_ipoib simfab; do
		[[ ! -d /sys/module/$module ]] || loaded+=("$module")
	done
	[[ ! -d $FABRIC ]] || (expect field "$FABRIC/violations" count -eq 0)
	((${#loaded[@]} == 0)) || rmmod "${loaded[@]}" || fail "cannot unload ${loaded[*]}"
	rm -f /var/cache/opensm/*
}

# What helps to explain a failure, for the log.
describe_fabric() {
	local name

	trap - ERR
	set +e
	tail -n 40 "$FABRIC"/{violations,rules,cm_log,sa_log}
	for name in "${!DRIVER[@]}"; do
		echo "==> host $name, ${DRIVER[$name]} <=="
		on "$name" ip address show ib0
		on "$name" ethtool -S ib0 | awk '$2 + 0 { printf "%s%s ", $1, $2 } END { print "" }'
		awk '$2 + 0 { printf "%s=%s ", $1, $2 } END { print "" }' "$FABRIC/adapters/$name/counters"
	done
	# Wait until the console has taken all that.
	stty -F /dev/console onlcr
}
