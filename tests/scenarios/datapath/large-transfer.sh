# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Transfers that make every ring wrap many times.

# The data is compared by its hash.
large_transfer() {
	load_driver trial
	pair "$1"
	echo 0 >"$FABRIC/wire_check"
	hashed_transfer a b "$(</random.sha256)" dd if=/random bs=256k status=none
	expect bytes_sent a -gt $((16 * 1024 * 1024))
}
for mode in datagram connected; do
	scenario "large-transfer-$mode" main limit=300 -- large_transfer "$mode"
done
