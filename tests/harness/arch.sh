# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What differs between the guests' architectures.

# use_arch DEBIAN_ARCHITECTURE
#
#	TRIPLET		names its compiler and its folder of libraries
#	KERNEL_ARCH	is the kernel's name for it
#	MACHINE		is the emulator's command, and EMULATOR the package that has it
#	CONSOLE		is the guest's name for the first serial port
use_arch() {
	ARCH=$1
	case $1 in
	amd64)
		TRIPLET=x86_64-linux-gnu KERNEL_ARCH=x86 CONSOLE=ttyS0
		EMULATOR=qemu-system-x86 MACHINE=(qemu-system-x86_64)
		;;
	arm64)
		TRIPLET=aarch64-linux-gnu KERNEL_ARCH=arm64 CONSOLE=ttyAMA0
		EMULATOR=qemu-system-arm MACHINE=(qemu-system-aarch64 -machine virt -cpu cortex-a57)
		;;
	ppc64el)
		TRIPLET=powerpc64le-linux-gnu KERNEL_ARCH=powerpc CONSOLE=hvc0 EMULATOR=qemu-system-ppc
		# QEMU formats the NVRAM only if it has a variable to put there.
		MACHINE=(qemu-system-ppc64 -cpu power9 -prom-env "auto-boot?=true"
			-machine "pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off")
		;;
	*) die "no such architecture: $1" ;;
	esac
}

# use_arch_of KERNEL_DIR
use_arch_of() {
	if [[ -e $1/arch ]]; then use_arch "$(<"$1/arch")"; else use_arch amd64; fi
}
