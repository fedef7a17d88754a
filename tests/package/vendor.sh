# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Beside a vendor's RDMA stack, of which /pkg/vendor has two releases of a stand-in. Its packages
# put their files where NVIDIA's do. chroot.sh sources this.

OFA=/usr/src/ofa_kernel/x86_64/$NEW

opt_in() { install -D /dev/null /etc/ipoib-ng/use-vendor-stack; }

# stage_vendor RELEASE MODULE_DIRECTORY
stage_vendor() {
	rm -rf /tmp/vendor
	install -D -m 644 -t "/tmp/vendor/lib/modules/$NEW/$2" "/pkg/vendor/$1"/modules/*.ko
	mkdir -p "/tmp/vendor${OFA%/*}"
	cp -r "/pkg/vendor/$1/ofa" "/tmp/vendor$OFA"
}

# vendor_deb RELEASE [broken]
vendor_deb() {
	stage_vendor "$1" updates/dkms
	[[ -z ${2-} ]] || echo '#error broken' >>"/tmp/vendor$OFA/include/rdma/ib_cm.h"
	mkdir /tmp/vendor/DEBIAN
	printf '%s\n' 'Package: mlnx-ofed-kernel-modules' "Version: $1" 'Architecture: amd64' \
		'Maintainer: test <test@invalid>' 'Description: stand-in' >/tmp/vendor/DEBIAN/control
	printf '#!/bin/sh\ndepmod %s\n' "$NEW" | tee /tmp/vendor/DEBIAN/post{inst,rm} >/dev/null
	chmod 755 /tmp/vendor/DEBIAN/post*
	dpkg-deb -Znone -b /tmp/vendor /tmp/vendor.deb >/dev/null
	dpkg -i /tmp/vendor.deb
}

# vendor_rpm RELEASE
vendor_rpm() {
	local file

	stage_vendor "$1" extra/mlnx-ofa_kernel
	mkdir -p /tmp/vendor/etc/depmod.d
	for file in "/pkg/vendor/$1"/modules/*.ko; do
		file=$(basename "$file" .ko)
		echo "override $file * extra/mlnx-ofa_kernel" \
			>"/tmp/vendor/etc/depmod.d/zz01-mlnx-ofa_kernel-$file.conf"
	done
	printf '%s\n' '%global __os_install_post %{nil}' '%global _build_id_links none' 'AutoReqProv: no' \
		'Name: kmod-mlnx-ofa_kernel' "Version: $1" 'Release: 1' 'Summary: stand-in' 'License: GPL' \
		%description %install 'cp -a /tmp/vendor/. %{buildroot}' %post "depmod $NEW" \
		%postun "depmod $NEW" %files '/etc/depmod.d/*' "/lib/modules/$NEW/extra" \
		/usr/src/ofa_kernel >/tmp/vendor.spec
	rpmbuild --quiet -bb --define '_rpmdir /tmp' /tmp/vendor.spec
	rpm -U /tmp/x86_64/kmod-mlnx-ofa_kernel-"$1"-*.rpm
}

needs_vendor() { [[ $(modinfo -k "$NEW" -F depends ib_ipoib) == *mlx_compat* ]]; }

# Ours is chosen, in the initramfs too, and the RDMA stack has the symbols that it wants.
ours_fits() {
	boots_ours "$NEW"
	ipoibctl preflight "$NEW"
}

refuses_vendor() {
	refused use-vendor-stack dpkg -i /pkg/this.deb
	refused use-vendor-stack rpm -i /pkg/this.rpm
	refused use-vendor-stack make install
}

vendor_stack() {
	clone
	vendor_deb 1
	unchanged refuses_vendor
	dpkg -P mlnx-ofed-kernel-modules

	# Known to DKMS, and not built yet.
	mkdir -p /var/lib/dkms/mlnx-ofed-kernel/24.10/source
	unchanged refuses_vendor
	rm -r /var/lib/dkms/mlnx-ofed-kernel

	# It arrives after us. Ours gives way, an upgrade changes nothing, and DKMS installs no more.
	dpkg -i /pkg/this.deb
	says "Linux $NEW will NOT load this driver" vendor_deb 1
	expect on_disk "$NEW" = vendor
	expect in_initramfs "$NEW" = vendor
	refused vendor-core ipoibctl preflight "$NEW"
	unchanged refused MLNX_OFED dpkg -i /pkg/next.deb
	# shellcheck disable=SC2016 # dpkg's own variables
	expect dpkg-query -W -f '${Status} ${Version}' ipoib-ng-dkms = "install ok installed $RELEASE"
	refused MLNX_OFED dkms install "ipoib-ng/$RELEASE" -k "$NEW"
	expect on_disk "$NEW" = vendor
}

vendor_deb_life_cycle() {
	vendor_deb 1
	opt_in
	dpkg -i /pkg/this.deb
	ours_fits
	needs_vendor
	expect dpkg --verify mlnx-ofed-kernel-modules = ''

	# Behind the package manager's back, only preflight can tell. Then apt's hook repairs it.
	cp /pkg/vendor/2/modules/*.ko "/lib/modules/$NEW/updates/dkms/"
	cp -r /pkg/vendor/2/ofa/. "$OFA"
	depmod "$NEW"
	refused "will have no IPoIB driver" ipoibctl preflight "$NEW"
	says "Linux $NEW will load $VERSION" apt-get remove -y busybox
	ours_fits

	says "Linux $NEW will NOT load this driver" vendor_deb 1 broken
	expect on_disk "$NEW" = vendor
	expect in_initramfs "$NEW" = vendor
	says "Linux $NEW will load $VERSION" dpkg -P mlnx-ofed-kernel-modules
	ours_fits
	! needs_vendor || fail "ours still needs the vendor's stack"
}

vendor_rpm_life_cycle() {
	become 3.0 rhel
	rm /etc/dkms/ipoib-ng.conf
	: >"/boot/initramfs-$NEW.img"
	vendor_rpm 1
	opt_in
	rpm -i /pkg/this.rpm
	ours_fits
	says "Linux $NEW will load $VERSION" vendor_rpm 2
	ours_fits
	needs_vendor
	says "will load /lib/modules/$NEW/extra/mlnx-ofa_kernel/ib_ipoib.ko" rpm -e ipoib-ng-dkms
	expect command rpm -V --nodeps kmod-mlnx-ofa_kernel = ''
	expect on_disk "$NEW" = vendor
	rm -r /etc/ipoib-ng
	no_file_is_left
}

# A prebuilt module cannot be built again. It gives way, and the lack of any driver is told.
vendor_prebuilt() {
	clone_for_kbuild
	vendor_deb 1
	refused 'set OFA_DIR, which gives both' make "KDIR=/lib/modules/$NEW/build" \
		"KBUILD_EXTRA_SYMBOLS=$OFA/Module.symvers"
	refused 'not the development directory' make deb "KVER=$NEW" OFA_DIR=/tmp
	refused 'the compiler takes' make "KDIR=/lib/modules/$NEW/build" "OFA_DIR=$OFA" \
		NOSTDINC_FLAGS=-nostdinc
	make deb "KVER=$NEW" "OFA_DIR=$OFA/"
	dpkg -i dist/*.deb
	ours_fits
	says "Linux $NEW will NOT load this driver" vendor_deb 2
	expect on_disk "$NEW" = vendor

	rm "/lib/modules/$NEW/updates/dkms/ib_ipoib.ko"
	says "Linux $NEW will have NO IPoIB driver" dpkg -i dist/*.deb
	refused wrong-symbols ipoibctl preflight "$NEW"
	vendor_deb 1
	ours_fits
}
