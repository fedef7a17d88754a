# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Second boot: the kernel that came after the package runs its own build.

second_kernel() {
	# shellcheck source=tests/package/guest.sh
	. /pkg/source/tests/package/guest.sh
	expect uname -r = "$OLD"
	carries_traffic "$VERSION"
}
scenario package-second-kernel main modules=fabric limit=600 -- second_kernel
