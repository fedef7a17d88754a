# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The life cycle under each release of DKMS in /pkg/dkms, and as each family of distribution.
# DKMS goes by /etc/os-release, and treats the families differently. chroot.sh sources this.

stock_file() { echo "/lib/modules/$NEW"/kernel/drivers/infiniband/ulp/ipoib/ib_ipoib.ko*; }

# Compile each package's module once. The tests below have DKMS copy these instead.
build_modules() {
	local name source

	mkdir /pkg/modules
	for name in released this next; do
		dpkg-deb -x "/pkg/$name.deb" "/tmp/$name"
		source=$(echo "/tmp/$name"/usr/src/ipoib-ng-*)
		make -s -j"$(nproc)" -C "/lib/modules/$NEW/build" M="$source" modules
		cp "$source/ib_ipoib.ko" "/pkg/modules/${source##*/ipoib-ng-}.ko"
	done
}

# become DKMS_RELEASE ID
become() {
	install "/pkg/dkms/$1" /usr/sbin/dkms
	sed -i --follow-symlinks "s/^ID=.*/ID=$2/" /etc/os-release
	# shellcheck disable=SC2016 # DKMS expands it
	echo 'MAKE[0]="cp /tmp/modules/$PACKAGE_VERSION.ko ib_ipoib.ko"' >/etc/dkms/ipoib-ng.conf
	cp -r /pkg/modules /tmp/
	# Other tests cover the initramfs.
	rm "/boot/initrd.img-$NEW"
	FORMAT=rpm
	[[ $2 != debian && $2 != ubuntu ]] || FORMAT=deb
}

put() { if [[ $FORMAT == deb ]]; then dpkg -i "/pkg/$1.deb"; else rpm -U "/pkg/$1.rpm"; fi; }
take_away() { if [[ $FORMAT == deb ]]; then dpkg -P ipoib-ng-dkms; else rpm -e ipoib-ng-dkms; fi; }

stock_is_in_place() { expect modinfo -F intree "$(stock_file)" = Y; }

# dkms_life_cycle DKMS_RELEASE ID
dkms_life_cycle() {
	local options='default_mode=connected recv_queue_size=512' parameter

	become "$1" "$2"
	put released
	expect on_disk "$NEW" = 0.1.0-ipoib-ng
	echo "options ib_ipoib $options" >/etc/modprobe.d/site.conf

	says "Linux $NEW will load $VERSION" put this
	expect on_disk "$NEW" = "$VERSION"
	stock_is_in_place
	expect modprobe -S "$NEW" --show-depends ib_ipoib =~ "ib_ipoib.ko[.a-z]* $options"
	for parameter in $(modinfo -F parmtype /pkg/modules/0.1.0.ko | grep -oE '^\w+') default_mode; do
		modinfo -k "$NEW" -p ib_ipoib | grep -q "^$parameter:" || fail "$parameter is gone"
	done

	# rpm only warns of a script that fails after the transaction.
	rm "/tmp/modules/$NEXT.ko"
	put next >/tmp/said 2>&1 || true
	expect count_lines /tmp/said "*Linux $NEW will NOT load this driver*" -eq 1
	expect count_lines /tmp/said '*The build failed*' -eq 1
	expect on_disk "$NEW" = stock
	refused not-installed ipoibctl preflight "$NEW"
	take_away

	cp "/pkg/modules/$NEXT.ko" /tmp/modules/
	put this
	put next
	expect on_disk "$NEW" = "$NEXT-ipoib-ng"
	take_away
	stock_is_in_place
	expect on_disk "$NEW" = stock
	rm /etc/dkms/ipoib-ng.conf
	no_file_is_left
}

# dkms_without_infiniband DKMS_RELEASE: such a kernel fails neither us nor its own installation.
dkms_without_infiniband() {
	become "$1" debian
	sed -i 's/^CONFIG_INFINIBAND=.*/# CONFIG_INFINIBAND is not set/' "/lib/modules/$NEW/build/.config"
	rm /tmp/modules/*
	says "Linux $NEW has no InfiniBand support" put this
	refused BUILD_EXCLUSIVE dkms install "ipoib-ng/$RELEASE" -k "$NEW"
}
