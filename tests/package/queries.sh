# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Questions about a node, for the chroot and the guest. A driver is named by its
# module version, or "stock" or "none".

NEW=$(basename /lib/modules/6.12.*)
OLD=$(dpkg-deb -f /old-kernel/image.deb Package)
OLD=${OLD#linux-image-}
RELEASE=$(dpkg-deb -f /pkg/this.deb Version 2>/dev/null) || true
VERSION=$RELEASE-ipoib-ng

# on_disk KERNEL [ROOT]: the driver that modprobe chooses, if it is built for that kernel.
on_disk() {
	local file version

	file=$(modinfo -b "${2:-/}" -k "$1" -n ib_ipoib 2>/dev/null) || { echo none; return; }
	[[ $(modinfo -F vermagic "$file") == "$1 "* ]] || fail "$file is not built for $1"
	version=$(modinfo -F version "$file")
	echo "${version:-stock}"
}

# in_initramfs KERNEL
in_initramfs() {
	local image=/boot/initrd.img-$1 root

	[[ -e $image ]] || image=/boot/initramfs-$1.img
	root=$(mktemp -d)
	unmkinitramfs "$image" "$root"
	on_disk "$1" "$(find "$root" -maxdepth 2 -name init -printf %h)"
	rm -r "$root"
}

loaded() {
	[[ -d /sys/module/ib_ipoib ]] || { echo none; return; }
	cat /sys/module/ib_ipoib/version 2>/dev/null || echo stock
}

# boots_ours KERNEL [VERSION]
boots_ours() {
	expect on_disk "$1" = "${2:-$VERSION}"
	expect in_initramfs "$1" = "${2:-$VERSION}"
}

boots_stock() {
	expect on_disk "$1" = stock
	expect in_initramfs "$1" = none
}
