#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: chroot.sh TEST [ARG...]
#
# Runs inside a throwaway copy of the node, under this machine's kernel. It has
# Linux $NEW, the headers of $OLD, and $OLD's packages in /old-kernel.
# Only /pkg outlives a test.
#
# shellcheck disable=SC2016 # other languages have dollar signs too

set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=tests/guest/assert.sh
. /pkg/source/tests/guest/assert.sh
# shellcheck source=tests/package/queries.sh
. /pkg/source/tests/package/queries.sh
# shellcheck source=tests/package/dkms.sh
. /pkg/source/tests/package/dkms.sh
# shellcheck source=tests/package/vendor.sh
. /pkg/source/tests/package/vendor.sh

report() { echo "$*" >&2; }

NEXT=$(dpkg-deb -f /pkg/next.deb Version 2>/dev/null) || true
CLONE='/tmp/a fresh clone'

as_user() { setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME=/tmp "$@"; }

clone() {
	as_user git clone -q /pkg/git "$CLONE"
	cd "$CLONE"
}

# Kbuild cannot work in a directory whose name has a space.
clone_for_kbuild() { CLONE=/tmp/clone clone; }

# commit_at DATE. A fixed date gives the same version each time, and so hits in the compiler cache.
commit_at() {
	as_user env GIT_{AUTHOR,COMMITTER}_DATE="$1 12:00 UTC" \
		git -c user.name=test -c user.email=test@invalid commit --allow-empty -qm test
}

commit_next() { commit_at 2030-01-02; }

# says TEXT COMMAND...: COMMAND succeeds and prints TEXT, which stays in /tmp/said.
says() {
	"${@:2}" 2>&1 | tee /tmp/said
	grep -qF -- "$1" /tmp/said || fail "${*:2} did not say: $1"
}

# Every path that an installation could touch, in find's format $1.
paths() {
	find /boot /etc /usr /var/lib /var/cache -xdev -path '/usr/src/linux-*' -prune -o \
		-regex '/var/\(lib\|cache\)/\(ccache\|dpkg\|rpm\)' -prune -o -printf "$1\n" | sort
}

# unchanged COMMAND...
unchanged() {
	paths '%p %m %s %T@' >/tmp/before
	"$@"
	paths '%p %m %s %T@' | diff /tmp/before - || fail "$* changed the node"
}

no_file_is_left() {
	paths %p >/tmp/paths
	expect sed -nE '\#ipoib[-_]ng|ipoibctl|(updates|extra)/(dkms/)?ib_ipoib#p' /tmp/paths = ''
}

nothing_is_left() {
	boots_stock "$NEW"
	no_file_is_left
}

# has_tool PREFIX
has_tool() {
	says "$RELEASE" "$1/sbin/ipoibctl" --version
	zgrep -q '^\.TH' "$1/share/man/man8/ipoibctl.8.gz"
	grep -q '^complete ' "$1/share/bash-completion/completions/ipoibctl"
}

# The node's RPM database is empty, so dependencies cannot be met.
rpm() { command rpm --nodeps "$@"; }

# Name the initramfs as Red Hat does, which makes it dracut's.
use_dracut() { mv "/boot/initrd.img-$NEW" "/boot/initramfs-$NEW.img"; }

# deliver NAME: build both packages here, and move them to /pkg.
deliver() {
	as_user make deb rpm
	mv dist/*.deb "/pkg/$1.deb"
	mv dist/*.rpm "/pkg/$1.rpm"
}

build_packages() {
	cp -r /pkg/source /pkg/git
	chown -R nobody: /pkg/git /pkg/released
	cd /pkg/git
	as_user sh -ec 'git init -q; git add -A'
	commit_at 2030-01-01
	clone
	deliver this
	expect as_user git status --porcelain = ''
	expect dpkg-deb -f /pkg/this.deb Version = "0.1.0+20300101120000.g$(as_user git rev-parse --short=7 HEAD)"
	commit_next
	deliver next
	cd /pkg/released
	deliver released
	expect dpkg-deb -f /pkg/this.deb Depends =~ 'libmnl0.*dkms'
	expect command rpm -qp --requires /pkg/this.rpm =~ 'dkms.*libmnl'
	build_modules
}

# An archive names its commit too, and a changed tree says so.
versions() {
	dpkg --compare-versions 0.1.0 lt "$RELEASE"
	dpkg --compare-versions "$RELEASE" lt "$NEXT"
	clone
	as_user git archive --prefix=archive/ HEAD | tar -C /tmp -x
	says "dist/ipoib-ng-dkms_${RELEASE}_amd64.deb" make -C /tmp/archive deb
	echo >>README.md
	says "dist/ipoib-ng-dkms_$RELEASE.dirty_amd64.deb" as_user make deb
}

# Every link of the README, and every file that a page includes, leads to an installed file.
installed_docs() {
	local page target n=0

	dpkg-deb -x /pkg/this.deb /tmp/root
	cd /tmp/root/usr/share/doc/ipoib-ng-dkms
	while IFS=: read -r page target; do
		# "make docs" collects this one from the source.
		[[ $target != */kernel-doc.inc ]] || continue
		[[ -e $(dirname "$page")/$target ]] || fail "$page leads to $target, which is not installed"
		n=$((n + 1))
	done < <(grep -oP '\]\(\K[^):#]+' ./*.md; grep -roP '^\.\. (include|image):: \K.*' Documentation)
	((n > 15)) || fail "only $n links were found"
}

# This is what the workflow runs in each distribution's container.
distribution_build() {
	clone_for_kbuild
	dpkg -r "linux-headers-$OLD"
	says 'define HAVE_RTNL_ALLOC' scripts/distribution-build "linux-headers-$NEW"
	expect echo dist/* = "dist/ipoib-ng-dkms_${RELEASE}_amd64.deb dist/ipoib-ng-modules-${NEW}_${RELEASE}_amd64.deb"
	echo '#warning planted' >>lib/limiter.c
	refused "Linux $NEW: warnings" scripts/distribution-build
}

refuses_bad_input() {
	refused 'must be a kernel release' make deb 'KVER=6.1; reboot'
	refused 'must be a kernel release' make rpm KVER=../6.1
	refused 'no kernel headers' make deb KVER=5.0.0
	refused "is for Linux $NEW, not $OLD" make deb "KVER= $OLD"$'\r' "KDIR=/lib/modules/$NEW/build"
	refused 'needs both' make deb "KVER=$NEW" SIGN_KEY=/tmp/key
	refused 'need KVER' make deb SIGN_KEY=/tmp/key SIGN_CERT=/tmp/cert
	refused 'OFA_DIR needs KVER' make deb OFA_DIR=/tmp
	refused 'KVER is for' make install "KVER=$NEW"
	refused 'absolute path' make install PREFIX=opt
	refused 'takes root' as_user make install
	refused 'has put nothing' make uninstall
	[[ ! -e dist ]] || fail "a refused build left a package"
}

bad_input() {
	clone
	unchanged refuses_bad_input
	rm "/lib/modules/$NEW/build"
	unchanged refused 'has its headers' make install
}

deb_life_cycle() {
	dpkg -i /old-kernel/image.deb
	boots_stock "$NEW"
	says "Linux $OLD will load $VERSION" dpkg -i /pkg/this.deb
	boots_ours "$NEW"
	boots_ours "$OLD"
	has_tool /usr
	expect dpkg --verify ipoib-ng-dkms = ''
	expect modinfo -k "$NEW" -F signer ib_ipoib =~ DKMS
	clone
	unchanged refused 'use the package manager' make install
	dpkg -r ipoib-ng-dkms
	boots_stock "$OLD"
	nothing_is_left
}

late_headers() {
	dpkg -r "linux-headers-$OLD"
	dpkg -i /old-kernel/image.deb
	says "Linux $OLD will NOT load this driver until its headers" dpkg -i /pkg/this.deb
	expect on_disk "$OLD" = stock
	expect in_initramfs "$OLD" = stock
	dpkg -i /old-kernel/headers.deb
	boots_ours "$OLD"
	dpkg -P "linux-image-$OLD"
	expect find "/lib/modules/$OLD/" -name 'ib_ipoib*' = ''
}

break_headers() { echo 'ifdef M'$'\n''$(error broken)'$'\n''endif' >"/lib/modules/$1/build/Makefile"; }

# Only the newest kernel's failure fails the installation, and stock still boots.
failed_build() {
	dpkg -i /old-kernel/image.deb
	break_headers "$OLD"
	says "Linux $OLD will NOT load" dpkg -i /pkg/this.deb
	boots_ours "$NEW"
	break_headers "$NEW"
	refused 'The build failed' dpkg -i /pkg/next.deb
	expect on_disk "$NEW" = stock
	expect in_initramfs "$NEW" = stock
	dpkg -r ipoib-ng-dkms
	nothing_is_left
}

# only_release RELEASE
only_release() {
	boots_ours "$NEW" "$1-ipoib-ng"
	expect dkms status = "ipoib-ng/$1, $NEW, x86_64: installed"
	expect echo /usr/src/ipoib-ng-* = "/usr/src/ipoib-ng-$1"
}

deb_upgrade() {
	dpkg -i /pkg/this.deb
	dpkg -i /pkg/next.deb
	only_release "$NEXT"
	dpkg -i /pkg/this.deb
	only_release "$RELEASE"
	dpkg -P ipoib-ng-dkms
	nothing_is_left
}

# mock_interface NAME DRIVER TYPE FIRST_BYTE
mock_interface() {
	mkdir -p "/sys/class/net/$1/device"
	ln -s "../../../bus/pci/drivers/$2" "/sys/class/net/$1/device/driver"
	echo "$3" >"/sys/class/net/$1/type"
	echo "$4:00:10:49:fe:80" >"/sys/class/net/$1/address"
}

enhanced_notice() {
	# The notice needs no build.
	rm "/lib/modules/$NEW/build"
	mock_interface ibp1s0 mlx5_core 32 00
	mock_interface basic mlx5_core 32 80
	mock_interface ethernet mlx5_core 1 00
	mock_interface older mlx4_core 32 00
	says 'Enhanced IPoIB is in use on: ibp1s0. This driver uses it too' dpkg -i /pkg/this.deb
	rm -r /sys/class/net/ibp1s0
	says 'Nothing was reloaded' dpkg -i /pkg/this.deb
	expect count_lines /tmp/said '*Enhanced*' -eq 0
}

rpm_life_cycle() {
	use_dracut
	rpm -i /pkg/this.rpm
	only_release "$RELEASE"
	has_tool /usr
	expect lsinitrd -m "/boot/initramfs-$NEW.img" =~ ipoib-ng
	rpm -U /pkg/next.rpm
	only_release "$NEXT"
	rpm -e ipoib-ng-dkms
	nothing_is_left
}

# build_signed deb|rpm, for the old kernel; then take away what an image would lack.
build_signed() {
	clone
	as_user openssl req -new -x509 -nodes -subj /CN=site-key -newkey rsa:2048 \
		-keyout key.pem -outform DER -out cert.der 2>/dev/null
	as_user make "$1" "KVER=$OLD" SIGN_KEY=key.pem SIGN_CERT=cert.der
	dpkg -r "linux-headers-$OLD"
}

has_prebuilt() {
	boots_ours "$OLD"
	expect modinfo -k "$OLD" -F signer ib_ipoib = site-key
	expect on_disk "$NEW" = stock
	has_tool /usr
}

# It takes the place of the DKMS package, and then needs no DKMS.
prebuilt_deb() {
	build_signed deb
	dpkg -i /old-kernel/image.deb
	dpkg -i /pkg/this.deb
	dpkg -i dist/*.deb
	dpkg -P dkms
	has_prebuilt
	expect in_initramfs "$NEW" != "$VERSION"
	dpkg -r "ipoib-ng-modules-$OLD"
	boots_stock "$OLD"
}

# two_kernels deb|rpm: an image holds a new kernel and one to fall back on.
two_kernels() {
	local install=(dpkg -i) remove=(dpkg -r)

	[[ $1 == deb ]] || install=(rpm -i) remove=(rpm -e)
	dpkg -i /old-kernel/image.deb
	clone
	as_user make "$1" "KVER=$OLD"
	"${install[@]}" dist/*"$OLD"*
	refused "prebuilt package is for another kernel" ipoibctl preflight "$NEW"
	commit_next
	as_user make "$1" "KVER=$NEW"
	"${install[@]}" dist/*"$NEW"*
	boots_ours "$OLD"
	boots_ours "$NEW" "$NEXT-ipoib-ng"
	says "$NEXT" ipoibctl --version
	"${remove[@]}" "ipoib-ng-modules-$NEW"
	expect on_disk "$NEW" = stock
	has_tool /usr
	"${remove[@]}" "ipoib-ng-modules-$OLD"
	expect on_disk "$OLD" = stock
	no_file_is_left
}

# It may come before its kernel.
prebuilt_rpm() {
	build_signed rpm
	dpkg -P dkms
	says "$OLD is not installed yet" rpm -i dist/*.rpm
	dpkg -i /old-kernel/image.deb
	has_prebuilt
	rpm -e "ipoib-ng-modules-$OLD"
	boots_stock "$OLD"
	nothing_is_left
}

make_install() {
	clone
	unchanged as_user make install DESTDIR='/tmp/a stage' PREFIX=/usr
	has_tool '/tmp/a stage/usr'

	paths '%p %m %U %y' >/tmp/modes
	make install
	expect comm -23 /tmp/modes <(paths '%p %m %U %y') = ''
	only_release "$RELEASE"
	has_tool /usr/local
	unchanged refused 'make uninstall' dpkg -i /pkg/this.deb
	commit_next
	make install PREFIX=/opt/site
	only_release "$NEXT"
	make uninstall
	nothing_is_left
	expect find /opt -type f = ''
}

[[ $(type -t "$1") == function ]] || fail "no such test: $1"
"$@"
