# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The second half of "make demo": what a MiB of TCP costs ours and stock, both
# hosts and iperf3 together. In this guest a nanosecond is one instruction.

MIB=128

# Instructions executed so far, outside the simulator.
instructions() {
	local busy

	busy=$(awk '/^now at/ { now = $3 } /\.idle_sleeptime/ { idle = $3 }
		END { printf "%.0f\n", now - idle }' /proc/timer_list)
	echo $((busy - $(<"$FABRIC/sim_ns")))
}

# A counter, summed over both hosts and both transports.
total() {
	echo $(($(counter a "ud_$1") + $(counter a "rc_$1") + $(counter b "ud_$1") + $(counter b "rc_$1")))
}

# measure ours|stock MODE: add a row to the table.
measure() {
	local server before after

	[[ $1 == ours ]] || load_driver stock
	host a "$1" "$2" profile=mlx4
	host b "$1" "$2" profile=mlx4
	subnet_up
	echo 0 >"$FABRIC/wire_check"
	echo 1 >"$FABRIC/timing"
	# Paths, connections and buffers are in place before the count starts.
	[[ $2 == datagram ]] || connect_hosts a b
	iperf a b 4 --length 1M --bytes 4M

	on b iperf3 --server --one-off &
	server=$!
	eventually listening b 5201
	adapter a counters 0
	adapter b counters 0
	before=$(instructions)
	on a iperf3 --client "${IP4[b]}" --interval 0 --length 1M --bytes "${MIB}M"
	wait "$server"
	after=$(instructions)

	awk -v mode="$2, MTU $(sysfs a mtu)" -v driver="$1" -v bytes="$(bytes_sent a)" \
		-v doorbells="$(total doorbells)" -v completions="$(total send_completions)" \
		-v instructions=$((after - before)) 'BEGIN {
			mib = bytes / 1048576
			printf "  %-21s %-6s %10.1f %17.1f %13.0f\n", mode, driver,
				doorbells / mib, completions / mib, instructions / mib
		}' >>/tmp/cost
}

table() {
	{
		printf '\nPer MiB of TCP over IPv4 on a simulated mlx4, sender and receiver together:\n'
		printf '  %-21s %-6s %10s %17s %13s\n' Mode Driver Doorbells 'Send completions' Instructions
		cat /tmp/cost
	} | show
}

for mode in datagram connected; do
	for driver in ours stock; do
		scenario "cost-$mode-$driver" guest=icount -- measure "$driver" "$mode"
	done
done
scenario cost-table guest=icount -- table
