# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Show the metrics of a node that has some of everything, for tests/monitoring/run.

sample() {
	pair connected
	connect_hosts a b
	on a ip neighbour replace 10.0.0.7 dev ib0 lladdr "$(printf '00:%.0s' {1..19})00"
	udp a 10.0.0.7 1
	on a ip link add link ib0 name $'"\\\e\xff{é}' type ipoib_trial
	on a ip address add 10.0.1.1/24 dev $'"\\\e\xff{é}'
	ctl 0 a metrics -i 0 --per-peer --all-namespaces
	# The kernel's log would spell out a backslash or a letter that is not ASCII.
	base64 /tmp/out | sed 's/^/> /' | show
}
scenario monitoring-sample guest=icount -- sample
