# SPDX-License-Identifier: GPL-2.0
#
# Merge gcov's listings, and print the coverage of each of the driver's files.
# The lines that never ran go to the file $MISSED. Fails below "least" percent,
# or if a C file has no listing. The first input names the driver's files.

BEGIN { FS = ":" }

NR == FNR { ours[$0]; next }

$3 == "Source" { file = $4 }

# The kernel's own headers are not the driver's.
file in ours && $1 ~ /^ *([0-9]+\*?|#####)$/ {
	line = file ":" $2 + 0
	if (!(line in text))
		lines[file]++
	text[line] = substr($0, length($1 $2) + 3)
	if ($1 + 0 && !ran[line]++)
		covered[file]++
}

END {
	for (line in text)
		if (!ran[line])
			print line ":" text[line] | "sort -t: -k1,1 -k2,2n >\"$MISSED\""
	for (file in lines) {
		printf "%-20s %5d of %5d %5.1f%%\n", file, covered[file], lines[file],
			100 * covered[file] / lines[file] | "sort"
		all += lines[file]
		all_covered += covered[file]
	}
	close("sort")
	for (file in ours)
		if (file ~ /\.c$/ && !(file in lines))
			unseen = unseen " " file
	if (unseen)
		print "No coverage data for" unseen
	if (unseen || !all)
		exit 1
	printf "%-20s %5d of %5d %5.1f%%\n", "In all", all_covered, all, 100 * all_covered / all
	exit 100 * all_covered < least * all
}
