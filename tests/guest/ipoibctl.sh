# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Running ipoibctl, and judging what it prints.

# gives STATUS COMMAND...: COMMAND must end with STATUS. Its output is left in
# /tmp/out, and its errors in /tmp/err.
gives() { ends_with "$@" || fail "${*:2} did not end with $1: $(</tmp/out) $(</tmp/err)"; }

ends_with() {
	local status=0

	"${@:2}" >/tmp/out 2>/tmp/err || status=$?
	((status == $1))
}

# ctl STATUS HOST ARGUMENT...: as after "nsenter --net", with another namespace's /sys.
ctl() { gives "$1" on "$2" ipoibctl "${@:3}"; }

# says PATTERN...: each matches one line of the output. Runs of spaces count as one.
says() {
	local pattern

	for pattern; do
		has_line "$pattern" || fail "not one line like \"$pattern\" in: $(</tmp/out)"
	done
}

has_line() {
	local line n=0

	while IFS= read -r line; do
		while [[ $line == *'  '* ]]; do line=${line//  / }; done
		# shellcheck disable=SC2053 # $1 is a pattern
		[[ $line != $1 ]] || n=$((n + 1))
	done </tmp/out
	((n == 1))
}

never_says() { expect count_lines /tmp/out "$1" -eq 0; }

# json FILTER: the output is JSON, and FILTER is true of it.
json() { jq -e "$1" /tmp/out >/dev/null || fail "not true: $1 of $(</tmp/out)"; }

# one_line_error PATTERN COMMAND...
one_line_error() {
	gives 2 "${@:2}"
	[[ ! -s /tmp/out && $(</tmp/err) != *$'\n'* ]] || fail "${*:2}: not just one line"
	expect count_lines /tmp/err "ipoibctl: $1" -eq 1
}

healthy() {
	ctl 0 "$1" doctor --interval 0 "${@:2}"
	expect cat /tmp/out = 'No problems found.'
}

# finds HOST PROBLEM REMEDY [ARGUMENT...]: sooner or later, the doctor says both.
finds() {
	within 60 doctor_says "$1" "$2" "${@:4}"
	says " Remedy: $3"
}

doctor_says() {
	ends_with 1 on "$1" ipoibctl doctor --interval 0 "${@:3}" && has_line "$2" && return
	SEEN=$(</tmp/out)$(</tmp/err)
	return 1
}

gid() { adapter_info "$1" gid | sed -E 's/(:0000){3}/:/; s/:0{1,3}([0-9a-f])/:\1/g'; }

# keep COMMAND...: repeat COMMAND in the background until stop_keeping.
keep() {
	while "$@"; do pause 0.2; done &
	KEEPER=$!
}

stop_keeping() {
	kill "$KEEPER"
	wait "$KEEPER" || true
}
