# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Reading Debian's other suites and architectures. This machine's own apt sources stay as they are.

KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# source_line SUITE: its line of sources.list, with the mirror that this machine uses.
source_line() {
	local label=Debian mirror

	[[ $1 != *-security ]] || label=Debian-Security
	# shellcheck disable=SC2016 # apt's own variable
	mirror=$(apt-get indextargets --format '$(REPO_URI)' "Label: $label" | sed -n 1p)
	[[ $mirror ]] || die "apt has no mirror of $label"
	echo "deb [signed-by=$KEYRING] $mirror $1 main"
}

# in_suite SUITE[:ARCHITECTURE] apt-get|apt-cache ARG...
in_suite() {
	local state=$CACHE/suites/${1/:/.} arch=amd64

	[[ $1 != *:* ]] || arch=${1#*:}
	mkdir -p "$state/lists/partial"
	[[ -s $state/sources.list ]] || source_line "${1%:*}" >"$state/sources.list"
	"$2" -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State::Lists="$state/lists" -o Dir::State::Status=/dev/null \
		-o Dir::Cache="$state" -o APT::Sandbox::User="$(id -un)" \
		-o APT::Architecture="$arch" -o APT::Architectures="$arch" "${@:3}"
}

# update_suite SUITE[:ARCHITECTURE], once a day.
update_suite() {
	cached "suite-${1/:/.}-on-$(date +%F)" in_suite "$1" apt-get -qq --error-on=any update >/dev/null
}
