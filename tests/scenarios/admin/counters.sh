# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What monitoring relies on. Each scenario runs on stock as well.

STOCK_NAMES='rx_packets tx_packets rx_bytes tx_bytes tx_errors rx_dropped tx_dropped multicast'
declare -A LAST

statistic_names() { on a ethtool -S ib0 | awk -F '[ :]+' 'NR > 1 { printf "%s ", $2 }'; }

# No counter of host a, in sysfs or in ethtool, is below its last reading.
none_went_back() {
	local file name value

	{
		on a ethtool -S ib0
		for file in /hosts/a/class/net/ib0/{statistics/*,carrier_changes}; do
			echo "$file $(<"$file")"
		done
	} >/tmp/counters
	while read -r name value; do
		[[ $name != NIC ]] || continue
		((value >= ${LAST[$name]-0})) || fail "$name fell from ${LAST[$name]} to $value after: $*"
		LAST[$name]=$value
	done </tmp/counters
}

# change COMMAND...: with traffic before it, so that there is something to lose.
change() {
	eventually is sysfs a carrier -eq 1
	reach a "${IP4[b]}" 5000
	none_went_back traffic
	"$@"
	none_went_back "$@"
}

monotonic() {
	pair datagram
	expect statistic_names =~ "^$STOCK_NAMES $(differs . '$')"
	on a send_frame cooked 88cc "$(sysfs b address | tr -d :)" 00
	change on a ip link set ib0 down
	on a ip link set ib0 up
	change set_sysfs a mode connected
	connect_hosts a b
	if [[ $SUBJECT == ours ]]; then
		change on a ethtool -L ib0 combined 4
		change on a ethtool -G ib0 rx 16 tx 32
		change on a ethtool -L ib0 combined 1
	fi
	change set_sysfs a mode datagram
	change adapter a cable 0
	eventually is sysfs a carrier -eq 0
	none_went_back carrier loss
	expect echo "${LAST[tx_packets:]}" -ge 12
	expect echo "${LAST[tx_dropped:]}" -ge 1
}

# Stock counts the 4-byte header of what it sends. Broadcast is not multicast.
units() {
	local sent received groups

	pair datagram
	on a sysctl -qw net.ipv6.conf.ib0.disable_ipv6=1
	know a b "${IP4[b]}"
	know b a "${IP4[a]}"
	reach a "${IP4[b]}"
	pause 5
	get sent sysfs a statistics/tx_bytes
	get received sysfs b statistics/rx_bytes
	get groups sysfs b statistics/multicast
	pings a "${IP4[b]}" 1 972
	ping_once a 224.0.0.1 972
	ping_once a 10.0.0.255 972
	eventually is sysfs b statistics/rx_bytes -eq $((received + 3000))
	expect sysfs a statistics/tx_bytes -eq $((sent + $(differs 3000 3012)))
	expect sysfs b statistics/multicast -eq $((groups + 1))
}

# Packets that find no room to wait are dropped, and are no errors.
congestion() {
	pair connected
	rule hold a PATH
	know a b "${IP4[b]}"
	udp a "${IP4[b]}" 100 300
	expect sysfs a statistics/tx_dropped -gt 0
	rule release
	connect_hosts a b

	# Stock stops its one queue instead.
	if [[ $SUBJECT == ours ]]; then
		rule clear
		adapter b frozen 1
		udp a "${IP4[b]}" 60000 150
		adapter b frozen 0
		expect statistic a tx_drop_backlog -gt 0
		reach a "${IP4[b]}"
	fi
	expect sysfs a statistics/tx_errors -eq 0
	expect sysfs a statistics/rx_errors -eq 0
}

# promptly COMMAND...: in less time than any request to the fabric takes to expire.
promptly() {
	local start=${EPOCHREALTIME/./}

	"$@" >/dev/null
	((${EPOCHREALTIME/./} - start < 500000)) || fail "this waited: $*"
}

# A file that has no value now says so with EINVAL, and with nothing else.
read_files() {
	local file

	for file in /hosts/a/class/net/ib0/{,statistics/}*; do
		[[ ! -f $file || $file == *_child || $file == */phys_* ]] || echo "$file"
	done | xargs cat 2>/tmp/errors || true
	expect count_lines /tmp/errors '*Invalid argument' -eq "$(wc -l </tmp/errors)"
}

read_everything() {
	local option

	promptly read_files
	promptly on a ip -details -statistics link show ib0
	promptly on a ethtool ib0
	for option in -i -S -k -c $(differs '-g -l --show-priv-flags' ''); do
		promptly on a ethtool "$option" ib0
	done
}

# With a join, a path query and a connection request unanswered, and then with no
# carrier. The guest's clock is its instruction count, so the deadlines are exact.
never_waits() {
	host c "$SUBJECT" connected
	pair connected
	rule drop a REQ
	nudge a b
	eventually is cm_messages a b REQ -ge 1
	adapter sm frozen 1
	nudge a c
	ping_once a 239.1.2.3
	eventually is sa_requests a Set MCMemberRecord ':0f01:0203 ' -ge 1
	read_everything
	expect sysfs a speed -eq 40000

	adapter a cable 0
	eventually is sysfs a carrier -eq 0
	read_everything
	on a ip link set ib0 down
	read_everything
	adapter sm frozen 0
}

for function in monotonic units congestion never_waits; do
	name=counters-${function/_/-}
	tags=()
	[[ $function != monotonic && $function != units ]] || tags=(verbs)
	scenario "$name" "${tags[@]}" modules=real guest=icount -- as ours "$function"
	scenario "$name-on-stock" "${tags[@]}" debian modules=fabric guest=icount -- as stock "$function"
done
