# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Taking what the guests need out of a Debian kernel's packages.

# unpack_image PACKAGE_FILE...: make vmlinuz and the folders of modules here, and delete the files.
unpack_image() {
	local deb name wanted='/boot/vmlinu[xz][^/]*$|/vmlinuz[^/]*$|/infiniband/core/.*\.ko'

	for name in ib_ipoib configfs bonding tls netconsole team team_mode_activebackup vrf \
		mlx5_core mlx5_ib mlxfw psample pci-hyperv-intf pps_core ptp; do
		wanted+="|/$name\\.ko"
	done
	mkdir image modules bonding mlx5
	for deb; do
		dpkg-deb --fsys-tarfile "$deb" >image.tar
		tar -tf image.tar | grep -E "$wanted" | tar -xf image.tar -C image -T -
		rm "$deb" image.tar
	done
	find image -type f -name 'vmlinu[xz]*' -exec mv {} vmlinuz \;
	find image -name '*.ko*' -exec mv -t modules {} +
	find modules -name '*.xz' -exec unxz {} +
	# Only the guests that need these get them; see extra-modules.
	mv modules/bonding.ko bonding/
	find modules -name 'mlx5_*.ko' -exec mv -t mlx5 {} +
	rm -r image
}
