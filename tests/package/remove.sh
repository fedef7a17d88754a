# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Third boot: remove while ours carries traffic, then reload.

remove_package() {
	# shellcheck source=tests/package/guest.sh
	. /pkg/source/tests/package/guest.sh
	carries_traffic "$VERSION"
	undisturbed dpkg -r ipoib-ng-dkms
	boots_stock "$NEW"
	boots_stock "$OLD"
	clear_fabric
	carries_traffic stock
}
scenario package-remove main modules=fabric limit=1500 -- remove_package
