# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# What happens on the machine that the driver is installed on or removed from.
# Package scripts run while the package's files are absent, so each carries a
# copy of this, after PROJECT, RELEASE and, for a prebuilt module, PREBUILT_FOR.
#
# Nothing here loads or unloads a module: that would delete addresses and
# children, and might cut off the root file system. Nor does anything ask which
# kernel is running, since in a chroot that is another machine's.

set -euo pipefail
shopt -s nullglob
PATH=$PATH:/usr/sbin:/sbin

# The files of "make install". A package has none.
MANIFEST=/var/lib/$PROJECT/files
DKMS_SKIPPED=77

say() { printf '%s\n' "${@/#/$PROJECT: }" >&2; }
die() { say "$@"; exit 1; }

# The installed kernels that this installation is for, oldest first.
kernels() {
	local dir

	for dir in /lib/modules/*/kernel; do
		dir=${dir%/kernel}
		[[ $PREBUILT_FOR && ${dir##*/} != "$PREBUILT_FOR" ]] || echo "${dir##*/}"
	done | sort -V
}

has_headers() { [[ -d /lib/modules/$1/build/include ]]; }

# module_field KERNEL MODULE FIELD, for the file that modprobe would choose.
module_field() { modinfo -k "$1" -F "$3" "$2" 2>/dev/null || true; }

loads_ours() { [[ $(module_field "$1" ib_ipoib version) == *-"$PROJECT" ]]; }

# Print what shows that kernel $1 has, or is about to get, a vendor's RDMA stack.
vendor_files() {
	local module file

	for module in ib_core ib_cm ib_ipoib; do
		file=$(module_field "$1" "$module" filename)
		[[ -f $file && $file != */"$1"/kernel/* ]] || continue
		[[ $module == ib_ipoib ]] && loads_ours "$1" || echo "$file"
	done
	for file in /var/lib/dkms/mlnx-of*kernel/*/source; do
		[[ ! -d $file ]] || echo "$file"
	done
}

refuse_vendor_stack() {
	local kernel found

	for kernel; do
		found=$(vendor_files "$kernel")
		[[ -z $found ]] ||
			die "Linux $kernel has a vendor's RDMA stack, such as MLNX_OFED or DOCA:" \
				"  ${found%%$'\n'*}" \
				"This driver needs the kernel's own. Remove that stack first."
	done
}

refuse_over_make_install() {
	[[ ! -e $MANIFEST ]] ||
		die "\"make install\" has put a copy on this machine; run \"make uninstall\" first."
}

# Stock does not offer connected mode, in the address's first byte, where mlx5
# runs the interface.
enhanced_interfaces() {
	local dir

	! grep -qs -- "-$PROJECT\$" /sys/module/ib_ipoib/version || return 0
	for dir in /sys/class/net/*; do
		if [[ $(readlink "$dir/device/driver") == */mlx5_core ]] &&
			grep -qsx 32 "$dir/type" && grep -qs ^00: "$dir/address"; then
			echo "${dir##*/}"
		fi
	done
}

explain_enhanced() {
	local names

	names=$(enhanced_interfaces)
	[[ -z $names ]] ||
		say "Enhanced IPoIB is in use on: ${names//$'\n'/ }. This driver uses it too," \
			"  unless the module option ipoib_enhanced=0 is set." \
			"  Kept: RSS, offloads, flow rules and hardware timestamps for datagrams." \
			"  Changed: ethtool -i will name ib_ipoib, not mlx5_core[ib_ipoib], and the" \
			"  children of containers get one queue each." \
			"  Gained: connected mode beside it, with an MTU of up to 65520." \
			"  Stock refuses connected mode here, so undo that setting before going back."
}

# As Debian, Red Hat and SUSE name it.
initramfs_of() {
	local image

	for image in "/boot/initrd.img-$1" "/boot/initramfs-$1.img" "/boot/initrd-$1"; do
		[[ ! -f $image ]] || { echo "$image"; return; }
	done
}

refresh_initramfs() {
	local image

	image=$(initramfs_of "$1")
	if [[ -z $image ]]; then
		say "Linux $1 has no initramfs in /boot. If it boots from one elsewhere, rebuild that."
	elif [[ $image == /boot/initrd.img-* ]] && command -v update-initramfs >/dev/null; then
		update-initramfs -u -k "$1"
	else
		dracut --quiet --force "$image" "$1"
	fi || die "$image could not be rebuilt, and may hold the previous driver."
}

dkms_releases() {
	local source

	for source in "/var/lib/dkms/$PROJECT"/*/source; do
		source=${source%/source}
		echo "${source##*/}"
	done
}

dkms_remove() {
	local release

	for release in $(dkms_releases); do
		dkms remove -m "$PROJECT" -v "$release" --all
	done
}

# Builds for every kernel that has headers, where DKMS's own package script
# would leave all but two with stock. Fails if the newest one's build does, so
# that a forgotten old kernel is no obstacle.
dkms_install() {
	local kernel status=0

	[[ $(dkms_releases) ]] || dkms add -m "$PROJECT" -v "$RELEASE" || return
	for kernel in $(kernels); do
		status=0
		has_headers "$kernel" || continue
		IPOIB_NG_INSTALLING=1 dkms install -m "$PROJECT" -v "$RELEASE" -k "$kernel" ||
			status=$?
	done
	((status == 0 || status == DKMS_SKIPPED))
}

report_kernel() {
	if loads_ours "$1"; then
		say "Linux $1 will load $(module_field "$1" ib_ipoib version)."
	elif [[ $PREBUILT_FOR ]] || has_headers "$1"; then
		say "WARNING: Linux $1 will NOT load this driver; see above, and /etc/depmod.d."
	else
		say "WARNING: Linux $1 will NOT load this driver until its headers are installed."
	fi
}

# Runs while an earlier release still has its source, which DKMS needs to remove it.
before_install() {
	local all

	mapfile -t all < <(kernels)
	refuse_vendor_stack "${all[@]}"
	dkms_remove
}

after_install() {
	local kernel built=1

	[[ $PREBUILT_FOR ]] || dkms_install || built=
	for kernel in $(kernels); do
		[[ -z $PREBUILT_FOR ]] || depmod "$kernel"
		refresh_initramfs "$kernel"
		report_kernel "$kernel"
	done
	[[ $built ]] || die "The build failed; DKMS names its log above."
	[[ $(kernels) ]] || say "WARNING: ${PREBUILT_FOR:-a kernel} is not installed yet."
	explain_enhanced
	say "Nothing was reloaded. The driver in use changes at the next boot."
}

# DKMS builds by itself for a new kernel. If the headers came after the image,
# the initramfs already exists and holds stock.
after_late_build() {
	[[ ! -v IPOIB_NG_INSTALLING && $(initramfs_of "$1") ]] || return 0
	depmod "$1"
	refresh_initramfs "$1"
}

before_removal() { [[ $PREBUILT_FOR ]] || dkms_remove; }

after_removal() {
	local kernel

	for kernel in $(kernels); do
		[[ -z $PREBUILT_FOR ]] || depmod "$kernel"
		refresh_initramfs "$kernel"
	done
	say "Nothing was unloaded. The driver in use changes at the next boot."
}
