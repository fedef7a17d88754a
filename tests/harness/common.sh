# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Paths, messages and the cache, for every script that runs on the host.

set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin
# Kernel builds must not inherit options from the make that started us.
unset MAKEFLAGS MAKELEVEL MFLAGS

HARNESS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TESTS=${HARNESS%/*}
TOP=${TESTS%/*}
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/ipoib
RELEASED=2ad3b23
# What the scenarios tagged "systemd" find on their disk.
PROGRAMS=(dbus network-manager dnsmasq-base tcpdump iputils-arping nfs-kernel-server
	prometheus-node-exporter rdma-core jq libjson-c5 ifupdown netplan.io)

KERNELS=(debug light 5.10 6.1 6.1-early 6.12 newest rt arm64 ppc64el vendor)
KERNEL_SOURCE=/usr/src/linux-source-6.12.tar.xz

say() { printf '%s\n' "$*" >&2; }
die() { say "${0##*/}: $*"; exit 1; }

# A short hash of standard input, for cache keys.
digest() { sha256sum | cut -c1-12; }

# cached NAME FILL [ARG...]
#
# Print the path of cache entry NAME. If the entry is incomplete, first empty
# it and call "FILL ARG..." inside it. Concurrent callers wait for one another.
cached() (
	local entry=$CACHE/$1

	shift
	mkdir -p "$CACHE"
	exec 9>"$entry.lock"
	flock 9
	if [[ ! -e $entry/.complete ]]; then
		rm -rf "$entry"
		mkdir "$entry"
		cd "$entry"
		"$@" >&2
		touch "$entry/.complete"
	fi
	printf '%s\n' "$entry"
)

# The package that meta package $1 stands for today.
package_behind() {
	apt-cache depends "$1" | awk '$1 == "Depends:" { print $2; exit }'
}

package_version() {
	apt-cache show --no-all-versions "$1" | awk '$1 == "Version:" { print $2; exit }'
}

kernel_source_version() {
	dpkg-query -W -f '${Version}' linux-source-6.12 || die "install linux-source-6.12"
}

# Fetch packages into the current directory, as PACKAGE_*.deb.
download() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" ||
		die "cannot download $*; try \"apt-get update\""
}

# Print the directory of kernel $1, one of KERNELS, making it if need be.
kernel_dir() {
	case $1 in
	debug | light) "$HARNESS/debug-kernel" "$1" ;;
	newest | vendor) "$HARNESS/$1-kernel" ;;
	*) "$HARNESS/debian-kernel" "$1" ;;
	esac
}

# Set WORK to a new directory for logs and RESULTS to the file of verdicts.
# A script started by another adds to its caller's.
begin_work() {
	mkdir -p "$CACHE/runs"
	if [[ -v IPOIB_WORK ]]; then
		WORK=$(mktemp -d "$IPOIB_WORK/$1.XXXX")
		RESULTS=$IPOIB_WORK/results
	else
		find "$CACHE/runs" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} +
		WORK=$(mktemp -d "$CACHE/runs/$(date +%m%d-%H%M%S)-$1.XXXX")
		RESULTS=$WORK/results
		: >"$RESULTS"
	fi
}

# verdict ok|FAIL NAME [DETAIL...]: record and show the result of one test.
verdict() {
	local text

	printf '%s %s\n' "$1" "$2" >>"$RESULTS"
	printf -v text '%-4s %s\n' "$1" "$2"
	(($# < 3)) || text+=$(printf '       %s\n' "${@:3}")$'\n'
	printf '%s' "$text"
}

# check NAME COMMAND...: a test that passes if COMMAND succeeds.
check() {
	local name=$1 log=$WORK/${1//[^[:alnum:].]/-}.log tail

	shift
	if "$@" >"$log" 2>&1; then
		verdict ok "$name"
	else
		mapfile -t tail < <(tail -n 15 "$log")
		verdict FAIL "$name" "${tail[@]}" "log: $log"
	fi
}

# stage SCRIPT [ARG...]: run a script under tests/ that records its own verdicts.
# If it breaks down, that is one more.
stage() {
	"$TESTS/$1" "${@:2}" || verdict FAIL "$* did not finish"
}

# Print the totals, and fail unless tests ran and all passed. A script started
# by another leaves that to its caller.
summarize() {
	local passed failed

	[[ ! -v IPOIB_WORK || $RESULTS == "$WORK/results" ]] || return 0
	passed=$(grep -c '^ok' "$RESULTS" || true)
	failed=$(grep -c '^FAIL' "$RESULTS" || true)
	echo
	grep -m 20 '^FAIL' "$RESULTS" || true
	echo "Logs: $WORK"
	echo "$passed passed, $failed failed"
	((passed > 0 && failed == 0))
}

# Stop this script's background jobs; for an EXIT trap.
stop_jobs() {
	local job

	for job in $(jobs -p); do
		stop_tree "$job"
	done
}

stop_tree() {
	local child children

	children=$(pgrep -P "$1") || true
	kill "$1" 2>/dev/null || true
	for child in $children; do
		stop_tree "$child"
	done
}
