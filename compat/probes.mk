# SPDX-License-Identifier: GPL-2.0
#
# Gives every object compat.h, and gives compat.h a HAVE_X for each probes/X.c that
# compiles against the target kernel. Stable and enterprise kernels backport
# piecemeal, so version numbers mislead. The results are kept until the kernel, the
# compiler's options or the probe change.
#
# IPOIB_WITHOUT="X Y" answers those probes with no, so that their shims are used. OFA_DIR names
# a vendor's RDMA stack to build against; see Documentation/admin/vendor.rst.
#
# The including Kbuild file sets ipoib-root to the top of the source tree, and
# ipoib-objects to its objects.

# The vendor's headers wrap many of the kernel's, so they come before those.
ifneq ($(OFA_DIR),)
NOSTDINC_FLAGS += -I$(OFA_DIR)/include -I$(OFA_DIR)/include/uapi
override KBUILD_EXTRA_SYMBOLS += $(OFA_DIR)/Module.symvers
ipoib-vendor-flags := -include $(OFA_DIR)/include/linux/compat-2.6.h
endif

# The kernel's own headers come first, so compat/include has only those that it lacks.
ccflags-y += -I$(ipoib-root)/include -I$(ipoib-root)/compat/include
ccflags-y += $(ipoib-vendor-flags) -include $(obj)/probes.inc -include $(ipoib-root)/compat/compat.h

ipoib-probes := $(sort $(patsubst %.c,%.probe,$(notdir $(wildcard $(ipoib-root)/compat/probes/*.c))))

ipoib-probe-cc = $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
	$(ipoib-vendor-flags) -I$(ipoib-root)/compat/include -DMODULE \
	-DKBUILD_MODNAME='"probe"' -DKBUILD_BASENAME='"probe"' \
	-Wno-error -Werror=incompatible-pointer-types -Werror=implicit-function-declaration \
	-fsyntax-only

quiet_cmd_ipoib_probe = PROBE   $@
      cmd_ipoib_probe = if $(if $(filter $*,$(IPOIB_WITHOUT)),false,{ $(ipoib-probe-cc) $<; } 2>/dev/null); then \
	echo '$(pound)define HAVE_$* 1'; else echo '/* HAVE_$* is not set */'; fi >$@

# The command names the kernel, so that Kbuild runs it, and then every probe, for another one.
quiet_cmd_ipoib_baseline = PROBE   $@
      cmd_ipoib_baseline = : $(KERNELRELEASE) $(realpath $(objtree)); \
	PAGE_POOL="$(CONFIG_PAGE_POOL)" INFINIBAND="$(CONFIG_INFINIBAND)" RELEASE="$(KERNELRELEASE)" \
	OFA_DIR="$(OFA_DIR)" SYMBOLS="$(KBUILD_EXTRA_SYMBOLS)" \
	$(CONFIG_SHELL) $(ipoib-root)/compat/baseline.sh $(ipoib-probe-cc) || exit; : >$@

quiet_cmd_ipoib_probes = GEN     $@
      cmd_ipoib_probes = cat $(filter %.probe,$^) >$@

ipoib-config := $(objtree)/include/generated/autoconf.h

$(obj)/baseline.probe: $(addprefix $(ipoib-root)/compat/,baseline.sh baseline.c oldest.c) \
		$(ipoib-config) $(wildcard $(OFA_DIR:%=%/Module.symvers)) FORCE
	$(call if_changed,ipoib_baseline)

$(obj)/%.probe: $(ipoib-root)/compat/probes/%.c $(obj)/baseline.probe FORCE
	$(call if_changed,ipoib_probe)

$(obj)/probes.inc: $(addprefix $(obj)/,$(ipoib-probes)) FORCE
	$(call if_changed,ipoib_probes)

$(addprefix $(obj)/,$(ipoib-objects)): $(obj)/probes.inc

targets += baseline.probe $(ipoib-probes) probes.inc
