# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Verdicts, on the terminal and in the report, and what else the report holds.

PASSED=0 FAILED=0
declare -A FOUND	# yes or no, for each question that this run settled

# What no simulator can tell, each with its key in FOUND.
QUESTIONS=(
	"checksum Does the adapter finish IPv4 checksums on a verbs queue pair?"
	"segments Does it segment TCP there?"
	"verdict Does it vouch for IPv4 checksums that it receives?"
	"verdict6 Does it vouch for IPv6 ones?"
	"offload6 Does it sum and segment IPv6, so that ud-ipv6-offload is safe?"
	"flush Does it give back every send of a connection that is closed under load?"
	"sibling Does multicast reach another queue pair on the sender's port?"
	"echo Is it kept from the queue pair that sent it?"
	"connects Do connections work beside the production driver?"
	"enhanced Do this driver's datagrams work on mlx5's own queues?"
	"both Do connections work on the same interface as those queues?"
)
AVOIDED=(
	"Does the adapter ignore what the checksum field held before?"
	"Is its verdict right for fragments and for packets with IP options?"
	"Does mlx5 give a verdict on a queue pair that was made without LSO?"
	"Does mlx4 read a gather entry of length 0 as 2 GiB?"
	"Does a queue pair survive a datagram that is longer than its buffer?"
)

say() {
	printf '%s\n' "$@" >>"$REPORT"
	printf '%s\n' "$@"
}

section() { say '' "$1"; }
skip() { say "  skip  $1"; }

# check NAME COMMAND...: pass if COMMAND succeeds, and show what it printed.
check() {
	local lines status=0

	"${@:2}" >"$WORK/check" 2>&1 || status=$?
	mapfile -t lines <"$WORK/check"
	if ((status == 0)); then
		PASSED=$((PASSED + 1))
		say "  ok    $1${lines[*]:+: ${lines[*]}}"
	else
		FAILED=$((FAILED + 1))
		say "  FAIL  $1" "${lines[@]/#/          }"
	fi
	return "$status"
}

# deny KEY...: the answer is no.
deny() {
	local key

	for key; do
		FOUND[$key]=no
	done
}

# settle KEY COMMAND...: the answer is yes if COMMAND succeeds. A no is final.
settle() {
	"${@:2}" || { deny "$1"; return 1; }
	: "${FOUND[$1]:=yes}"
}

# probe KEY NAME COMMAND...: like check, but a failure is only an answer.
probe() {
	local lines

	settle "$1" "${@:3}" >"$WORK/check" 2>&1
	mapfile -t lines <"$WORK/check"
	answer "$1" "$2" "${lines[@]/#/          }"
}

# answer KEY TEXT [LINE...]
answer() {
	local line

	printf -v line '  %-4s  %s' "${FOUND[$1]-open}" "$2"
	say "$line" "${@:3}"
}

describe_node() {
	local file

	uname -srvm
	echo "CPUs: $(nproc); the peer is $PEER at $PEER_LINK"
	ip -details link show "$PRODUCTION"
	ethtool -i "$PRODUCTION"
	ethtool "$PRODUCTION" | grep Speed
	grep -sH . /sys/class/infiniband/*/{hca_type,board_id,fw_ver,ports/*/rate}
	for file in /sys/class/infiniband/*/device/physfn; do
		[[ ! -e $file ]] || echo "${file%/device/*} is a virtual function"
	done
}

describe_trial() {
	[[ $TRIAL ]] || return 0
	trial_ip -details link show "$TRIAL"
	inside ethtool -i "$TRIAL"
	inside ethtool -S "$TRIAL" | grep -v ': 0$'
	inside grep -E '^(Tcp|Udp):' /proc/net/snmp
}

begin_report() {
	REPORT=$(mktemp -t hwcheck-report.XXXXXX)
	chmod 644 "$REPORT"
	{
		echo "hwcheck, $(date -u '+%F %R') UTC"
		describe_node 2>&1 || true
	} >"$REPORT"
	echo "hwcheck: run $$ begins" >/dev/kmsg
}

kernel_log() { dmesg | sed -n "/hwcheck: run $$ begins/,\$p"; }

kernel_is_quiet() {
	kernel_log >"$WORK/log"
	[[ -s $WORK/log ]] || { echo "the kernel log is unreadable, or has overflowed"; return 1; }
	! grep -E -m 5 'WARNING:|BUG[: ]|Call Trace:|NETDEV WATCHDOG|hw csum failure' "$WORK/log"
}

list_questions() {
	local entry

	section "What only hardware can tell"
	for entry in "${QUESTIONS[@]}"; do
		answer "${entry%% *}" "${entry#* }"
	done
	section "What this script cannot provoke"
	say "${AVOIDED[@]/#/  open  }"
}

# end_report STATUS: that of the checks' script. Returns hwcheck's.
end_report() {
	list_questions
	{
		printf '\nThe trial interface at the end\n'
		cat "$WORK/trial"
		printf '\nThe first 200 lines of the kernel log\n'
		head -n 200 "$WORK/log"
	} >>"$REPORT"
	(($1 == 0)) || section "The run was cut short."
	say '' "Report: $REPORT" "$PASSED passed, $FAILED failed"
	(($1 == 0)) || return "$1"
	((FAILED == 0))
}
