# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# arping: probes, duplicate detection and announcements.

arping_probes() {
	local address

	node "$1" connected
	get address sysfs b address
	# The first request is broadcast, and the second goes to the address learnt.
	expect arping -I ib0 -c 2 -w 30 "${IP4[b]}" =~ \
		"Unicast reply from 10.0.0.2 \[${address^^}\].*\(1 broadcast.*Received 2 "
	refused 'Received 1 response' arping -D -I ib0 -c 1 -w 30 "${IP4[b]}"
	arping -q -D -I ib0 -c 1 10.0.0.77

	# An announcement corrects a neighbour's entry.
	ip address add 10.0.0.77/24 dev ib0
	on b ip neighbour add 10.0.0.77 lladdr "$address" nud stale dev ib0
	arping -q -U -I ib0 -c 1 10.0.0.77
	get address sysfs n address
	eventually is on b ip neighbour show 10.0.0.77 =~ "lladdr $address"
}

for driver in stock ours; do
	scenario "arping-$driver" slow systemd modules=real limit=300 -- arping_probes "$driver"
done
