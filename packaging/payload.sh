# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The files that every kind of installation consists of. Source it at the top
# of the tree. With KVER set they hold a module, and otherwise source for DKMS.

version_field() { sed -n "s/^#define IPOIB_$1\t*\"\(.*\)\".*/\1/p" include/version.h; }

PROJECT=$(version_field PROJECT)
# An archive from git has its commit in a file. Other copies of the tree have none.
COMMITTED=0 BUILD=
if [[ -e .git ]]; then
	read -r COMMITTED commit < <(git -c safe.directory="$PWD" log -1 --format='%ct %H')
	[[ -z $(git -c safe.directory="$PWD" --no-optional-locks status --porcelain -uno) ]] || dirty=.dirty
elif [[ $(<packaging/commit) == [0-9]* ]]; then
	read -r COMMITTED commit <packaging/commit
fi
((!COMMITTED)) || BUILD=+$(date -ud "@$COMMITTED" +%Y%m%d%H%M%S).g${commit:0:7}${dirty-}
RELEASE=$(version_field RELEASE)$BUILD
PREBUILT_ON_VENDOR=${OFA_DIR:+1}
read -r PREBUILT_FOR <<<"${KVER:+${KVER//$'\r'/}}"
# shellcheck source=packaging/stack.sh
. packaging/stack.sh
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
	[[ -z ${OFA_DIR-} ]] || die "OFA_DIR needs KVER. For DKMS, the node asks with $OPT_IN."
	PACKAGE=$PROJECT-dkms
	SUMMARY="IP over InfiniBand driver, built by DKMS"
fi

# What the package manager runs after other packages have changed.
HOOK=/usr/src/$PROJECT-$RELEASE/dkms-hook
[[ -z $PREBUILT_FOR ]] || HOOK=$SHARED/hook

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
		-e "s,@HOOK@,$HOOK,g; s/@SUMMARY@/$SUMMARY/; s/@MAINTAINER@/$MAINTAINER/" "$1"
}

# Print a script that runs the commands on standard input with lifecycle.sh at hand.
lifecycle_script() {
	local name

	echo '#!/bin/bash'
	for name in PROJECT RELEASE COMMITTED PREBUILT_FOR PREBUILT_ON_VENDOR; do
		printf '%s=%q\n' "$name" "${!name}"
	done
	cat packaging/{stack,lifecycle}.sh -
}

# copy_stamped DIRECTORY: the files named on standard input, with the commit in the version.
copy_stamped() {
	xargs -I '{}' install -D -m 644 '{}' "$1/{}"
	sed -i "/define IPOIB_BUILD/s/\"\"/\"$BUILD\"/" "$1/include/version.h"
}

copy_source() { scripts/sources all | copy_stamped "$1"; }

stage_source() {
	local source=$1/usr/src/$PROJECT-$RELEASE

	copy_source "$source"
	expand packaging/dkms.conf.in >"$source/dkms.conf"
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
	make -s -j"$(nproc)" -C "$kdir" M="$WORK/module" IPOIB_TRIAL= OFA_DIR="${OFA_DIR:+$(realpath -m "$OFA_DIR")}" \
		modules
	strip --strip-debug "$module"
	[[ -z ${SIGN_KEY-} ]] || sign_module "$kdir" "$module"
	install -D -m 644 "$module" "$1/lib/modules/$PREBUILT_FOR/updates/$PROJECT/ipoib_ng.ko"
}

# stage_shared DIRECTORY PREFIX: what does not depend on the kernel.
stage_shared() {
	find tools/{ipoibctl,monitoring} include/version.h -type f ! -name '*.o' ! -name ipoibctl |
		copy_stamped "$WORK/tool"
	make -s -j"$(nproc)" -C "$WORK/tool/tools/ipoibctl" DESTDIR="$1" PREFIX="$2" install
	strip "$1$2/sbin/ipoibctl"
	gzip -9n "$1$2/share/man/man8/ipoibctl.8"
	install -D packaging/initramfs/initramfs-tools "$1/usr/share/initramfs-tools/hooks/$PROJECT"
	install -D packaging/initramfs/dracut "$1/usr/lib/dracut/modules.d/50$PROJECT/module-setup.sh"
}

# stage DIRECTORY PREFIX
stage() {
	local docs=$1$2/share/doc/$PACKAGE page

	if [[ $PREBUILT_FOR ]]; then
		stage_module "$1"
		stage_shared "$1$SHARED" "$2"
	else
		stage_source "$1"
		stage_shared "$1" "$2"
	fi
	lifecycle_script <<<'"$@"' >"$1$HOOK"
	chmod 755 "$1$HOOK"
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
