# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# With UNLOAD=1: taking the production driver off the node, and putting it back. An mlx5
# adapter gives its own queues to one driver at a time.

UNLOADED=	# set while the production driver is away

# Only a lone interface is simple enough to put back.
check_unloading() {
	local files=/sys/class/net/$PRODUCTION uppers links

	uppers=("$files"/upper_*)
	[[ ! -e $files/parent && ${#uppers[@]} -eq 0 ]] ||
		die "UNLOAD=1 needs a port's own interface with nothing on top, unlike $PRODUCTION"
	links=$(ip -brief link show type ipoib | awk -v own="$PRODUCTION" '
		$1 != own && ($1 ~ /@/ || $NF ~ /[<,]UP[,>]/) { print $1 }' | xargs)
	[[ -z $links ]] || die "UNLOAD=1 would also remove: $links"
	modprobe --dry-run ib_ipoib || die "UNLOAD=1 needs an ib_ipoib that modprobe can load"
}

# Print the commands of "ip -batch" that configure the production interface as it is now. The
# kernel remakes link-local addresses, and the routes that addresses imply.
production_commands() {
	local family

	echo "link set $PRODUCTION mtu $(<"/sys/class/net/$PRODUCTION/mtu") up"
	ip -oneline address show dev "$PRODUCTION" scope global | awk '{
		text = "address replace " $4
		for (i = 5; i <= NF; i++) {
			if ($i ~ /^(brd|peer|metric)$/)
				text = text " " $i " " $(i + 1)
			else if ($i ~ /^(nodad|noprefixroute)$/)
				text = text " " $i
		}
		print text, "dev", $2
	}'
	for family in -4 -6; do
		ip "$family" -oneline route show table all dev "$PRODUCTION" |
			sed -E "/ proto (kernel|ra) /d; s/^/route replace /; s/\$/ dev $PRODUCTION/"
	done
}

unload_production() {
	production_commands >"$WORK/commands" &&
		cat "/sys/class/net/$PRODUCTION/mode" >"$WORK/mode" || return
	UNLOADED=1
	rmmod ib_ipoib
}

# The trial driver has gone by now. A network manager may be doing the same, which does no harm.
reload_production() {
	local files=/sys/class/net/$PRODUCTION

	[[ $UNLOADED ]] && modprobe ib_ipoib || return 0
	! command -v udevadm >/dev/null || udevadm settle
	if [[ ! -e $files && $(ip -oneline link show type ipoib) =~ ([0-9]+):[^$'\n']*:$GID\ brd ]]; then
		ip link set "if${BASH_REMATCH[1]}" name "$PRODUCTION"
	fi
	[[ $(<"$files/mode") == "$(<"$WORK/mode")" ]] || cat "$WORK/mode" >"$files/mode"
	ip -force -batch "$WORK/commands" && UNLOADED=
}
