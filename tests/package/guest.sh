# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the guest's three boots share.

# shellcheck source=tests/package/queries.sh
. /pkg/source/tests/package/queries.sh

export PATH=/usr/local/bin:$PATH
# The compiler cache was filled without a locale, and hashes the one that systemd sets.
unset LANG

# carries_traffic DRIVER: modprobe loads that driver, and two hosts talk through it.
carries_traffic() {
	local whose=ours

	modprobe ib_ipoib
	expect loaded = "$1"
	# shellcheck disable=SC2034 # hosts.sh reads it
	if [[ $1 == stock ]]; then whose=stock; else OURS=real; fi
	host a "$whose" connected
	host b "$whose" connected
	subnet_up
	reach a "${IP4[b]}"
	transfer a b 4 1024
}

link_state() { cat /hosts/[ab]/class/net/ib0/{ifindex,carrier_changes,address}; loaded; }

# undisturbed COMMAND...: the same driver stays loaded, and no link drops.
undisturbed() {
	local before

	get before link_state
	"$@"
	expect link_state = "$before"
	transfer b a 4 1024
}
