# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Interfaces take turns on the completion vectors, so that their datagrams do not all
# interrupt one CPU. The IB core's own CQs are on vector 0.

# vectors_in_use ADAPTER...: how many vectors have a CQ on any of them.
vectors_in_use() {
	local name

	for name; do
		cat "$FABRIC/adapters/$name/vectors"
	done | awk '$2 && !seen[$1]++ { n++ } END { print n }'
}

# children VECTORS: as many interfaces as vectors leave none unused.
children() {
	local i

	host a "$SUBJECT" datagram "vectors=$1"
	for ((i = 1; i < $1; i++)); do
		create_child a "800$i"
	done
	expect vectors_in_use a -eq "$1"
}

# The same vector of different HCAs interrupts the same CPU.
adapters() {
	local name

	for name in w x y z; do
		add_adapter "$name" vectors=4
	done
	expect vectors_in_use w x y z -eq 4
}

# An interface has nine CQs at most, so a fixed step would never leave one vector of nine.
scenario vectors-children verbs guest=icount modules=real -- as ours children 9
scenario vectors-adapters guest=icount modules=real -- as ours adapters
scenario vectors-children-on-stock slow debian guest=icount modules=fabric -- as stock children 9
scenario vectors-adapters-on-stock slow debian guest=icount modules=fabric -- as stock adapters
