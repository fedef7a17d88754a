# SPDX-License-Identifier: GPL-2.0
#
# After figures.awk: print the results as reStructuredText tables.

# Add a row, with "|" between its cells.
function row(text,    i, parts) {
	columns = split(text, parts, "|")
	rows++
	for (i = 1; i <= columns; i++) {
		cell[rows, i] = parts[i]
		if (length(parts[i]) > width[i])
			width[i] = length(parts[i])
	}
}

function print_rule(    i, rule, line) {
	for (i = 1; i <= columns; i++) {
		rule = sprintf("%" width[i] "s", "")
		gsub(/ /, "=", rule)
		line = line " " rule
	}
	print "  " line
}

function print_row(r, text_columns,    i, line) {
	for (i = 1; i <= columns; i++)
		line = line sprintf(" %" (i <= text_columns ? "-" : "") width[i] "s", cell[r, i])
	sub(/ +$/, "", line)
	print "  " line
}

# Print the rows added so far, unless there is only a heading.
function table(caption, text_columns,    r) {
	if (rows > 1) {
		printf "\n.. table:: %s\n\n", caption
		print_rule()
		for (r = 1; r <= rows; r++) {
			print_row(r, text_columns)
			if (r == 1 || r == rows)
				print_rule()
		}
	}
	rows = 0
	split("", width)
}

function instructions(load, drivers) {
	return has(load, drivers) ? sprintf("%.0f", cost[load, drivers]) : "n/a"
}

function kib(name, drivers) {
	return (name, drivers) in memory ? sprintf("%.0f", memory[name, drivers]) : "n/a"
}

function ratio(load, over, under) {
	if (!has(load, over) || !has(load, under))
		return "n/a"
	return sprintf("%.2f", cost[load, over] / cost[load, under])
}

function met(over, under, least) {
	return over >= under * least ? "yes" : "NO"
}

function cost_table(    i, load) {
	row("Load|Per|Stock|Ours|veth|Stock/ours|Goal|Met")
	for (i = 1; i <= load_count; i++) {
		load = loads[i]
		if (has(load, "stock") && has(load, "ours"))
			row(title[load] "|" UNIT[kind[load]] "|" instructions(load, "stock") "|" \
			    instructions(load, "ours") "|" instructions(load, "veth") "|" \
			    ratio(load, "stock", "ours") "|" goal[load] "|" \
			    met(cost[load, "stock"], cost[load, "ours"], goal[load]))
	}
	table("mlx4, both drivers over verbs: instructions of both hosts", 2)
}

# The cost of a driver with its defaults or tuned, whichever is less.
function best(load, driver,    plain, tuned) {
	plain = cost[load, driver "-enhanced"]
	tuned = has(load, driver "-tuned-enhanced") ? cost[load, driver "-tuned-enhanced"] : plain
	return tuned < plain ? tuned : plain
}

function connectx_row(load, text, unit, least) {
	if (has(load, "stock-enhanced") && has(load, "ours-enhanced"))
		row(sprintf("%s|%s|%.0f|%.0f|%s|%s|%.2f|%s|%s", text, unit, best(load, "stock"),
			    best(load, "ours"), instructions(load, "veth"),
			    ratio(load, "stock-enhanced", "ours-enhanced"),
			    best(load, "stock") / best(load, "ours"), least,
			    met(best(load, "stock"), best(load, "ours"), least)))
}

function connectx_table(    i, load) {
	row("Load|Per|Stock, best|Ours, best|veth|Stock/ours, defaults|Stock/ours, best|Goal|Met")
	for (i = 1; i <= load_count; i++) {
		load = loads[i]
		if (load ~ /^cx-/)
			connectx_row(load, title[load], UNIT[kind[load]], goal[load])
	}
	connectx_row("cx-2000", "UDP to 2000 peers in turn; the sender only", "packet", 1)
	table("mlx5 at MTU 4092, enhanced stock against our connected mode: instructions of both hosts", 2)
}

function pair_table(    i, load, text) {
	row("Load|Ours to stock|Stock to ours|Stock again|Tuned stock|Tuned stock/ours|Both tuned")
	for (i = 1; i <= load_count; i++) {
		load = loads[i]
		text = ratio(load, "stock", "ours-to-stock") "|" ratio(load, "stock", "stock-to-ours") "|" \
			ratio(load, "stock", "stock-again") "|" ratio(load, "stock", "stock-tuned") "|" \
			ratio(load, "stock-tuned", "ours") "|" ratio(load, "stock-tuned", "ours-tuned")
		if (text ~ /[0-9]/)
			row(title[load] "|" text)
	}
	table("Stock's instructions over those of other pairs; in the last two columns, tuned stock's", 1)
}

function enhanced_table(    i, stock, ours) {
	row("Load|Per|Stock|Ours|Stock/ours|Doorbells, stock|Doorbells, ours|Within 3%")
	for (i = 1; i <= load_count; i++) {
		stock = loads[i] SUBSEP "stock-enhanced"
		ours = loads[i] SUBSEP "ours-enhanced"
		if (loads[i] !~ /^cx-/ && stock in units && ours in units)
			row(sprintf("%s|%s|%.0f|%.0f|%.2f|%.3f|%.3f|%s", title[loads[i]],
				    UNIT[kind[loads[i]]], cost[stock], cost[ours],
				    cost[stock] / cost[ours], doorbells[stock], doorbells[ours],
				    met(cost[stock], cost[ours], 1 / 1.03)))
	}
	table("mlx5 at MTU 2044, enhanced datagrams on both sides: instructions of both hosts", 2)
}

function memory_row(name, text, least,    stock, ours) {
	if (!((name, "stock") in memory && (name, "ours") in memory))
		return
	stock = memory[name, "stock"]
	ours = memory[name, "ours"]
	row(sprintf("%s|%.0f|%.0f|%s|%s|%s", text, stock, ours,
		    ours > 0 ? sprintf("%.2f", stock / ours) : "n/a", least,
		    least ? met(stock, ours, least) : ""))
}

function memory_table() {
	row("Memory|Stock|Ours|Stock/ours|Goal|Met")
	memory_row("down", "Interface, down", 50)
	memory_row("up", "Interface, up and idle", 10)
	memory_row("first", "First pair of connected hosts, in all", 3)
	memory_row("early", "One more pair, as 2nd to 4th peers", 1)
	memory_row("late", "One more pair, as 5th to 8th peers", 3)
	memory_row("all", "Interface with 8 peers, in all", "")
	memory_row("busy", "The same, a second after bulk TCP", "")
	memory_row("connected-2000", "2000 light peers in connected mode, 1 CPU", 20)
	memory_row("enhanced-down", "Enhanced interface, down", 1)
	memory_row("enhanced-up", "Enhanced interface, up and idle", 1)
	memory_row("enhanced-busy", "The same, a second after bulk TCP", 1)
	table("KiB of kernel memory, with " cpus " CPUs", 1)
}

function scale_table(    i, name, parts) {
	row("Mode|Peers|Stock, per packet|Ours, per packet|Stock, KiB|Ours, KiB")
	for (i = 1; i <= crowd_count; i++) {
		name = crowds[i]
		split(name, parts, "-")
		if (parts[1] == "cx")
			continue
		row(parts[1] "|" parts[2] "|" instructions(name, "stock") "|" instructions(name, "ours") \
		    "|" kib(name, "stock") "|" kib(name, "ours"))
	}
	table("One host that sends 64-byte UDP to many peers in turn: instructions, and memory for those peers", 1)
}

function lines_table() {
	row("Code that touches the line|Stock|Ours")
	if (has("lines", "stock") && has("lines", "ours")) {
		row(sprintf("All|%.1f|%.1f", cost["lines", "stock"], cost["lines", "ours"]))
		row(sprintf("The driver's|%.1f|%.1f", driver_cost["lines", "stock"],
			    driver_cost["lines", "ours"]))
	}
	table("Cache lines that change CPU in one round trip of connected TCP ping-pong, on mlx4", 1)
}

function control_row(name, text,    stock, ours, fewer) {
	stock = name SUBSEP "stock"
	ours = name SUBSEP "ours"
	if (!(stock in requests && ours in requests))
		return
	fewer = requests[ours] + handshakes[ours] <= requests[stock] + handshakes[stock] &&
		(multicasts[ours] <= multicasts[stock] || name == "announce")
	row(text "|" requests[stock] "|" requests[ours] "|" handshakes[stock] "|" handshakes[ours] "|" \
	    multicasts[stock] "|" multicasts[ours] "|" (fewer ? "yes" : "NO"))
}

function control_table() {
	row("Event|SA, stock|SA, ours|CM, stock|CM, ours|Multicast, stock|Multicast, ours|Met")
	control_row("idle", "Ten idle minutes")
	control_row("boot", "Boot, with announce=0")
	control_row("announce", "Boot, with announcements")
	control_row("refused", "Ten minutes of refused joins")
	control_row("job-datagram", "Job start, 2000 peers, datagram")
	control_row("job-connected", "Job start, 2000 peers, connected")
	control_row("failover", "SM failover, 100 active peers")
	control_row("dead-datagram", "Dead server, datagram")
	control_row("dead-connected", "Dead server, connected")
	control_row("hung", "Hung server, connected")
	control_row("group-heard", "Sending to a group")
	control_row("group-unheard", "The same, with no listener")
	control_row("group-seldom", "The same, once in 65 s")
	table("SA requests, CM messages, and broadcasts and multicasts that one host sends", 1)
}

function event_table(    i, j, load, key, names, count) {
	count = split(drivers, names, " ")
	row("Load|Drivers|Instructions|Doorbells|Completions|Interrupts|Allocations|Lost")
	for (i = 1; i <= load_count; i++) {
		for (j = 1; j <= count; j++) {
			load = loads[i]
			key = load SUBSEP names[j]
			if (has(load, names[j]))
				row(sprintf("%s|%s|%.0f|%.3f|%.3f|%.3f|%.3f|%.1f%%", load, names[j],
					    cost[key], doorbells[key], completions[key],
					    interrupts[key], allocations[key], loss[key]))
		}
	}
	table("Every run, per KiB, packet or round trip received", 2)
}

END {
	print ".. SPDX-License-Identifier: GPL-2.0"
	print ".. Written by \"make bench\"."
	if (part == "runs") {
		event_table()
		exit
	}
	printf "\n%s\n", conditions
	connectx_table()
	enhanced_table()
	cost_table()
	pair_table()
	memory_table()
	scale_table()
	lines_table()
	control_table()
}
