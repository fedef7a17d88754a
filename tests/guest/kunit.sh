# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running a KUnit module. Each case is reported as a test of its own.

# kunit MODULE: load it, which runs its suites, and report from their KTAP.
kunit() {
	local results suite line cases=0

	insmod "/built/$1.ko"
	for results in /sys/kernel/debug/kunit/*/results; do
		suite=${results%/*}
		while IFS= read -r line; do
			[[ $line =~ ^\ {4}(ok|not\ ok)\ [0-9]+\ (-\ )?(.*) ]] || continue
			cases=$((cases + 1))
			# A skipped case has shown nothing.
			if [[ ${BASH_REMATCH[1]} == ok && $line != *'# SKIP'* ]]; then
				report case ok "${suite##*/}.${BASH_REMATCH[3]}"
			else
				report case FAIL "${suite##*/}.${BASH_REMATCH[3]}"
			fi
		done <<<"$(<"$results")"
	done
	expect echo "$cases" -gt 0
	expect kernel_said 'not ok [0-9]' -eq 0
}
