# SPDX-License-Identifier: GPL-2.0
#
# Read the file "loads", the record and the functions, for an awk program that
# presents them. Costs are indexed by load and drivers, and are per unit received.

BEGIN {
	split("tcp big gso sendfile zerocopy iperf iperf-file nfs-read nfs-write", BULK, " ")
	for (i in BULK) {
		UNIT[BULK[i]] = "KiB"
		BYTES[BULK[i]] = 1024
	}
	UNIT["udp"] = "packet"
	UNIT["echo"] = "round trip"
	BYTES["udp"] = BYTES["echo"] = 64
	# The entrances of the slab and page allocators.
	ALLOCATOR = "^(kmem_cache_alloc(_node|_lru|_bulk)?|__kmalloc(_node|_cache|_cache_node" \
		"|_node_track_caller)?|__alloc_pages|alloc_pages_bulk)_noprof$"
}

FILENAME ~ /loads$/ && !/^#/ {
	loads[++load_count] = $1
	kind[$1] = $5
	goal[$1] = $8
	title[$1] = $9
	for (i = 10; i <= NF; i++)
		title[$1] = title[$1] " " $i
}

FILENAME ~ /record$/ && $1 == "traffic" {
	measured[$2] = 1
	units[$2, $3] = $5 / BYTES[kind[$2]]
	loss[$2, $3] = 100 * ($4 - $5) / $4
	doorbells[$2, $3] = $6 / units[$2, $3]
	completions[$2, $3] = $7 / units[$2, $3]
	interrupts[$2, $3] = $8 / units[$2, $3]
}

FILENAME ~ /record$/ && $1 == "lines" {
	units[$2, $3] = $5 / BYTES["echo"]
}

FILENAME ~ /record$/ && $1 == "memory" {
	memory[$2, $3] = $4 / 1024
}

FILENAME ~ /record$/ && $1 == "scale" {
	if (!($2 in crowd))
		crowds[crowd[$2] = ++crowd_count] = $2
	units[$2, $3] = $4
	memory[$2, $3] = $5 / 1024
}

FILENAME ~ /record$/ && $1 == "control" {
	requests[$2, $3] = $4
	handshakes[$2, $3] = $5
	multicasts[$2, $3] = $6
}

FILENAME ~ /functions$/ && ($1, $2) in units {
	cost[$1, $2] += $6 / units[$1, $2]
	if ($3 ~ /^(ib_ipoib|drivers$)/)
		driver_cost[$1, $2] += $6 / units[$1, $2]
	simulator[$1, $2] += $7 / units[$1, $2]
	if ($4 ~ ALLOCATOR)
		allocations[$1, $2] += $5 / units[$1, $2]
}

function has(load, drivers) {
	return (load, drivers) in units
}
