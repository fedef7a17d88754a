# SPDX-License-Identifier: GPL-2.0
#
# Add up blocks of code by function. The input is sorted by address:
#
#	ADDRESS at FUNCTION [[MODULE]]
#	ADDRESS block LOAD DRIVERS ENTRIES INSTRUCTIONS SIMULATOR_INSTRUCTIONS
#
# Drivers move between runs, so with several runs their functions are not named.

$2 == "at" {
	start = $1 ""
	name = $3
	module = NF > 3 ? substr($4, 2, length($4) - 2) : "kernel"
	if (runs > 1 && module ~ /^(ib_ipoib|veth)/) {
		module = "drivers"
		name = "(all)"
	}
}

$2 == "block" {
	key = $3 " " $4 " " module " " name
	if ($1 "" == start)
		calls[key] += $5
	simulated = module == "simfab" || module == "connectx"
	own[key] += simulated ? 0 : $6
	simulator[key] += simulated ? $6 + $7 : $7
}

END {
	for (key in own)
		printf "%s %.0f %.0f %.0f\n", key, calls[key], own[key], simulator[key]
}
