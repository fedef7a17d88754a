# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What grows with the link's rate. Eight lanes of HDR make 400 Gb/s.

ring_budget() { on "$1" ethtool -g ib0 | awk '/^RX Jumbo/ { n = $3 } END { print n }'; }
channel_count() { on "$1" ethtool -l ib0 | awk '/^Combined/ { n = $2 } END { print n }'; }

retrain() {
	adapter a rate "$1"
	sweep
	await_link a
}

# The defaults follow the rate, and the operator's own values stay.
defaults() {
	load_driver trial
	host a ours connected rate=8xHDR vectors=16
	host b ours connected rate=4xEDR vectors=16
	subnet_up
	expect sysfs a speed -eq 400000
	eventually is channel_count a -eq 12
	expect ring_budget a -eq 2048
	expect channel_count b -eq 8
	expect ring_budget b -eq 512
	retrain 4xHDR
	eventually is ring_budget a -eq 1024
	on a ethtool -G ib0 rx-jumbo 700
	on a ethtool -L ib0 combined 9
	retrain 8xHDR
	connect_hosts a b
	expect ring_budget a -eq 700
	expect channel_count a -eq 9
}
scenario rate-defaults slow debian guest=icount-many -- defaults

# connections RATE COUNT: many streams to one peer get that many connections.
connections() {
	local name

	load_driver trial default_mode=connected
	pair default "rate=$1" vectors=16
	for name in a b; do
		on "$name" ethtool -L ib0 combined 8
	done
	connect_hosts a b
	iperf a b 4 --time 1000 --parallel 32 --window 128K >/dev/null &
	within 60 is statistic a cm_established -ge "$2"
	pause 0.3
	expect counter a rc_qps -eq "$2"
}
scenario rate-connections-100 slow debian guest=icount -- connections 4xEDR 4
scenario rate-connections-400 slow debian guest=icount -- connections 8xHDR 8

# The Mbit/s at which host b receives, once its ring has had time to grow.
received_mbps() {
	local before

	pause 0.1
	start_clock
	get before counter b rc_rx_bytes
	pause 0.3
	echo $((($(counter b rc_rx_bytes) - before) / 125 / $(elapsed_ms)))
}

# No emulated CPU can fill 400 Gb/s. So the rate of a paced link with prompt interrupts stands
# for that, and 50 us to an interrupt are stretched alike. The window of 100 Gb/s is the control.
# fills RATE OPERATOR PERCENT
fills() {
	local name full share

	load_driver trial
	pair connected "rate=$1" profile=mlx4
	echo 0 >"$FABRIC/wire_check"
	for name in a b; do
		set_flag "$name" rc-defer-csum on
	done
	connect_hosts a b
	echo 100000 4000 >"$FABRIC/pace"
	nudge a b
	udp a 10.0.0.200 65000 1000000 &
	get full received_mbps
	for name in a b; do
		on "$name" ethtool -C ib0 rx-usecs $((50 * 400000 / full)) rx-frames 0
	done
	share=$((100 * $(received_mbps) / full))
	report show "the window for a port of $1 keeps the link $share% full"
	expect echo "$share" "$2" "$3"
	expect statistic a tx_dropped -eq 0
}
scenario rate-stays-full slow debian guest=icount limit=300 -- fills 8xHDR -ge 95
scenario rate-small-window slow debian guest=icount limit=300 -- fills 4xEDR -le 80
