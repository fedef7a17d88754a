# SPDX-License-Identifier: GPL-2.0
#
# Gives every object compat.h, and gives compat.h a HAVE_X for each probes/X.c that
# compiles against the target kernel. Stable and enterprise kernels backport
# piecemeal, so version numbers mislead. The results are kept until the kernel, the
# compiler's options or the probe change.
#
# The including Kbuild file sets ipoib-root to the top of the source tree, and
# ipoib-objects to its objects.

# The kernel's own headers come first, so compat/include has only those that it lacks.
ccflags-y += -I$(ipoib-root)/include -I$(ipoib-root)/compat/include
ccflags-y += -include $(obj)/probes.inc -include $(ipoib-root)/compat/compat.h

ipoib-probes := $(sort $(patsubst %.c,%.probe,$(notdir $(wildcard $(ipoib-root)/compat/probes/*.c))))

# The command names the kernel, so that Kbuild runs it again for another one.
ipoib-probe-cc = : $(KERNELRELEASE) $(realpath $(objtree)); \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
	-DKBUILD_MODNAME='"probe"' -Werror=incompatible-pointer-types -fsyntax-only $<

quiet_cmd_ipoib_probe = PROBE   $@
      cmd_ipoib_probe = if { $(ipoib-probe-cc); } 2>/dev/null; then \
	echo '$(pound)define HAVE_$* 1'; else echo '/* HAVE_$* is not set */'; fi >$@

# Without this one, a broken compiler or header would read as "every feature is absent".
quiet_cmd_ipoib_baseline = PROBE   $@
      cmd_ipoib_baseline = { $(ipoib-probe-cc); } || { \
	echo >&2 "error: $< must compile on every kernel, so no probe can be trusted"; exit 1; }; \
	: >$@

quiet_cmd_ipoib_probes = GEN     $@
      cmd_ipoib_probes = cat $(real-prereqs) >$@

ipoib-config := $(objtree)/include/generated/autoconf.h

$(obj)/baseline.probe: $(ipoib-root)/compat/baseline.c $(ipoib-config) FORCE
	$(call if_changed,ipoib_baseline)

$(obj)/%.probe: $(ipoib-root)/compat/probes/%.c $(obj)/baseline.probe FORCE
	$(call if_changed,ipoib_probe)

$(obj)/probes.inc: $(addprefix $(obj)/,$(ipoib-probes)) FORCE
	$(call if_changed,ipoib_probes)

$(addprefix $(obj)/,$(ipoib-objects)): $(obj)/probes.inc

targets += baseline.probe $(ipoib-probes) probes.inc
