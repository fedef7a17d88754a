# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The files that every kind of installation consists of. Source it at the top
# of the tree. With KVER set they hold a module, and otherwise source for DKMS.

version_field() { sed -n "s/^#define IPOIB_$1\t*\"\(.*\)\".*/\1/p" include/version.h; }

PROJECT=$(version_field PROJECT)
RELEASE=$(version_field RELEASE)
read -r PREBUILT_FOR <<<"${KVER:+${KVER//$'\r'/}}"
# shellcheck source=packaging/lifecycle.sh
. packaging/lifecycle.sh

MAINTAINER='Ibipoib maintainers <maintainers@users.noreply.ibipoib.example>'
if [[ $PREBUILT_FOR ]]; then
	[[ $PREBUILT_FOR =~ ^[0-9][[:alnum:]._+-]*$ ]] ||
		die "KVER must be a kernel release as \"uname -r\" prints it, not \"$PREBUILT_FOR\"."
	PACKAGE=$PROJECT-modules-$PREBUILT_FOR
	SUMMARY="IP over InfiniBand driver for Linux $PREBUILT_FOR"
else
	[[ -z ${SIGN_KEY-}${SIGN_CERT-} ]] ||
		die "SIGN_KEY and SIGN_CERT need KVER. DKMS signs with a key of its own."
	PACKAGE=$PROJECT-dkms
	SUMMARY="IP over InfiniBand driver, built by DKMS"
fi

umask 022
# Neither the kernel's build nor DKMS may inherit our variables as overrides.
unset MAKEFLAGS MAKELEVEL MFLAGS
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

# need PROGRAM PACKAGE
need() { command -v "$1" >/dev/null || die "$1 is missing; install $2."; }

# Fill in a template's @NAMES@.
expand() {
	sed -e "s/@PROJECT@/$PROJECT/g; s/@RELEASE@/$RELEASE/g; s/@PACKAGE@/$PACKAGE/g" \
		-e "s/@SUMMARY@/$SUMMARY/; s/@MAINTAINER@/$MAINTAINER/" "$1"
}

# Print a script that runs the commands on standard input with lifecycle.sh at hand.
lifecycle_script() {
	printf '#!/bin/bash\nPROJECT=%q\nRELEASE=%q\nPREBUILT_FOR=%q\n' \
		"$PROJECT" "$RELEASE" "$PREBUILT_FOR"
	cat packaging/lifecycle.sh -
}

copy_source() {
	scripts/sources all | xargs -I '{}' install -D -m 644 '{}' "$1/{}"
}

stage_source() {
	local source=$1/usr/src/$PROJECT-$RELEASE

	copy_source "$source"
	expand packaging/dkms.conf.in >"$source/dkms.conf"
	lifecycle_script <<<'"$@"' >"$source/dkms-hook"
	chmod 755 "$source/dkms-hook"
}

# sign_module KERNEL_DIRECTORY FILE
sign_module() {
	local hash

	hash=$(sed -n 's/^CONFIG_MODULE_SIG_HASH="\(.*\)"/\1/p' "$1/.config")
	"$1/scripts/sign-file" "${hash:-sha256}" "$SIGN_KEY" "$SIGN_CERT" "$2" ||
		die "The module could not be signed with $SIGN_KEY and $SIGN_CERT."
}

stage_module() {
	local kdir=${KDIR:-/lib/modules/$PREBUILT_FOR/build} module=$WORK/module/ib_ipoib.ko release

	release=$(cut -s -d'"' -f2 "$kdir/include/generated/utsrelease.h" 2>/dev/null) ||
		die "$kdir has no kernel headers. Install those of $PREBUILT_FOR, or set KDIR."
	[[ $release == "$PREBUILT_FOR" ]] || die "$kdir is for Linux $release, not $PREBUILT_FOR."
	[[ -z ${SIGN_KEY-}${SIGN_CERT-} || (${SIGN_KEY-} && -r ${SIGN_CERT-}) ]] ||
		die "Signing needs both SIGN_KEY and a readable SIGN_CERT."
	copy_source "$WORK/module"
	make -s -j"$(nproc)" -C "$kdir" M="$WORK/module" IPOIB_TRIAL= modules
	strip --strip-debug "$module"
	[[ -z ${SIGN_KEY-} ]] || sign_module "$kdir" "$module"
	install -D -m 644 -t "$1/lib/modules/$PREBUILT_FOR/updates/$PROJECT" "$module"
}

# stage DIRECTORY PREFIX
stage() {
	local docs=$1$2/share/doc/$PACKAGE page

	if [[ $PREBUILT_FOR ]]; then
		stage_module "$1"
	else
		stage_source "$1"
	fi
	make -s -j"$(nproc)" -C tools/ipoibctl O="$WORK/ipoibctl" DESTDIR="$1" PREFIX="$2" install
	strip "$1$2/sbin/ipoibctl"
	gzip -9n "$1$2/share/man/man8/ipoibctl.8"
	install -D packaging/initramfs/initramfs-tools "$1/usr/share/initramfs-tools/hooks/$PROJECT"
	install -D packaging/initramfs/dracut "$1/usr/lib/dracut/modules.d/50$PROJECT/module-setup.sh"
	# The pages keep their relative paths, so that the links between them work.
	for page in README.md CONTRIBUTING.md Documentation/*.rst Documentation/*/*.{rst,svg}; do
		install -D -m 644 "$page" "$docs/$page"
	done
	install -m 644 COPYING "$docs/copyright"
	install -m 644 COPYING "$docs"
}

# The files staged in $1, and the directories that no other software shares, deepest first.
owned_paths() (
	cd "$1" && find . -depth \( -type f -o -path "*$PROJECT*" \) -printf '/%P\n'
)

# Move package $1 to where the user finds it.
deliver() {
	install -D -m 644 -t dist "$1"
	echo "dist/${1##*/}"
}
