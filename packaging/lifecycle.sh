# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# What happens on the machine that the driver is installed on or removed from.
# Package scripts run while the package's files are absent, so each carries a
# copy of this, after stack.sh and the variables that lifecycle_script() names.
#
# Nothing here loads or unloads a module: that would delete addresses and
# children, and might cut off the root file system. Nor does anything ask which
# kernel is running, since in a chroot that is another machine's.

set -euo pipefail
shopt -s nullglob
PATH=$PATH:/usr/sbin:/sbin

# The files of "make install". A package has none.
MANIFEST=/var/lib/$PROJECT/files
# A file for each kernel, with its stack_fingerprint when we last looked.
STACKS=/var/cache/$PROJECT
# The files that the prebuilt packages of all kernels have in common lie below this.
SHARED=/usr/lib/$PROJECT/$PREBUILT_FOR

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

lacks_infiniband() { grep -qsx '# CONFIG_INFINIBAND is not set' "/lib/modules/$1/build/.config"; }

refuse_vendor_stack() {
	local kernel found remedy="run: install -D /dev/null $OPT_IN"

	! wants_vendor_stack || return 0
	[[ -z $PREBUILT_FOR ]] || remedy="make this package with OFA_DIR set"
	for kernel; do
		found=$(vendor_files "$kernel")
		[[ -z $found ]] ||
			die "Linux $kernel has a vendor's RDMA stack, such as MLNX_OFED or DOCA:" \
				"  ${found%%$'\n'*}" \
				"To build against it and take the place of its ib_ipoib," "  $remedy"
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
	unlink_dangling
}

dkms_build() {
	IPOIB_NG_INSTALLING=1 dkms install -m "$PROJECT" -v "$RELEASE" -k "$1"
}

can_build() { has_headers "$1" && ! lacks_infiniband "$1"; }

# Builds for every kernel that has headers, where DKMS's own package script
# would leave all but two with stock. Fails if the newest one's build does, so
# that a forgotten old kernel is no obstacle.
dkms_install() {
	local kernel status=0

	[[ $(dkms_releases) ]] || dkms add -m "$PROJECT" -v "$RELEASE" || return
	for kernel in $(kernels); do
		status=0
		! can_build "$kernel" || dkms_build "$kernel" || status=$?
	done
	return "$status"
}

report_kernel() {
	local file

	file=$(module_field "$1" ib_ipoib filename)
	if lacks_infiniband "$1"; then
		say "Linux $1 has no InfiniBand support."
	elif [[ -z $file ]] || { [[ -f $file ]] && ! fits "$1" "$file"; }; then
		say "WARNING: Linux $1 will have NO IPoIB driver${file:+, as $file does not fit its RDMA stack}."
	elif loads_ours "$1"; then
		say "Linux $1 will load $(module_field "$1" ib_ipoib version)."
	elif [[ ${2-} == removed ]]; then
		say "Linux $1 will load $file."
	elif [[ $PREBUILT_FOR ]] || has_headers "$1"; then
		say "WARNING: Linux $1 will NOT load this driver; see above, and /etc/depmod.d."
	else
		say "WARNING: Linux $1 will NOT load this driver until its headers are installed."
	fi
}

note_stack() { stack_fingerprint "$1" | install -D -m 644 /dev/stdin "$STACKS/$1"; }

# The newest release among the prebuilt packages provides ipoibctl and the hooks.
share_files() {
	local file links=()

	while IFS= read -r file; do
		mkdir -p "${file%/*}"
		links+=(--slave "$file" "$PROJECT-$(tr / - <<<"${file#/usr/}")" "$SHARED$file")
	done < <(find "$SHARED" -mindepth 2 -type f ! -path '*/sbin/ipoibctl' -printf '/%P\n')
	update-alternatives --install /usr/sbin/ipoibctl ipoibctl "$SHARED/usr/sbin/ipoibctl" \
		"$((COMMITTED / 60))" "${links[@]}"
}

# Runs while an earlier release still has its source, which DKMS needs to remove it.
before_install() {
	local all kernel

	mapfile -t all < <(kernels)
	refuse_vendor_stack "${all[@]}"
	dkms_remove
	for kernel in "${all[@]}"; do
		put_stock_back "$kernel"
	done
}

after_install() {
	local kernel built=1

	if [[ $PREBUILT_FOR ]]; then
		share_files
		link_ours "$PREBUILT_FOR"
	else
		dkms_install || built=
	fi
	for kernel in $(kernels); do
		[[ -z $PREBUILT_FOR ]] || depmod "$kernel"
		note_stack "$kernel"
		refresh_initramfs "$kernel"
		report_kernel "$kernel"
	done
	[[ $built ]] || die "The build failed; DKMS names its log above."
	[[ $(kernels) ]] || say "WARNING: ${PREBUILT_FOR:-a kernel} is not installed yet."
	explain_enhanced
	say "Nothing was reloaded. The driver in use changes at the next boot."
}

# DKMS also builds by itself, for a new kernel. If the headers came after the image,
# the initramfs already exists and holds stock.
after_build() {
	link_ours "$1"
	[[ ! -v IPOIB_NG_INSTALLING ]] || return 0
	depmod "$1"
	note_stack "$1"
	[[ -z $(initramfs_of "$1") ]] || refresh_initramfs "$1"
}

# Removing the last build also unregisters the source. The subshell survives a refusal.
rebuild() {
	dkms remove -m "$PROJECT" -v "$RELEASE" -k "$1" >/dev/null 2>&1 || true
	[[ $(dkms_releases) ]] || dkms add -m "$PROJECT" -v "$RELEASE"
	! can_build "$1" || ! (refuse_vendor_stack "$1") || dkms_build "$1" || true
}

# Runs after any package's installation or removal, and does nothing unless a kernel's RDMA stack
# has changed. Our module must then be built again or give way, since it would not load.
follow_stack() {
	local kernel

	[[ $PREBUILT_FOR || $(dkms_releases) ]] || return 0
	for kernel in $(kernels); do
		# Without an index, the kernel's own installation has yet to finish.
		[[ -e /lib/modules/$kernel/modules.dep.bin ]] || continue
		[[ $(stack_fingerprint "$kernel") != "$(cat "$STACKS/$kernel" 2>/dev/null)" ]] || continue
		note_stack "$kernel"
		! loads_ours "$kernel" || ! fits "$kernel" "$(our_module "$kernel")" || continue
		say "The RDMA stack of Linux $kernel is new."
		[[ $PREBUILT_FOR ]] || rebuild "$kernel"
		link_ours "$kernel"
		depmod "$kernel"
		refresh_initramfs "$kernel"
		report_kernel "$kernel"
	done
}

before_removal() {
	if [[ $PREBUILT_FOR ]]; then
		unlink_ours "$PREBUILT_FOR"
		update-alternatives --remove ipoibctl "$SHARED/usr/sbin/ipoibctl"
	else
		dkms_remove
	fi
}

after_removal() {
	local kernel

	compgen -G "/lib/modules/*/updates/$PROJECT/ib_ipoib.ko*" >/dev/null || rm -f "$OVERRIDE"
	if [[ $PREBUILT_FOR ]]; then rm -f "$STACKS/$PREBUILT_FOR"; else rm -f "$STACKS"/*; fi
	rmdir "$STACKS" "/usr/share/$PROJECT" "/usr/lib/dracut/modules.d/50$PROJECT" 2>/dev/null || true
	for kernel in $(kernels); do
		[[ -z $PREBUILT_FOR ]] || depmod "$kernel"
		refresh_initramfs "$kernel"
		report_kernel "$kernel" removed
	done
	say "Nothing was unloaded. The driver in use changes at the next boot."
}
