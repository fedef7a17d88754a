# SPDX-License-Identifier: GPL-2.0
#
# After figures.awk: draw each load's instructions, as a share of stock's, in SVG.

function text(x, y, anchor, words) {
	printf "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, words
}

function box(x, y, wide, high, colour) {
	printf "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", x, y, wide, high, colour
}

function draw_load(load, y,    i, share) {
	text(LEFT - 10, y + 2 * BAR, "end", title[load])
	for (i = 1; i <= 3; i++) {
		share = cost[load, SERIES[i]] / cost[load, "stock"]
		box(LEFT, y + (i - 1) * BAR, share * FULL, BAR - 1, COLOURS[i])
		if (SERIES[i] == "ours")
			text(LEFT + share * FULL + 5, y + i * BAR - 2, "start", sprintf("%.0f%%", 100 * share))
	}
}

END {
	LEFT = 310; FULL = 380; WIDTH = 790; TOP = 60; BAR = 12; STEP = 46
	split("stock ours veth", SERIES, " ")
	split("#9aa0a6 #1a66c2 #e0b252", COLOURS, " ")
	for (i = 1; i <= load_count; i++)
		if (has(loads[i], "stock"))
			drawn[++count] = loads[i]
	height = TOP + count * STEP

	print "<!-- SPDX-License-Identifier: GPL-2.0 -->"
	printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", WIDTH, height
	print " font-family=\"sans-serif\" font-size=\"12\">"
	box(0, 0, WIDTH, height, "white")
	text(WIDTH / 2, 20, "middle", "Instructions of both hosts on simulated mlx4 HCAs, as a share of stock's (less is better)")
	for (i = 1; i <= 3; i++) {
		box(LEFT + (i - 1) * 90, 34, BAR, BAR, COLOURS[i])
		text(LEFT + (i - 1) * 90 + BAR + 5, 44, "start", SERIES[i])
	}
	for (i = 1; i <= count; i++)
		draw_load(drawn[i], TOP + (i - 1) * STEP)
	print "</svg>"
}
