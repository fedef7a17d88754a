#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: chroot.sh TEST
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

report() { echo "$*" >&2; }

NEXT=$((${RELEASE%%.*} + 1)).0.0
CLONE='/tmp/a fresh clone'

as_user() { setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME=/tmp "$@"; }

clone() {
	as_user git clone -q /pkg/git "$CLONE"
	cd "$CLONE"
}

set_release() { sed -i "/define IPOIB_RELEASE/s/\".*\"/\"$1\"/" include/version.h; }

# says TEXT COMMAND...: COMMAND succeeds and prints TEXT, which stays in /tmp/said.
says() {
	"${@:2}" 2>&1 | tee /tmp/said
	grep -qF -- "$1" /tmp/said || fail "${*:2} did not say: $1"
}

# Every path that an installation could touch, in find's format $1.
paths() {
	find /boot /etc /usr /var/lib -xdev -path '/usr/src/linux-*' -prune -o \
		-regex '/var/lib/\(dpkg\|rpm\)' -prune -o -printf "$1\n" | sort
}

# unchanged COMMAND...
unchanged() {
	paths '%p %m %s %T@' >/tmp/before
	"$@"
	paths '%p %m %s %T@' | diff /tmp/before - || fail "$* changed the node"
}

nothing_is_left() {
	boots_stock "$NEW"
	paths %p >/tmp/paths
	expect sed -nE '\#ipoib-ng|ipoibctl|(updates|extra)/.*ib_ipoib#p' /tmp/paths = ''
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

build_packages() {
	cp -r /pkg/source /pkg/git
	chown -R nobody: /pkg/git
	as_user sh -ec 'cd /pkg/git; git init -q; git add -A
		git -c user.name=test -c user.email=test@invalid commit -qm test'
	clone
	as_user make deb rpm
	expect as_user git status --porcelain = ''
	mv "dist/ipoib-ng-dkms_${RELEASE}_amd64.deb" /pkg/this.deb
	mv "dist/ipoib-ng-dkms-$RELEASE-1.x86_64.rpm" /pkg/this.rpm
	set_release "$NEXT"
	as_user make deb rpm
	mv dist/*.deb /pkg/next.deb
	mv dist/*.rpm /pkg/next.rpm
	expect dpkg-deb -f /pkg/this.deb Depends =~ 'libmnl0.*dkms'
	expect command rpm -qp --requires /pkg/this.rpm =~ 'dkms.*libmnl'
}

refuses_bad_input() {
	refused 'must be a kernel release' make deb 'KVER=6.1; reboot'
	refused 'must be a kernel release' make rpm KVER=../6.1
	refused 'no kernel headers' make deb KVER=5.0.0
	refused "is for Linux $NEW, not $OLD" make deb "KVER= $OLD"$'\r' "KDIR=/lib/modules/$NEW/build"
	refused 'needs both' make deb "KVER=$NEW" SIGN_KEY=/tmp/key
	refused 'need KVER' make deb SIGN_KEY=/tmp/key SIGN_CERT=/tmp/cert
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

# mock_vendor DIRECTORY: a module outside the kernel's own tree takes ib_core's place.
mock_vendor() {
	install -D -t "/lib/modules/$NEW/$1" "/lib/modules/$NEW"/kernel/drivers/infiniband/core/ib_core.ko*
	depmod "$NEW"
}

refuses_vendor() {
	refused MLNX_OFED dpkg -i /pkg/this.deb
	refused MLNX_OFED rpm -i /pkg/this.rpm
	refused MLNX_OFED make install
}

vendor_stack() {
	clone
	mock_vendor updates/mlnx-ofa_kernel/drivers/infiniband/core
	unchanged refuses_vendor
	rm -r "/lib/modules/$NEW/updates"
	depmod "$NEW"

	# Known to DKMS, and not built yet.
	mkdir -p /var/lib/dkms/mlnx-ofed-kernel/24.10/source
	unchanged refuses_vendor
	rm -r /var/lib/dkms/mlnx-ofed-kernel

	# It arrives after us: an upgrade changes nothing, and DKMS installs no more.
	dpkg -i /pkg/this.deb
	mock_vendor updates/dkms
	unchanged refused MLNX_OFED dpkg -i /pkg/next.deb
	expect dpkg-query -W -f '${Status} ${Version}' ipoib-ng-dkms = "install ok installed $RELEASE"
	dkms uninstall "ipoib-ng/$RELEASE" -k "$NEW"
	refused MLNX_OFED dkms install "ipoib-ng/$RELEASE" -k "$NEW"
	expect on_disk "$NEW" = stock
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
	set_release "$NEXT"
	make install PREFIX=/opt/site
	only_release "$NEXT"
	set_release "$RELEASE"
	make uninstall
	nothing_is_left
	expect find /opt -type f = ''
}

[[ $(type -t "$1") == function ]] || fail "no such test: $1"
"$1"
