# SPDX-License-Identifier: GPL-2.0
#
# After figures.awk: print one run's instructions by module and by function.

FILENAME ~ /functions$/ && $6 > 0 {
	by_module[$3] += $6
	by_function[$4 " [" $3 "]"] = $6
	calls[$4 " [" $3 "]"] = $5
}

function print_sorted(counts, limit,    name, sort, n) {
	n = units[load, drivers]
	sort = "sort -rn | sed -n 1," limit "p"
	fflush()
	for (name in counts)
		printf("%12.1f %5.1f%% %9s  %s\n", counts[name] / n, 100 * counts[name] / n / cost[load, drivers],
		       name in calls ? sprintf("%.3f", calls[name] / n) : "", name) | sort
	close(sort)
}

END {
	key = load SUBSEP drivers
	printf "\n%s; %s. Per %s received:\n", title[load], drivers, UNIT[kind[load]]
	printf "  %.1f instructions, and %.1f more in the simulator\n", cost[key], simulator[key]
	printf "  %.3f doorbells, %.3f completions, %.3f interrupts, %.3f allocations; %.1f%% lost\n",
	       doorbells[key], completions[key], interrupts[key], allocations[key], loss[key]
	printf "\n%12s %6s %9s  %s\n", "Instructions", "Share", "", "Module"
	print_sorted(by_module, "\\$")
	printf "\n%12s %6s %9s  %s\n", "Instructions", "Share", "Calls", "Function"
	print_sorted(by_function, lines)
}
