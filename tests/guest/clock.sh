# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Deadlines and loss, for scenarios in guest=icount, where a busy machine does
# not move the clock.

# The next deadlines count from here.
start_clock() {
	needs_counted_clock start_clock
	STARTED=${EPOCHREALTIME/./}
}

elapsed_ms() { echo $(((${EPOCHREALTIME/./} - STARTED) / 1000)); }

# by MS COMMAND...: COMMAND succeeds that soon after start_clock.
by() {
	until "${@:2}"; do
		is elapsed_ms -lt "$1" || break
		pause 0.05
	done
	is elapsed_ms -le "$1" || fail "not within $1 ms: ${*:2}"
	echo "$SEEN ms: ${*:2}"
}

# answers FROM ADDRESS [BYTES [whole]]
answers() { is echoes "$1" "$2" 1 100 "${@:3}" -eq 1; }

STREAMS=()

# stream FROM ADDRESS [BYTES [whole]]: an echo every 20 ms, until no_loss.
stream() {
	needs_counted_clock stream
	reach "$@"
	rm -f /tmp/streams.end
	{
		until [[ -e /tmp/streams.end ]]; do
			is echoes "$1" "$2" 1 1000 "${@:3}" -eq 1 || fail "an echo from $1 to $2 was lost"
			pause 0.02
		done
	} &
	STREAMS+=($!)
}

no_loss() {
	local job

	touch /tmp/streams.end
	for job in "${STREAMS[@]}"; do
		wait "$job"
	done
	STREAMS=()
}
