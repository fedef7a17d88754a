# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# First boot: install while stock carries traffic, then add a second kernel.

install_package() {
	# shellcheck source=tests/package/guest.sh
	. /pkg/source/tests/package/guest.sh
	carries_traffic stock
	undisturbed dpkg -i /pkg/this.deb
	boots_ours "$NEW"
	undisturbed dpkg -i /old-kernel/image.deb
	boots_ours "$OLD"
}
scenario package-install main modules=fabric limit=3000 -- install_package
