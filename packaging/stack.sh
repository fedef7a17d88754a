# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# Which RDMA stack a kernel has, and whether our module takes the place of its ib_ipoib.
# lifecycle.sh follows this file in every script.
#
# DKMS moves any other file of a module's name aside, and not all of its releases put that back.
# So our module's file is ipoib_ng.ko, and a link named ib_ipoib.ko selects it. DKMS looks at no
# link. Without the link, modprobe finds the kernel's or the vendor's driver where it always was.

OPT_IN=/etc/$PROJECT/use-vendor-stack
# A vendor's own rules are named zz01-*.conf, and the last rule wins.
OVERRIDE=/etc/depmod.d/zzz-$PROJECT.conf

# module_field KERNEL MODULE FIELD, for the file that modprobe would choose.
module_field() { modinfo -k "$1" -F "$3" "$2" 2>/dev/null || true; }

loads_ours() { [[ $(module_field "$1" ib_ipoib version) == *-"$PROJECT" ]]; }

# is_foreign KERNEL MODULE: it exists, and was built neither with the kernel nor by us.
is_foreign() {
	[[ -f $(module_field "$1" "$2" filename) && $(module_field "$1" "$2" intree) != Y &&
		$(module_field "$1" "$2" version) != *-"$PROJECT" ]]
}

vendor_dkms_sources() { compgen -G '/var/lib/dkms/mlnx-of*kernel/*/source/' || true; }

# Print what shows that kernel $1 has, or is about to get, a vendor's RDMA stack.
vendor_files() {
	local module

	for module in ib_core ib_cm ib_ipoib; do
		! is_foreign "$1" "$module" || module_field "$1" "$module" filename
	done
	vendor_dkms_sources
}

wants_vendor_stack() { [[ $PREBUILT_ON_VENDOR || (-z $PREBUILT_FOR && -e $OPT_IN) ]]; }

# Print OFA_DIR for kernel $1, or nothing. Red Hat's weak updates lend a kernel the vendor's
# modules for another release. "default" is not used, since it may belong to any kernel.
vendor_dir() {
	local release=$1 dir

	wants_vendor_stack || return 0
	if is_foreign "$1" ib_core; then
		read -r release _ <<<"$(module_field "$1" ib_core vermagic)"
	elif [[ -z $(vendor_dkms_sources) ]]; then
		return 0
	fi
	dir=/usr/src/ofa_kernel-dkms/$(uname -m)/$release
	[[ -d $dir ]] || dir=${dir/-dkms/}
	echo "$dir"
}

# DKMS chooses the directory by the distribution.
our_module() {
	local files=("/lib/modules/$1"/{updates,updates/*,extra}/ipoib_ng.ko*)

	[[ -f ${files[0]-} ]] && echo "${files[0]}"
}

# fits KERNEL FILE: the kernel's RDMA stack has the symbols that FILE was built against.
fits() {
	local core

	core=("$(module_field "$1" ib_core filename)" "$(module_field "$1" ib_cm filename)")
	[[ -f ${core[0]} && -f ${core[1]} ]] || return 0
	[[ $(modinfo -F depends "$2") != *mlx_compat* ]] || is_foreign "$1" ib_core || return 1
	[[ $(depmod -n -e -E /dev/null "$1" "$2" "${core[@]}" 2>&1 >/dev/null) != \
		*"$2 disagrees about version of symbol"* ]]
}

unlink_ours() {
	rm -f "/lib/modules/$1/updates/$PROJECT"/ib_ipoib.ko*
	rmdir "/lib/modules/$1/updates"{/"$PROJECT",} 2>/dev/null || true
}

# Select our module for kernel $1 if it would load, and else give way.
link_ours() {
	local module link

	unlink_ours "$1"
	module=$(our_module "$1") || return 0
	fits "$1" "$module" || return 0
	link=/lib/modules/$1/updates/$PROJECT/ib_ipoib.ko${module##*.ko}
	mkdir -p "${link%/*}"
	ln -sr "$module" "$link"
	! wants_vendor_stack || [[ -e $OVERRIDE ]] ||
		install -D -m 644 /dev/stdin "$OVERRIDE" <<<"override ib_ipoib * updates/$PROJECT"
}

# DKMS has removed the module of some kernel.
unlink_dangling() {
	local link

	for link in /lib/modules/*/updates/"$PROJECT"/ib_ipoib.ko*; do
		link=${link#/lib/modules/}
		[[ -e /lib/modules/$link ]] || unlink_ours "${link%%/*}"
	done
}

# Release 0.1.0 let DKMS take stock's file, which most releases of DKMS then left in updates/.
put_stock_back() {
	local file home=/lib/modules/$1/kernel/drivers/infiniband/ulp/ipoib

	for file in "/lib/modules/$1"/{updates,updates/dkms,extra}/ib_ipoib.ko*; do
		[[ $(modinfo -F intree "$file") == Y ]] || continue
		mkdir -p "$home"
		if compgen -G "$home/ib_ipoib.ko*" >/dev/null; then rm "$file"; else mv "$file" "$home/"; fi
		depmod "$1"
	done
}

# Changes whenever the stack of kernel $1 does, or the operator's choice.
stack_fingerprint() {
	local files=("$(module_field "$1" ib_core filename)" "$(module_field "$1" ib_cm filename)")

	cksum "${files[@]}" "$(vendor_dir "$1")/Module.symvers" "$OPT_IN" 2>/dev/null || true
}
