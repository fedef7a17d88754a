# SPDX-License-Identifier: GPL-2.0
#
# Defines HAVE_X for each probes/X.c that compiles against the target kernel.
# Stable and enterprise kernels backport piecemeal, so version numbers mislead.
# The including Kbuild file sets ipoib-root to the top of the source tree.

ipoib-probe = $(shell $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
	$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) -DKBUILD_MODNAME='"probe"' \
	-Werror=incompatible-pointer-types -fsyntax-only $(1) >/dev/null 2>&1 && \
	echo -DHAVE_$(basename $(notdir $(1))))

ccflags-y += -I$(ipoib-root)/include
ccflags-y += $(foreach probe,$(sort $(wildcard $(ipoib-root)/scripts/probes/*.c)), \
	$(call ipoib-probe,$(probe)))
