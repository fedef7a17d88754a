# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Pages that a program lends with sendfile() or MSG_ZEROCOPY.

# Bundles take them as they are, with many segments or with one long one.
in_place() {
	local mtu lent

	pair connected "$@"
	connect_hosts a b
	head -c 1m /random >/tmp/lent
	for mtu in 2044 65520; do
		set_sysfs a mtu "$mtu"
		get lent statistic a tx_lent
		hashed_transfer a b "$(sha256sum </tmp/lent)" cat /tmp/lent
		expect statistic a tx_lent -ge $((lent + 8))
	done
	set_sysfs a mtu 2044
	get lent statistic a tx_lent
	expect between a b 4 count_timestamps 20 zerocopy -eq 20
	expect statistic a tx_lent -ge $((lent + 20))
	expect statistic b rx_dropped -eq 0
}
scenario lending-in-place checked guest=icount-avx2 -- in_place
scenario lending-bounce-buffers guest=icount -- in_place profile=mlx5 bounce=1

# Nothing at a stock receiver would catch a stale checksum before TCP counts it.
to_stock() {
	host a ours connected
	host b stock connected
	subnet_up
	sendfile_is_copied a b
	expect statistic a tx_lent -eq 0
}
scenario lending-not-to-stock compat verbs -- to_stock

keep_rewriting() {
	local i

	for ((i = 1; ; i++)); do
		dd if=/random of=/tmp/lent bs=1M count=1 skip=$((i % 16)) conv=notrunc status=none
		pause 0.01
	done
}

send_four_times() {
	local receiver

	on b nc -l -p 5000 -e sh -c 'exec wc -c >/tmp/received' &
	receiver=$!
	eventually listening b 5000
	# shellcheck disable=SC2016 # for the inner shell
	on a bash -c 'exec cat /tmp/lent{,,,} >"/dev/tcp/$1/5000"' - "${IP4[b]}"
	wait "$receiver"
	expect cat /tmp/received -eq $((4 << 20))
}

# A file that changes all the time costs one recovery, and is copied for ten minutes.
rewritten() {
	local writer dropped lent

	pair connected
	connect_hosts a b
	head -c 1m /random >/tmp/lent
	echo 20000000 8000 >"$FABRIC/pace"
	keep_rewriting &
	writer=$!
	send_four_times
	get dropped statistic b rx_drop_rewritten
	expect echo "$dropped" -gt 0
	get lent statistic a tx_lent
	send_four_times
	expect statistic b rx_drop_rewritten -eq "$dropped"
	expect statistic a tx_lent -eq "$lent"
	expect statistic b rx_drop_csum -eq 0
	kill "$writer"
	# The fabric has seen those bundles too, and they alone were wrong.
	expect counter a rc_wire_bad_csum -eq "$dropped"
	adapter a counters 0

	for _ in {1..11}; do
		pause 55
		pings a "${IP4[b]}" 1
	done
	expect statistic a cm_established -eq 1
	send_four_times
	expect statistic a tx_lent -gt "$lent"
}
scenario lending-rewritten guest=icount limit=900 -- rewritten
