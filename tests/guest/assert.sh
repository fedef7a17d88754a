# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Reporting, waiting and asserting. Starting a program is slow in an emulated
# debug kernel, so the guest's libraries use shell builtins where they can.

report() { echo "<4>harness: ${*//$'\n'/ }" >/dev/kmsg; }

# Print standard input on the user's terminal.
show() {
	local line

	while IFS= read -r line; do
		report show "$line"
	done
}

# End the scenario, naming the line of the scenario file that got here.
fail() {
	local i where='' text=$*

	for ((i = 1; i < ${#BASH_SOURCE[@]}; i++)); do
		if [[ ${BASH_SOURCE[i]} == /scenarios/* ]]; then
			where="${BASH_SOURCE[i]##*/}:${BASH_LINENO[i - 1]}: "
			break
		fi
	done
	report failure "$where${text:0:800}"
	# Between scenarios this ends the guest, so show what is blocked.
	((BASHPID != 1)) || echo w >/proc/sysrq-trigger
	exit 1
}

mkfifo /tmp/never
pause() { read -r -t "$1" <>/tmp/never || true; }

# Outside guest=icount the clock is the host's, so a wait may only be there to end a hang.
PATIENCE=30
needs_counted_clock() { [[ ${PLAN-} == */icount* ]] || fail "$* needs guest=icount"; }

# within SECONDS COMMAND...: retry COMMAND until it succeeds.
within() {
	local deadline=$((SECONDS + $1)) interval=0.1

	(($1 >= PATIENCE)) || needs_counted_clock "a deadline of $1 s"
	(($1 <= 60)) || interval=1
	shift
	SEEN=
	until "$@"; do
		((SECONDS < deadline)) || fail "never came true: $*${SEEN:+ (last seen: $SEEN)}"
		pause "$interval"
	done
}

eventually() { within "$PATIENCE" "$@"; }

# get VARIABLE QUERY...: like VARIABLE=$(QUERY...), without the fork.
get() {
	local answer=/tmp/answer.$BASHPID.${#FUNCNAME[@]}

	"${@:2}" >"$answer" || fail "cannot get: ${*:2}"
	printf -v "$1" %s "$(<"$answer")"
}

# is QUERY... OPERATOR VALUE: compare what QUERY prints, as in
#
#	is counter a rc_qps -eq 1
#
# OPERATOR is one of test(1)'s, or =~ for a regular expression.
is() {
	local operator=${*: -2:1} value=${*: -1}

	get SEEN "${@:1:$#-2}"
	if [[ $operator == '=~' ]]; then
		[[ $SEEN =~ $value ]]
	else
		test "$SEEN" "$operator" "$value"
	fi
}

# expect QUERY... OPERATOR VALUE: the same, as an assertion.
expect() { is "$@" || fail "expected $*, but it is \"$SEEN\""; }

# refused MESSAGE COMMAND...: COMMAND must fail and print MESSAGE.
refused() {
	local message=$1 output

	shift
	[[ $message ]] || fail "refused needs the message that it is to expect: $*"
	if output=$(trap - ERR; "$@" 2>&1); then
		fail "should have been refused: $*"
	fi
	[[ $output == *"$message"* ]] || fail "$*: expected \"$message\", got \"$output\""
}

on_linux_5() { [[ $(</proc/sys/kernel/osrelease) == 5.* ]]; }

# ethtool_refused MESSAGE COMMAND...: Linux 5.10's ethtool has no extack, so the driver logs it.
ethtool_refused() {
	if on_linux_5; then
		refused 'Invalid argument' "${@:2}"
		expect kernel_said "$1" -ge 1
	else
		refused "$@"
	fi
}

# field FILE NAME: the value on FILE's line "NAME value".
field() {
	local text

	text=$'\n'$(<"$1")
	[[ $text =~ $'\n'\ *$2:?[[:blank:]]+([^[:space:]]+) ]] || fail "no $2 in $1"
	echo "${BASH_REMATCH[1]}"
}

# count_lines FILE PATTERN: the number of lines that match a shell pattern.
count_lines() {
	local line lines n=0

	mapfile -t lines <<<"$(<"$1")"
	for line in "${lines[@]}"; do
		# shellcheck disable=SC2053 # $2 is a pattern
		[[ $line != $2 ]] || n=$((n + 1))
	done
	echo "$n"
}

# The number of kernel messages in this scenario that match an expression.
kernel_said() {
	dmesg | awk -v re="$1" '/harness: begin/ { n = 0 } !/harness: / && $0 ~ re { n++ } END { print n + 0 }'
}
