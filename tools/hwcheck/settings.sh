# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the operator asked for, and whether this node can do it. Nothing here
# changes anything.

# The trial interface's addresses. RFC 2544 sets the first aside for benchmarks.
ADDRESS=198.19.255.254
ADDRESS6=fe80::198:19:255:254

usage() {
	cat <<-END
	usage: sudo make hwcheck PEER=ADDRESS [PEER6=ADDRESS] [DURATION=SECONDS] [MODULE=FILE]
	                         [UNLOAD=1]

	  PEER      the IPv4 address of another node's IPoIB interface
	  PEER6     an IPv6 address of that interface, to check IPv6 too
	  DURATION  of each throughput run, 1 to 600 (default: 5)
	  MODULE    an ib_ipoib_trial.ko to load (default: build one)
	  UNLOAD    1 unloads ib_ipoib for a while, to check enhanced IPoIB on its queues

	First run this on that node, with the name of its interface for ib0:

	  sudo ip route add $ADDRESS dev ib0
	  iperf3 --server
	END
}

die() {
	echo "hwcheck: $*" >&2
	exit 2
}

# An address as "ip address" or "ping" shows it, without its prefix length or zone.
bare_address() {
	local text

	read -r text <<<"${1//[$'\r\n']/ }"
	echo "${text%%[/%]*}"
}

read_settings() {
	local byte='(0|[1-9][0-9]?|1[0-9][0-9]|2[0-4][0-9]|25[0-5])'

	if [[ -z ${PEER-} ]]; then
		usage >&2
		exit 2
	fi
	PEER=$(bare_address "$PEER")
	PEER6=$(bare_address "${PEER6-}")
	read -r DURATION <<<"${DURATION:-5}"
	DURATION=${DURATION%s} MODULE=${MODULE-}
	read -r UNLOAD <<<"${UNLOAD:-0}"
	case ${UNLOAD,,} in
	1 | y | yes | on | true) UNLOAD=1 ;;
	0 | n | no | off | false) UNLOAD=0 ;;
	*) die "UNLOAD must be 0 or 1, not \"$UNLOAD\"" ;;
	esac

	[[ $PEER =~ ^($byte\.){3}$byte$ ]] ||
		die "PEER must be an IPv4 address such as 10.0.0.2, not \"$PEER\""
	[[ -z $PEER6 ]] || is_unicast6 "$PEER6" ||
		die "PEER6 must be a node's IPv6 address such as fe80::2, not \"$PEER6\""
	[[ $DURATION =~ ^([1-9][0-9]?|[1-5][0-9][0-9]|600)$ ]] ||
		die "DURATION must be 1 to 600 seconds, not \"$DURATION\""
	[[ -z $MODULE || $MODULE == /* && -f $MODULE ]] ||
		die "MODULE must be the full path of a file, not \"$MODULE\""
}

is_unicast6() {
	[[ $1 =~ ^[[:xdigit:]]{4}:[[:xdigit:]:]+$ && ${1,,} != ff* ]] &&
		ip -6 route show to "$1" &>/dev/null
}

check_node() {
	local program

	((EUID == 0)) || die "this needs root; use sudo"
	for program in ip ping ethtool iperf3 insmod rmmod timeout; do
		command -v "$program" >/dev/null || die "install $program first"
	done
	[[ ! -d /sys/module/$TRIAL_MODULE && ! -e /run/netns/$NAMESPACE ]] ||
		die "another run is going on, or one was killed. If so: $(how_to_restore)"
	[[ -z $(ip -4 route show table all match "$ADDRESS" proto kernel) ]] ||
		die "the trial address $ADDRESS is in one of this node's subnets"
}

# Set PRODUCTION to the interface that leads to the peer, and its GID and PKEY.
find_production() {
	local route files broadcast

	route=$(ip -4 route get "$PEER" 2>&1) || die "no route to $PEER: $route"
	[[ $route =~ ^$PEER\ dev\ ([^ ]+) ]] ||
		die "$PEER is not another node on a link of this one: ${route%%$'\n'*}"
	PRODUCTION=${BASH_REMATCH[1]}
	files=/sys/class/net/$PRODUCTION
	[[ $(<"$files/type") == 32 ]] || die "$PEER is behind $PRODUCTION, which is not IPoIB"

	GID=$(<"$files/address")
	GID=${GID:12}
	broadcast=$(<"$files/broadcast")
	PKEY=${broadcast:24:2}${broadcast:27:2}
}

# Set PEER_LINK to the peer's link address.
find_peer() {
	ping -nq -c 1 -w 10 "$PEER" &>/dev/null || die "$PEER does not answer ping on $PRODUCTION"
	[[ $(ip neighbour show "$PEER" dev "$PRODUCTION") =~ lladdr\ ([^ ]+) ]] ||
		die "$PEER has no link address on $PRODUCTION"
	PEER_LINK=${BASH_REMATCH[1]}
}
